//! A contract that calls itself, for measuring what a deep stack costs.
contract;

abi Descent {
    fn dive(own: b256, depth: u64) -> u64;
}

impl Descent for Contract {
    fn dive(own: b256, depth: u64) -> u64 {
        if depth > 0 {
            return abi(Descent, own).dive(own, depth - 1) + 1;
        }
        let mut round = 0;
        while round < 500 {
            round += 1;
        }
        round
    }
}

#[test]
fn depth_5() {
    assert(abi(Descent, CONTRACT_ID).dive(CONTRACT_ID, 5) == 505);
}

#[test]
fn depth_500() {
    assert(abi(Descent, CONTRACT_ID).dive(CONTRACT_ID, 500) == 1000);
}

#[test]
fn depth_2000() {
    assert(abi(Descent, CONTRACT_ID).dive(CONTRACT_ID, 2000) == 2500);
}
