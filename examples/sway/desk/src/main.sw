//! A contract whose methods a release build merges.
contract;

abi Desk {
    fn bid(amount: u64, limit: u64) -> u64;
    fn split(total: u64, count: u64) -> u64;
    fn ask(amount: u64, limit: u64) -> u64;
    fn share(total: u64, count: u64) -> u64;
}

impl Desk for Contract {
    fn bid(amount: u64, limit: u64) -> u64 {
        require(amount <= limit, amount);
        log(limit - amount);
        amount * 3 / 7 + limit
    }

    fn split(total: u64, count: u64) -> u64 {
        total / count
    }

    fn ask(amount: u64, limit: u64) -> u64 {
        require(amount <= limit, amount);
        log(limit - amount);
        amount * 3 / 7 + limit
    }

    fn share(total: u64, count: u64) -> u64 {
        total / count
    }
}

#[test]
fn calls_each_once() {
    let desk = abi(Desk, CONTRACT_ID);
    let _ = desk.bid(1, 10);
    let _ = desk.ask(2, 10);
    let _ = desk.split(3, 1);
    let _ = desk.share(4, 1);
}
