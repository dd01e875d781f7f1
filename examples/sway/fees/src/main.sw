//! The entry point decodes a method's name into a pair of words, which is also what these take.
//! forc 0.66 inlines some methods there and not others, by the order of a hash table.
contract;

abi Fees {
    fn added(amount: u64, rate: u64) -> u64;
    fn taken(amount: u64, rate: u64) -> u64;
    fn alone(amount: u64, rate: u64) -> u64;
}

impl Fees for Contract {
    fn added(amount: u64, rate: u64) -> u64 {
        amount + amount * rate / 100
    }

    fn taken(amount: u64, rate: u64) -> u64 {
        amount - amount * rate / 100
    }

    fn alone(amount: u64, rate: u64) -> u64 {
        amount * rate / 100
    }
}

#[test]
fn calls_each() {
    let fees = abi(Fees, CONTRACT_ID);
    assert(fees.added(700, 3) == 721);
    assert(fees.taken(800, 4) == 768);
    assert(fees.alone(900, 6) == 54);
}
