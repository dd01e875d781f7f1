//! Methods of which nothing is left but one call that has no metadata.
contract;

abi Forwards {
    fn halves(key: b256) -> (b256, u64);
    fn again(key: b256) -> u64;
}

#[inline(never)]
fn halves(key: b256) -> (b256, u64) {
    (key, if key == b256::zero() { 1 } else { 2 })
}

impl Forwards for Contract {
    fn halves(key: b256) -> (b256, u64) {
        halves(key)
    }

    fn again(key: b256) -> u64 {
        let both = halves(key);
        both.1 + 1
    }
}
