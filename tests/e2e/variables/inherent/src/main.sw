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
