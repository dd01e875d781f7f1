//! The code behind `proxy`.
contract;

storage {
    total: u64 = 0,
}

abi Tally {
    #[storage(read, write)]
    fn add(amount: u64) -> u64;
}

impl Tally for Contract {
    #[storage(read, write)]
    fn add(amount: u64) -> u64 {
        require(amount < 100, amount);
        let total = storage.total.try_read().unwrap_or(0) + amount;
        storage.total.write(total);
        total
    }
}
