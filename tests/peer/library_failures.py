"""A contract whose tests fail in each way that the real standard library can, with the reasons."""

from typing import NamedTuple

HEAD = """contract;

use std::{asset::*, auth::msg_sender, b512::B512, bytes::Bytes, hash::*, math::*, u128::U128};
use std::bytes_conversions::{b256::*, u16::*, u256::*, u32::*, u64::*};
use std::primitive_conversions::{u16::*, u32::*, u64::*, u8::*};
use std::storage::{storage_string::*, storage_vec::*};
use std::{convert::TryFrom, inputs::*, outputs::*, string::String, tx::*};

enum Refusal { Closed: (), Late: () }
enum Only { One: () }
enum Short { By: u64, Much: () }
enum Two { A: (), B: () }
enum Three { A: (), B: (), C: () }
struct Wide { a: b256, b: b256 }

storage {
    owed: StorageMap<u64, u64> = StorageMap {},
    wide: StorageMap<u64, Wide> = StorageMap {},
    queue: StorageVec<u64> = StorageVec {},
    nested: StorageVec<StorageVec<u64>> = StorageVec {},
    name: StorageString = StorageString {},
}

// Keeps the optimizer from knowing a value.
#[inline(never)]
fn n(value: u64) -> u64 { asm(r: value) { r: u64 } }
#[inline(never)]
fn n8(value: u64) -> u8 { asm(r: value) { r: u8 } }
#[inline(never)]
fn n16(value: u64) -> u16 { asm(r: value) { r: u16 } }
#[inline(never)]
fn n32(value: u64) -> u32 { asm(r: value) { r: u32 } }
#[inline(never)]
fn n128(upper: u64, lower: u64) -> U128 { U128::from((n(upper), n(lower))) }
#[inline(never)]
fn n256(value: u64) -> u256 { asm(r: (0, 0, 0, n(value))) { r: u256 } }
#[inline(never)]
fn vec(len: u64) -> Vec<u64> { let mut v = Vec::new(); while v.len() < len { v.push(7); } v }
#[inline(never)]
fn bytes(len: u64) -> Bytes { let mut b = Bytes::new(); while b.len() < len { b.push(7u8); } b }
#[inline(never)]
fn half(number: u64) -> Option<u64> { if number % 2 == 0 { Some(number / 2) } else { None } }
#[inline(never)]
fn pay(amount: u64) -> Result<u64, Short> {
    if amount > 5 { Err(Short::By(amount - 5)) } else { Ok(0) }
}
#[inline(never)]
fn open(hour: u64) -> Result<u64, Refusal> { if hour > 5 { Err(Refusal::Late) } else { Ok(0) } }

abi Loose {
    fn takes_bool(flag: u8);
    fn takes_two(which: Three);
    fn absent();
}
"""
FILL = "storage.queue.push(4); storage.queue.push(9);"
ME = "Identity::ContractId(ContractId::this())"
TWO_64 = 2**64


class Case(NamedTuple):
    body: str
    words: str  # of the failure; `...` stands for any text, and LINE for the body's line
    since: int = 0  # the first minor version of forc that has what the body needs


def bounds(function, index, kind, length):
    return f"{function}...: index {index} is out of bounds for a {kind} of length {length}"


def collection_cases(prefix, kind, make, name, element):
    return {
        f"{prefix}_{case}": Case(f"{make} let _ = {name}.{call};", bounds(what, 5, kind, 2))
        for case, call, what in [
            ("get", "get(n(5)).unwrap()", "unwrap"),
            ("set", f"set(n(5), {element})", "::set"),
            ("insert", f"insert(n(5), {element})", "::insert"),
            ("remove", "remove(n(5))", "::remove"),
            ("swap_first", "swap(n(5), n(0))", "::swap"),
            ("swap_second", "swap(n(0), n(5))", "::swap"),
        ]
    }


def narrow_cases(bits):
    top, make = 2**bits - 1, f"n{bits}"
    return {
        f"u{bits}_add": Case(f"log({make}({top}) + {make}(2));", f"{top} + 2 overflows u{bits}"),
        f"u{bits}_sub": Case(f"log({make}(3) - {make}(5));", "3 - 5 underflows"),
        f"u{bits}_mul": Case(f"log({make}({top}) * {make}(3));", f"{top} * 3 overflows u{bits}"),
        f"u{bits}_pow": Case(f"log({make}(3).pow(n32(30)));", f"3 ** 30 overflows u{bits}", 63),
        f"u{bits}_from": Case(
            f"log(u{bits}::try_from(n({top + 9})).unwrap());", f"{top + 9} does not fit in u{bits}"
        ),
        f"u{bits}_as": Case(
            f"log(n({top + 9}).try_as_u{bits}().unwrap());", f"{top + 9} does not fit in u{bits}"
        ),
    }


IN_TESTS = {
    **collection_cases("vec", "Vec", "let mut v = vec(2);", "v", "1"),
    **collection_cases("bytes", "Bytes", "let mut b = bytes(2);", "b", "1u8"),
    **narrow_cases(8),
    **narrow_cases(16),
    **narrow_cases(32),
    "vec_constant_index": Case("let mut v = vec(2); v.set(5, 1);", bounds("set", 5, "Vec", 2)),
    "vec_get_in_loop": Case(
        "let v = vec(2); let mut i = 0; while i < 9 { log(v.get(i).unwrap()); i += 1; }",
        bounds("unwrap", 2, "Vec", 2),
    ),
    "vec_of_options": Case(
        "let mut v: Vec<Option<u64>> = Vec::new(); v.push(half(3));"
        " log(v.get(n(0)).unwrap().unwrap());",
        "unwrap failed: the Option is None",
    ),
    "vec_get_kept": Case(
        "let v = vec(2); let far = v.get(n(5)); let near = v.get(n(1));"
        " log(near.unwrap() + far.unwrap());",
        bounds("unwrap", 5, "Vec", 2),
    ),
    "vec_get_replaced": Case(
        "let mut got = vec(2).get(n(1)); if n(1) == 1 { got = half(3); } log(got.unwrap());",
        "unwrap failed: the Option is None",
    ),
    "vec_pop": Case("let mut v = vec(0); log(v.pop().unwrap());", "the Vec is empty"),
    "vec_expect": Case(
        'log(vec(2).get(n(5)).expect("five"));',
        'expect failed: index 5 is out of bounds for a Vec of length 2: "five"',
    ),
    "vec_too_large": Case(
        "let v: Vec<u64> = Vec::with_capacity(n(100_000_000)); log(v.len());",
        "MemoryOverflow: ...800000000 bytes...with_capacity",
    ),
    "bytes_pop": Case("let mut b = bytes(0); log(b.pop().unwrap());", "the Bytes is empty"),
    "bytes_split": Case("let _ = bytes(2).split_at(n(5));", bounds("split_at", 5, "Bytes", 2)),
    "splice_order": Case(
        "let mut b = bytes(9); let _ = b.splice(n(5), n(2), bytes(1));",
        "the start 5 lies after the end 2",
        68,
    ),
    "splice_end": Case(
        "let mut b = bytes(2); let _ = b.splice(n(1), n(5), bytes(1));",
        bounds("splice", 5, "Bytes", 2),
        68,
    ),
    "u16_bytes": Case("log(u16::from_le_bytes(bytes(5)));", "takes 2 bytes, not 5"),
    "u32_bytes": Case("log(u32::from_be_bytes(bytes(0)));", "takes 4 bytes, not 0"),
    "u64_bytes": Case("log(u64::from_be_bytes(bytes(5)));", "takes 8 bytes, not 5"),
    "u256_bytes": Case("log(u256::from_le_bytes(bytes(40)));", "takes 32 bytes, not 40"),
    "b256_bytes": Case("log(b256::from_be_bytes(bytes(5)));", "takes 32 bytes, not 5"),
    "b256_from": Case("log(b256::try_from(bytes(5)).unwrap());", "takes 32 bytes, not 5"),
    "b512_from": Case("let _ = B512::try_from(bytes(5)).unwrap();", "takes 64 bytes, not 5", 68),
    "u64_from_wide": Case(
        "log(u64::try_from(n256(1) << 64).unwrap());", f"{TWO_64} does not fit in u64"
    ),
    "u8_constants": Case("let top = 255u8; log(top + 2);", "255 + 2 overflows u8"),
    "b256_into": Case(
        "let b: b256 = bytes(5).try_into().unwrap(); log(b);", "takes 32 bytes, not 5", 68
    ),
    "u64_sub": Case("log(n(3) - n(5));", "3 - 5 underflows"),
    "u64_pow": Case("log(n(3).pow(n32(50)));", "3 ** 50 overflows u64"),
    "u64_log": Case("log(n(0).log(n(10)));", "the logarithm of 0 to base 10 is not defined"),
    "u64_mod": Case("log(n(7) % n(0));", "7 % 0 is a division by zero"),
    "u256_add": Case("log(u256::max() + n256(2));", f"{2**256 - 1} + 2 overflows u256"),
    "u256_sub": Case("log(n256(3) - n256(5));", "3 - 5 underflows"),
    "u256_mul": Case("log(u256::max() * n256(2));", f"{2**256 - 1} * 2 overflows u256"),
    "u256_div": Case("log(n256(5) / n256(0));", "5 / 0 is a division by zero"),
    "u256_mod": Case("log(n256(5) % n256(0));", "5 % 0 is a division by zero"),
    "u256_pow": Case("log(n256(10).pow(n32(90)));", "10 ** 90 overflows u256"),
    "u256_log2": Case("log(n256(0).log2());", "the logarithm of 0 is not defined", 63),
    "u256_log_base": Case("log(n256(9).log(n256(1)));", "the base 1 is below 2", 63),
    "u128_add": Case(
        "log((n128(u64::max(), 0) + n128(1, 0)).upper());",
        f"{2**128 - TWO_64} + {TWO_64} overflows U128",
    ),
    "u128_sub": Case("log((n128(0, 3) - n128(1, 0)).upper());", f"3 - {TWO_64} underflows"),
    "u128_mul": Case(
        "log((n128(1, 0) * n128(1, 5)).upper());", f"{TWO_64} * {TWO_64 + 5} overflows U128"
    ),
    "u128_mul_in_vm": Case(
        "log((n128(u64::max(), 0) * n128(0, 5)).upper());", f"{2**128 - TWO_64} * 5 overflows U128"
    ),
    "u128_div": Case("log((n128(0, 5) / n128(0, 0)).upper());", "5 / 0 is a division by zero"),
    "u128_mod": Case("log((n128(0, 5) % n128(0, 0)).upper());", "5 % 0 is a division by zero", 68),
    "u128_pow": Case("log(n128(0, 10).pow(n32(90)).upper());", "10 ** 90 overflows U128", 68),
    "u128_sqrt": Case("log(n128(0, 0).sqrt().upper());", "refuses the square root of 0", 68),
    "u128_log2": Case("log(n128(0, 0).log2().upper());", "the logarithm of 0 is not defined"),
    "u128_log_base": Case("log(n128(0, 9).log(n128(0, 1)).upper());", "the base 1 is below 2", 66),
    "u128_narrow": Case("log(n128(1, 0).as_u64().unwrap());", f"{TWO_64} does not fit in u64"),
    "u128_from": Case("log(u64::try_from(n128(1, 0)).unwrap());", f"{TWO_64} does not fit in", 70),
    "none": Case("log(half(n(3)).unwrap());", "the Option is None...half(number=3)"),
    "none_in_variable": Case("let h = half(n(3)); log(h.unwrap());", "the Option is None"),
    "none_expected": Case(
        'log(half(n(3)).expect("even"));', 'expect failed: the Option is None: "even"'
    ),
    "err": Case("log(pay(n(9)).unwrap());", "the Result is Err(Short::By(4))"),
    "err_plain": Case("log(open(n(9)).unwrap());", "the Result is Err(Refusal::Late)"),
    "err_in_variable": Case(
        "let r: Result<u64, Only> = Err(Only::One); log(r.unwrap());", "Err(Only::One)"
    ),
    "err_expected": Case(
        'log(pay(n(9)).expect("paid"));', 'the Result is Err: ("paid", Short::By(4))'
    ),
    "not_an_address": Case(
        "log(Identity::ContractId(ContractId::from(CONTRACT_ID)).as_address().unwrap());",
        "the Identity is a ContractId, not an Address",
    ),
    "no_input": Case("log(input_amount(n(9)).unwrap());", "input 9"),
    "no_coin": Case("log(input_coin_owner(n(1)).unwrap());", "no coin as input 1"),
    "no_witness": Case("log(tx_witness_data_length(n(9)).unwrap());", "witness 9", 63),
    "no_tip": Case("log(tx_tip().unwrap());", "the transaction does not set that policy"),
    "mint_in_script": Case("mint(b256::zero(), n(5));", "ExpectedInternalContext: ...mint"),
    "own_assert": Case("assert(n(3) > n(5));", "assert failed: n(3) > n(5)...compared 3 with 5"),
    "own_wide_assert": Case("assert(n256(3) == n256(5));", "compared 3 with 5"),
    "own_assert_eq": Case("assert_eq(n(3), n(5));", "assert_eq failed: 3 != 5"),
    "own_require": Case("require(n(3) > 5, Short::By(2));", "require failed: Short::By(2)"),
    "own_revert": Case("log(1); revert(n(0));", "reverted with code 0, after logging 1\n"),
    "own_signal": Case("log(1); revert(0xffffffffffff0000);", "reverted with code 0xffff"),
    "own_panic": Case('if n(1) == 1 { panic "no way"; }', "panic: no way", 69),
    "bad_bool": Case("abi(Loose, CONTRACT_ID).takes_bool(7u8);", "7 is not a bool", 66),
    "bad_variant": Case("abi(Loose, CONTRACT_ID).takes_two(Three::C);", "has no variant 2"),
    "no_method": Case("abi(Loose, CONTRACT_ID).absent();", "has no method `absent`"),
}
IN_CONTRACT = {
    **collection_cases("stored", "StorageVec", FILL, "storage.queue", "1"),
    "stored_swap_remove": Case(
        f"{FILL} log(storage.queue.swap_remove(n(5)));", bounds("swap_remove", 5, "StorageVec", 2)
    ),
    "stored_pop": Case("log(storage.queue.pop().unwrap());", "a StorageVec of length 0"),
    "stored_first": Case("log(storage.queue.first().unwrap().read());", "the StorageVec is empty"),
    "stored_nested": Case("storage.nested.reverse();", "does not work on nested storage", 71),
    "never_written": Case("log(storage.owed.get(n(1)).read());", "never written"),
    "never_written_tried": Case("log(storage.owed.get(1).try_read().unwrap());", "never written"),
    "occupied": Case(
        "storage.owed.insert(4, 5); log(storage.owed.try_insert(n(4), 6).unwrap());",
        "the key 4 already has a value",
    ),
    "another_removed": Case(
        "storage.owed.insert(2, 5); let _ = storage.owed.remove(2);"
        " log(storage.owed.get(1).read());",
        "never written",
    ),
    "removed": Case(
        "storage.owed.insert(1, 5); let _ = storage.owed.remove(1);"
        " log(storage.owed.get(1).read());",
        "removed at src/main.sw:LINE",
    ),
    "wide_removed": Case(
        "storage.wide.insert(1, Wide { a: b256::zero(), b: b256::zero() });"
        " let _ = storage.wide.remove(1); log(storage.wide.get(1).read().a);",
        "removed at src/main.sw:LINE",
    ),
    "no_string": Case("log(storage.name.read_slice().unwrap().capacity());", "is empty"),
    "no_balance": Case(
        f"transfer({ME}, AssetId::base(), n(500));", "NotEnoughBalance: ...500...balance is 0"
    ),
    "burns_too_much": Case(
        "mint(b256::zero(), 3); burn(b256::zero(), n(5));", "NotEnoughBalance: ...5...balance is 3"
    ),
    "no_output": Case(
        "mint(b256::zero(), 5);"
        " transfer(Identity::Address(Address::from(b256::zero())), AssetId::default(), n(5));",
        "no variable output is free...amount=5",
    ),
}
CASES = IN_TESTS | IN_CONTRACT


def source(minor):
    """The contract, with the cases that forc 0.MINOR can compile. Each body is on one line."""
    inside = {name: case for name, case in IN_CONTRACT.items() if case.since <= minor}
    mark = "#[storage(read, write)]"
    lines = [HEAD, "abi Cases {", "fn takes_bool(flag: bool);", "fn takes_two(which: Two);"]
    lines += [f"{mark} fn do_{name}();" for name in inside]
    lines += ["}", "impl Cases for Contract {", "fn takes_bool(flag: bool) { log(flag); }"]
    lines += ["fn takes_two(which: Two) { log(which); }"]
    lines += [f"{mark} fn do_{name}() {{\n{case.body}\n}}" for name, case in inside.items()]
    lines += ["}"]
    bodies = {name: case.body for name, case in IN_TESTS.items() if case.since <= minor}
    bodies |= {name: f"abi(Cases, CONTRACT_ID).do_{name}();" for name in inside}
    lines += [f"#[test]\nfn case_{name}() {{\n{body}\n}}" for name, body in bodies.items()]
    return "\n".join(lines) + "\n"
