"""Why a program fails: the operands of VM panics, and the library's faults in plain words."""

import re
import tarfile

import fuel_asm as asm
import pytest
from debugger import batch
from fuel_asm import CALL_METHOD, CALLEE, CGAS, HP, ONE, SP, ZERO, method_call, op, word
from harness import fueldbg
from packed import PACKAGES
from projects import RELEASES

PROFILES = pytest.mark.parametrize("profile", ["debug", "release"])
SOURCE = (PACKAGES / "faults/src/main.sw").read_text().splitlines()
ZEROS = f"0x{asm.ZEROS}"
MOST = 2**64 - 1
REQUIRE_SIGNAL = 0xFFFFFFFFFFFF0000


def line_of(text):
    return next(number for number, line in enumerate(SOURCE, 1) if text in line)


def reason(output):
    """The summary and the details, but for the revert code."""
    lines = re.search(r"^Failure: (.*\n(  .*\n)*)", output, re.M)[1].splitlines()
    return [line.strip() for line in lines if not line.startswith("  revert code")]


def replay(folder, script, *options, data=b"", code=None, slots=(), balances=()):
    contracts = [asm.contract(CALLEE, code, slots, balances)] if code else []
    tx = asm.script_tx(script, data, [CALLEE] if code else [])
    files = asm.options(folder, tx=tx, state=asm.state(contracts))[1:]
    return fueldbg("replay", *files, "--batch", *options, status=1).stdout


def put(*values):
    """Sets the registers from 16 on."""
    return b"".join(op("MOVI", 16 + index, value) for index, value in enumerate(values))


def wide(register, value):
    """Points the register at a new u256 on the heap."""
    code = op("MOVI", 30, 32) + op("ALOC", 30) + op("MOVE", register, HP)
    return code + op("MOVI", 30, value) + op("SW", HP, 30, 3)


HEAP = op("MOVI", 30, 64) + op("ALOC", 30)  # 64 zeros from 0x3ffffc0 on
ALL_ONES = op("NOT", 20, ZERO)
WIDE = wide(17, 5) + wide(18, 0) + wide(19, 7)
IN_SCRIPTS = [
    (put(7) + ALL_ONES + op("ADD", 17, 20, 16), f"{MOST} + 7 overflows u64"),
    (put(3) + op("SUBI", 17, 16, 5), "3 - 5 underflows: it is below zero"),
    (put(7) + op("MOD", 17, 16, ZERO), "7 % 0 is a division by zero"),
    (put(9) + op("MLOG", 17, 16, ONE), "the logarithm of 9 to base 1 is not defined"),
    (put(9) + op("MROO", 17, 16, ZERO), "the root of 9 to degree 0 is not defined"),
    (put(6, 2) + ALL_ONES + op("MLDV", 18, 20, 16, 17), f"({MOST} * 6) / 2 overflows u64"),
    (put(0x1FF, 2) + op("NIOP", 18, 16, 17, 2), "255 * 2 overflows u8"),
    (WIDE + op("WQDV", HP, 17, 18, 32), "5 / 0 is a division by zero"),
    (WIDE + op("WQDV", HP, 17, ZERO, 0), "5 / 0 is a division by zero"),
    (WIDE + op("WQOP", HP, 17, 19, 33), "5 - 7 underflows: it is below zero"),
    (WIDE + op("WQAM", HP, 17, 18, 18), "5 % 0 is a division by zero"),
    (WIDE + op("WQMM", HP, 17, 19, 18), "(5 * 7) % 0 is a division by zero"),
    (
        HEAP + op("ADDI", 16, HP, 8) + op("MCPI", HP, 16, 24),
        "a copy of 24 bytes from 0x3ffffc8..0x3ffffe0 to 0x3ffffc0..0x3ffffd8, which overlap",
    ),
    (op("SW", ZERO, ONE, 2), "a write of 8 bytes at 0x10 reaches memory that this call does not"),
    (
        put(0x30000) + op("LB", 17, 16, 1),
        "a read of 1 byte at 0x30001 reaches memory that was never",
    ),
    (HEAP + put(0x30000) + op("MCPI", HP, 16, 9), "a read of 9 bytes at 0x30000 reaches memory"),
    (HEAP + op("MCPI", HP, ZERO, 65), "a write of 65 bytes at 0x3ffffc0 goes past the end"),
    (put(1) + op("SLLI", 16, 16, 26) + op("ALOC", 16), f"it asks for {2**26} bytes of heap"),
    (ALL_ONES + op("ALOC", 20), f"that is left\nat `aloc $r20`, where $r20 = {MOST}"),
    (op("CFEI", 8) + op("CFSI", 16), "it takes 16 bytes off a stack of 8"),
    (op("JAL", ZERO, ZERO, 2), "$pc is 0x8, outside the code"),
    (bytes.fromhex("ff000001"), "the word 0xff000001 at $pc is no instruction"),
    (
        HEAP + put(1001) + op("TRO", HP, ZERO, 16, HP),
        f"a transfer of 1001 coins of the base asset {ZEROS}, but the script's balance is 1000",
    ),
    (HEAP + put(4) + op("TRO", HP, 16, ONE, HP), "there is no output 4: the transaction has 0"),
    (HEAP + op("TRO", HP, ZERO, ZERO, HP), "a transfer of 0 coins of the base asset"),
    (HEAP + op("CALL", HP, ZERO, HP, CGAS), f"the contract is not deployed: {ZEROS}"),
    (HEAP + op("BAL", 16, ZERO, HP), f"not among the transaction's inputs: {ZEROS}"),
    (HEAP + op("BSIZ", 16, HP), f"the blob is not deployed: {ZEROS}"),
    (put(3) + op("GTF", 17, 16, 0x200), "there is no input 3: the transaction has 1"),
    (op("GTF", 17, ZERO, 0x225), "input 0 is not of a kind that has field 0x225"),
    (put(2) + op("GTF", 17, 16, 0x400), "there is no witness 2: the transaction has 1"),
    (op("GTF", 17, ZERO, 0x501), "does not set the policy of field 0x501"),
    (put(8) + op("FLAG", 16), "the flags 8 have a bit that means nothing"),
    (put(5) + op("MINT", 16, ZERO), "at `mint $r16 $zero`, where $r16 = 5"),
    (op("NOOP") + op("JMPB", ZERO, 0), "the transaction's gas limit is 1000000"),
]
IN_CONTRACTS = [
    (HEAP + put(9) + op("BURN", 16, HP), "a burn of 9 coins of asset 0x"),
    (HEAP + put(9) + op("TR", asm.FP, 16, HP), "but the contract's balance is 4"),
    (
        HEAP + ALL_ONES + op("MINT", 20, HP) + op("MINT", ONE, HP),
        f"added to a balance of {MOST}, overflows u64",
    ),
    (HEAP + op("SRW", 16, 17, HP, 4), "a read of 8 bytes at offset 32 of a slot that holds 32"),
    (
        HEAP + put(40) + op("SUPI", HP, HP, 16, 2),
        "a write of 2 bytes at offset 40 of a slot that holds 32",
    ),
    (op("SUBI", 16, SP, 8) + op("SW", 16, ONE), "this call's stack is 0x"),
]


@pytest.mark.parametrize(("script", "words"), IN_SCRIPTS, ids=[case[1] for case in IN_SCRIPTS])
def test_a_panic_in_a_script_shows_its_operands(tmp_path, script, words):
    assert words in "\n".join(reason(replay(tmp_path, script + op("RET", ONE))))


@pytest.mark.parametrize(("code", "words"), IN_CONTRACTS, ids=[case[1] for case in IN_CONTRACTS])
def test_a_panic_in_a_contract_shows_its_operands(tmp_path, code, words):
    held = {"slots": [(asm.ZEROS, asm.ZEROS)], "balances": [(asm.ZEROS, 4)]}
    data = method_call("any", b"")
    output = replay(tmp_path, CALL_METHOD, data=data, code=code + op("RET", ONE), **held)
    assert words in "\n".join(reason(output))


@pytest.fixture
def call(tmp_path, recorded):
    """What replay prints of a call to the contract `faults`."""

    def run(method, argument, *options, profile="debug", has_source=True):
        with tarfile.open(PACKAGES / f"faults/{profile}.tar.xz") as archive:
            code = archive.extractfile("faults.bin").read()
        if has_source:
            options += ("-e", recorded("faults", profile))
        data = method_call(method, word(argument))
        return replay(tmp_path, CALL_METHOD, *options, data=data, code=code)

    return run


def bounds(index, kind, length):
    return f"index {index} is out of bounds for a {kind} of length {length}"


NONE = "unwrap failed: the Option is None"
UNSET = "unwrap failed in a read of storage that was"
IN_THE_LIBRARY = [
    ("set", 5, [f"assert failed in Vec<T>::set: {bounds(5, 'Vec', 2)}"]),
    ("walk", 3, [f"unwrap failed: {bounds(3, 'Vec', 3)}", "it came from list.get(i)"]),
    ("keep", 5, [f"unwrap failed: {bounds(5, 'Vec', 2)}", "it came from list.get(n)"]),
    ("replace", 3, [NONE]),
    ("halve", 3, ['expect failed: the Option is None: "even"', "it came from half(number=3)"]),
    (
        "enter",
        33,
        ["unwrap failed: the Result is Err(Refusal::Late)", "it came from open(hour=33)"],
    ),
    ("refuse", 0, ["unwrap failed: the Result is Err(Only::One)"]),
    ("subtract", 3, [f"assert failed in U128::subtract: 3 - {2**64} underflows: it is below zero"]),
    (
        "narrow",
        7,
        [
            "unwrap failed: the Result is Err(U128Error::LossOfPrecision):"
            f" {2**64 + 7} does not fit in u64",
            "it came from U128::from((1, n)).as_u64()",
        ],
    ),
    ("compare", 5, ["assert failed: n.as_u256() == 3", "it compared 5 with 3"]),
    (
        "nth",
        2,
        [f"unwrap failed: {bounds(2, 'StorageVec', 2)}", "it came from storage.queue.get(n)"],
    ),
    (
        "settle",
        5,
        [f"{UNSET} removed at src/main.sw:{line_of('.remove(5)')}", "it reads storage.owed.get(n)"],
    ),
    (
        "settle",
        6,
        [
            f"{UNSET} never written, or was removed before this transaction",
            "it reads storage.owed.get(n)",
        ],
    ),
    ("imitate", 0, ["reverted with code 0, after logging 0"]),
    ("imitate", 123, ["reverted with code 123, after logging 123"]),
    (
        "imitate",
        REQUIRE_SIGNAL,
        [f"reverted with code {REQUIRE_SIGNAL:#x}, after logging {REQUIRE_SIGNAL}"],
    ),
    ("absent", 0, ["missing method: faults has no method `absent` (revert code 123)"]),
    (
        "choose",
        2,
        [
            "reverted in abi_decode: an encoded enum has no variant 2",
            "while faults decodes the arguments of `choose`: its caller may have sent other types",
        ],
    ),
]


@PROFILES
@pytest.mark.parametrize(("method", "argument", "words"), IN_THE_LIBRARY)
def test_a_revert_is_put_in_the_users_terms(call, profile, method, argument, words):
    output = call(method, argument, profile=profile)
    assert [line for line in reason(output) if not line.startswith("slot 0x")] == words
    tree, _, _ = output.partition("\n\n")
    assert words[0] in tree.splitlines()[-2]


def test_code_123_is_a_missing_method_only_if_the_code_lacks_it(call, tmp_path):
    assert "has no method `absent`" in reason(call("absent", 0, has_source=False))[0]
    own = reason(call("imitate", 123, has_source=False))[0]
    assert own == f"reverted with code 123, after logging {123:#018x}"
    output = replay(tmp_path, put(123) + op("RVRT", 16))
    assert output.count("reverted with code 123") == 3 and "method" not in output


def test_the_end_has_its_reason_with_no_stop_at_the_failure(call):
    output = call("set", 5, "-ex", "catch failure off")
    assert "Failure" not in output
    assert f"The program failed: assert failed in Vec<T>::set: {bounds(5, 'Vec', 2)}" in output


def test_a_profile_gives_the_reason_with_its_operands(call, recorded, tmp_path):
    call("nth", 2)
    files = ["tx.json", "--state", "state.json", "-e", recorded("faults", "debug")]
    notes = fueldbg("profile", *files, cwd=tmp_path).stderr
    assert bounds(2, "StorageVec", 2) in notes


def test_a_look_at_the_past_leaves_the_program_and_its_breakpoints_as_they_were(call):
    script = [f"break {line_of('sum += list')}", *["continue"] * 5, "print i", "info break"]
    output = call("walk", 3, *(part for line in script for part in ("-ex", line)))
    assert bounds(3, "Vec", 3) in reason(output)[0]
    assert "\ni = 3\n" in output and "hit 4 times" in output


@PROFILES
def test_a_log_that_was_not_inlined_has_its_line(call, profile):
    assert f"log at src/main.sw:{line_of('log(n)')}: 77\n" in call("imitate", 77, profile=profile)


def test_a_none_is_traced_to_the_last_of_two_calls(sway):
    output = batch("test", sway / "mishaps", "--name", "unwraps_none", status=101)
    assert reason(output) == [NONE, "it came from half(number=3)"]


@pytest.mark.parametrize("release", RELEASES)
def test_each_release_of_forc_gets_the_operands(registry):
    output = batch("test", registry, "--name", "fails_refunding_twice", status=101)
    words = "assert failed in U128::subtract: 0 - 120 underflows: it is below zero"
    assert reason(output) == [words]


@pytest.mark.parametrize("release", RELEASES)
def test_each_release_of_forc_traces_a_none_to_storage(registry):
    output = batch("test", registry, "--name", "fails_on_an_unknown_name", status=101)
    assert [line for line in reason(output) if not line.startswith("slot 0x")] == [
        'expect failed in a read of storage that was never written: "no such name"',
        "it came from storage.owners.get(sha256(name)).try_read()",
    ]
    assert re.search(r'^log at src/main.sw:\d+: "no such name"$', output, re.M)
