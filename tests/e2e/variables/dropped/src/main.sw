script;
use std::contract_id::ContractId;
// In straight code forc gives most of these variables no slot, even in a debug build.

struct Ledger { count: u64, sum: u256 }

#[inline(never)]
fn grow(n: u256) -> u256 { n + 1 }

#[inline(never)]
fn volume(side: u256, height: u256) -> u256 {
    let wide = side * 1_000 / 10;
    let tall = height * 1_000 / 10;
    let floor = (wide * wide) / 100;
    let wall = (wide * tall) / 100 + (tall * tall) / 100;
    floor * wall
}

#[inline(never)]
fn operators(n: u256) -> u256 {
    let rest = n % 4;
    let shifted = n << 3;
    let flipped = !n;
    let mut sum = rest + shifted;
    sum += 100;
    sum = sum * 2;
    sum + (flipped >> 250)
}

#[inline(never)]
fn choices(pair: [u256; 2], first: bool) -> Ledger {
    let last = pair[1];
    let chosen = if first { pair[0] * 2 } else { last };
    let ledger = Ledger { count: 1, sum: chosen };
    ledger
}

#[inline(never)]
fn total(ledger: Ledger) -> u256 {
    let grown = grow(ledger.sum);
    grow(grown)
}

#[inline(never)]
fn hand_on(ledger: Ledger) -> u256 {
    total(ledger)
}

abi Till {
    fn open();
}

#[inline(never)]
fn name_till(id: ContractId) -> u256 {
    let till = abi(Till, id.bits());
    grow(9)
}

fn main() -> bool {
    let _ = name_till(ContractId::from(0x00000000000000000000000000000000000000000000000000000000000000ab));
    let size = volume(3, 4);
    let mixed = operators(7);
    let ledger = choices([size, mixed], true);
    hand_on(ledger) > hand_on(choices([size, mixed], false))
}
