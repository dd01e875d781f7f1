//! A value of each kind, for the tests of how variables are shown.
script;

mod shapes;

use shapes::{Address, Bytes, Identity, Metres, Pair, Seconds as Time, String};

type Amount = u32;

const SIDES: u64 = 3;
const AREA: u64 = SIDES * (1 << 4) + 2;
const PRIMES: [u8; 3] = [2, 3, 5];

configurable {
    LEVEL: u8 = 7,
    RANGE: (u16, bool) = (300, true),
}

#[inline(never)]
fn keep<T>(value: T) {
    asm(at: __addr_of(value)) {
        log at at at at;
    }
}

#[inline(never)]
fn same<T>(value: T) -> T {
    keep(value);
    value
}

#[inline(never)]
fn bump(ref mut pair: Pair<u8, Amount>, by: Amount) {
    pair.right += by;
    keep(pair);
}

fn main() -> u64 {
    enum Light {
        Red: (),
        Green: (),
    }
    let tiny = same(200u8);
    let wide = same(0x10000000000000000000000000000000000000000u256);
    let hash = same(0x00000000000000000000000000000000000000000000000000000000000000ab);
    let who = same(Identity::Address(Address { bits: hash }));
    let text = same("tab\tand \u{1b}[31m");
    let code = same(__to_str_array("fuel"));
    let bytes = same(Bytes { buf: (text.as_ptr(), 3), len: 3 });
    let string = same(String { bytes });
    let grid = same([[1u8, 2u8], [3u8, 4u8], [5u8, 6u8]]);
    let light = same(Light::Green);
    let outcome: Result<Option<bool>, Light> = same(Ok(Some(true)));
    let mut pair = Pair { left: LEVEL, right: 40 };
    let mut rows = Vec::new();
    rows.push((PRIMES[1], Metres { metres: AREA }));
    let far = same(Metres { metres: 9 });
    let long = same(Time { seconds: 60 });
    let Pair { left, .. } = pair;
    bump(pair, 2);
    let pointer = &pair;
    keep((tiny, wide, who, code, string, grid, light, outcome, rows, far, long, left, pointer, RANGE));
    pair.right.as_u64()
}
