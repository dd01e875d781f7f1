library;

use ::booth::Booth;

const BOOTH: b256 = 0x0000000000000000000000000000000000000000000000000000000000000007;

fn price(size: u64) -> u64 {
    abi(Booth, BOOTH).price(size)
}

#[test]
fn prices() {
    assert(price(3) + price(8) == 70);
    assert(abi(Booth, BOOTH).opens() == 9);
}

#[test(should_revert)]
fn too_large() {
    let _ = price(100);
}
