// Constants of structs and enums, whose padding forc does not print, and configurables.
contract;

enum Mode {
    Off: (),
    Low: u8,
    Wide: b256,
}

struct Setting {
    level: u8,
    mode: Mode,
    open: bool,
    limit: u64,
}

const FIRST: Setting = Setting { level: 3, mode: Mode::Low(7), open: true, limit: 900_000_000 };
const STEPS: [u8; 3] = [1, 2, 3];

configurable {
    ZONE: u8 = 9,
    ADMIN: b256 = 0x00000000000000000000000000000000000000000000000000000000000000aa,
    ONLY_TESTED: u64 = 5,
}

abi Dial {
    fn limit(step: u64) -> u64;
}

#[inline(never)]
fn weigh(setting: Setting, steps: [u8; 3], step: u64) -> u64 {
    match setting.mode {
        Mode::Low(low) => if low == steps[step] || low == ZONE { 1 } else { setting.limit },
        Mode::Wide(key) => if key == ADMIN { 2 } else { 3 },
        Mode::Off => 4,
    }
}

impl Dial for Contract {
    fn limit(step: u64) -> u64 {
        weigh(FIRST, STEPS, step)
    }
}

#[test]
fn has_a_limit() {
    let other = Setting { level: 1, mode: Mode::Off, open: false, limit: 800_000_000 };
    assert(weigh(other, [4, 5, 6], ONLY_TESTED) == 4);
    assert(abi(Dial, CONTRACT_ID).limit(1) == 900_000_000);
}
