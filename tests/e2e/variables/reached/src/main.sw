contract;

pub mod booth;
mod checks;
mod fees;
mod spare;

use booth::Booth;

impl Booth for Contract {
    fn price(size: u64) -> u64 {
        require(size < 100, "too large");
        fees::total(size)
    }

    fn opens() -> u64 {
        9
    }

    fn closes() -> u64 {
        17
    }
}
