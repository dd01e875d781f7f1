library;

pub fn discount(price: u64) -> u64 {
    price / 2
}
