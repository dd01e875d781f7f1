//! Each test but the first fails on purpose, in another way.
contract;

abi Countdown {
    fn count(own_id: b256, from: u64) -> u64;
}

abi Imagined {
    fn refund();
}

impl Countdown for Contract {
    /// Enters itself again, once for each step down.
    fn count(own_id: b256, from: u64) -> u64 {
        if from == 0 {
            return 0;
        }
        let below = abi(Countdown, own_id).count(own_id, from - 1);
        below + from
    }
}

#[allow(dead_code), inline(never)]
fn half(number: u64) -> Option<u64> {
    if number % 2 == 0 { Some(number / 2) } else { None }
}

#[allow(dead_code), inline(never)]
fn check(number: u64) {
    require(number < 10, (number, "is too large"));
}

#[test]
fn counts_down() {
    assert_eq(abi(Countdown, CONTRACT_ID).count(CONTRACT_ID, 3), 6);
}

#[test]
fn unwraps_none() {
    log(1);
    let _ = half(half(6).unwrap()).unwrap();
}

#[test]
fn finds_values_equal() {
    log(1);
    assert_ne(half(8).unwrap(), 4);
}

#[test]
fn fails_at_the_second_call() {
    check(1);
    check(11);
    check(21);
}

#[test]
fn divides_by_zero() {
    log(7 / half(0).unwrap());
}

#[test]
fn calls_a_missing_method() {
    abi(Imagined, CONTRACT_ID).refund();
}

#[test]
fn forwards_too_little_gas() {
    let _ = abi(Countdown, CONTRACT_ID).count { gas: 100 }(CONTRACT_ID, 3);
}

#[test(should_revert = "7")]
fn reverts_with_another_code() {
    revert(123);
}

#[test(should_revert)]
fn does_not_revert() {
    check(2);
}
