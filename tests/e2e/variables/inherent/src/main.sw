//! A contract whose methods have no `abi` of their own.
contract;

struct Span {
    low: u64,
    high: u64,
}

impl Contract {
    fn around(middle: u64) -> Span {
        let low = middle - 1;
        Span { low, high: low + 2 }
    }
}

#[test]
fn calls_it() {
    let span = abi(InherentAbi, CONTRACT_ID).around(4);
    assert_eq(span.high, 5);
}

#[test]
fn keeps_handles() {
    let constant = abi(InherentAbi, CONTRACT_ID);
    let id = CONTRACT_ID;
    let fixed = abi(InherentAbi, id);
    let mut changing = id;
    let loose = abi(InherentAbi, changing);
    changing = b256::zero();
    let hidden = id;
    let shadowed = abi(InherentAbi, hidden);
    let hidden = changing;
    let _ = constant.around(1);
    let _ = fixed.around(2);
    let _ = loose.around(3);
    let _ = shadowed.around(4);
    assert(hidden != id);
}
