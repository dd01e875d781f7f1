"""Each period of forc, on recordings of one contract: frames, steps, variables and reports."""

import functools
import json
import lzma
import re
from pathlib import Path

import pytest
from debugger import batch, debugging, frames, lines
from harness import FUELDBG, RECORDED, RECORDED_IN, SWAY, TOOLS, fueldbg, run
from projects import RELEASES, copy_registry, package_of_release

PROFILES = ["debug", "release", "tests"]
EACH_RELEASE = pytest.mark.parametrize("release", RELEASES)
BUYER = f"Identity::Address(Address(0x{0xA11CE:064x}))"
SELLS = ["--name", "sells_and_refunds"]


def recording(release, profile):
    return RECORDED / f"registry/forc-{release}/{profile}"


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    """converted(release, profile) is the path of an object for which no release was named."""

    @functools.cache
    def sources(release):
        return copy_registry(release, tmp_path_factory.mktemp("sources")).parent

    @functools.cache
    def convert(release, profile):
        folder, recorded = tmp_path_factory.mktemp(profile), recording(release, profile)
        for name in "listing.txt", "map.json":
            (folder / name).write_bytes(lzma.decompress((recorded / f"{name}.xz").read_bytes()))
        inputs = ["--bytecode", recorded / "program.bin", "--abi", recorded / "abi.json"]
        inputs += ["--map", "map.json", "--listing", "listing.txt"]
        inputs += ["--prefix-map", f"{RECORDED_IN}={sources(release)}"]
        assert fueldbg("convert", *inputs, "-o", "object", cwd=folder).stderr == ""
        return folder / "object"

    return convert


@EACH_RELEASE
@pytest.mark.parametrize("profile", PROFILES)
def test_every_instruction_has_its_true_frames(converted, release, profile):
    lookup = [FUELDBG, "addr2line", "-e", converted(release, profile), "-fi", "--output-style=JSON"]
    report = run(TOOLS / "score", recording(release, profile) / "truth.jsonl.xz", "--", *lookup)
    score = json.loads(report.stdout.splitlines()[-1])
    assert score["right"] >= 0.999 * score["judged"], report.stdout
    assert score["located"] == score["all"], report.stdout
    # Older compilers lose the chains of most instructions, and those cannot be judged.
    assert score["judged"] > score["all"] / 4 > 400


@pytest.mark.parametrize("profile", ["debug", "release"])
def test_an_asm_block_sets_up_its_registers_where_it_opens(converted, profile):
    """This forc lists no chain for a block with no result. The score sees lines, not columns."""
    with lzma.open(recording("0.61.2", profile) / "truth.jsonl.xz") as recorded:
        opened = {
            f"{truth['address']:#x}": (span["line"], span["column"])
            for truth in map(json.loads, recorded)
            if truth.get("regular") and len(truth["spans"]) == 1
            for span in truth["spans"]
            if span.get("text", "").startswith("asm(") and span["in"] == "write"
        }
    assert opened
    answers = fueldbg(
        "addr2line", "-e", converted("0.61.2", profile), "--output-style=JSON", *opened
    )
    found = [answer["Symbol"][0] for answer in json.loads(answers.stdout)]
    assert [(frame["Line"], frame["Column"]) for frame in found] == list(opened.values())


def test_each_period_that_we_prove_is_recorded():
    assert RELEASES == ["0.61.2", "0.63.1", "0.66.4", "0.68.7", "0.69.1", "0.70.3", "0.72.1"]


@EACH_RELEASE
def test_the_dwarf_says_what_the_fast_sections_say(converted, release):
    assert ": ok " in fueldbg("verify", converted(release, "release")).stdout


@EACH_RELEASE
@pytest.mark.parametrize("profile", ["debug", "release"])
def test_a_call_that_lost_its_chain_is_found_in_the_source(converted, release, profile):
    """No truth judges these, and most calls of an older compiler are such."""
    shown = fueldbg("show", converted(release, profile), "register").stdout
    (jump,) = re.findall(r"(0x\w+) +(?:jmp|jal).* -> book\b", shown)
    source = (SWAY / "registry/src/main.sw").read_text().splitlines()
    place = fueldbg("addr2line", "-e", converted(release, profile), jump).stdout
    assert source[int(re.search(r"main.sw:(\d+)", place)[1]) - 1].strip() == "book(buyer, price);"


@EACH_RELEASE
def test_steps_follow_the_source_and_show_its_variables(registry):
    with debugging("test", registry, *SELLS) as debugger:
        debugger("tbreak register", "continue")
        assert [line for _ in range(3) for line in lines(debugger("next"))] == [67, 68, 69]
        values = [debugger.value(name) for name in ("name", "buyer", "letters", "price")]
        assert values == ['"fuel"', BUYER, str(list(b"fuel")), "120"]
        assert debugger.value("PRICE_PER_BYTE") == "30"

        assert lines(debugger("next", "next", "step")) == [57]
        assert debugger.stack() == [
            "book main.sw:57",
            "register main.sw:71",
            "buy main.sw:93",
            "sells_and_refunds main.sw:98",
        ]
        assert (debugger.value("buyer"), debugger.value("price")) == (BUYER, "120")
        assert debugger("up", "print price") == "price = 120\n"
        debugger("down", "finish")
        assert debugger.stack()[0] in ("register main.sw:71", "register main.sw:72")


@EACH_RELEASE
def test_a_loop_stops_in_each_round(registry):
    rounds = ["continue", "print at", "print price"] * 4
    output = batch("test", registry, *SELLS, run=["break main.sw:48", *rounds, "delete"])
    values = [int(value) for value in re.findall(r"^\w+ = (\d+)$", output, re.M)]
    assert values == [0, 0, 1, 30, 2, 60, 3, 90]


@EACH_RELEASE
def test_a_failure_unwinds_through_calls_and_contracts(registry):
    output = batch("test", registry, "--name", "fails_refunding_twice", status=101)
    assert frames(output)[-2:] == ["refund main.sw:81", "fails_refunding_twice main.sw:120"]


@EACH_RELEASE
def test_profile_and_coverage_follow_the_calls(registry, tmp_path):
    fueldbg("profile", registry, *SELLS, "--folded", tmp_path / "folded")
    stacks = [line.split()[0].split(";") for line in (tmp_path / "folded").read_text().splitlines()]
    callers = {
        tuple(name for name in stack[: stack.index("book")] if name.islower() and name[0].isalpha())
        for stack in stacks
        if "book" in stack
    }
    assert [chain[0] + " " + chain[-1] for chain in callers] == ["sells_and_refunds register"]

    fueldbg("coverage", registry, *SELLS, "--lcov", tmp_path / "lcov")
    report = (tmp_path / "lcov").read_text().splitlines()
    assert {"FNDA:2,book", "FNDA:1,refund", "DA:48,11", "DA:60,2", "DA:81,1"} <= set(report)


@pytest.mark.parametrize("release", ["0.61.2", "0.66.4"])
def test_a_computed_constant_has_its_value_where_the_ir_has_no_globals(registry):
    source = registry.parent / "lean-std/src/revert.sw"
    literal, computed = "0xffff_ffff_ffff_0000", "u64::max() - 0xff_f_f"
    assert literal in source.read_text() and len(computed) == len(literal)
    source.write_text(source.read_text().replace(literal, computed))
    script = ["tbreak register", "continue", "print revert::REQUIRE_FAILED"]
    assert f" = {int(literal, 16)}\n" in batch("test", registry, *SELLS, run=script)


@EACH_RELEASE
@pytest.mark.parametrize("profile", ["debug", "release"])
def test_no_call_is_taken_for_that_of_a_namesake(converted, release, profile):
    """`Type::name(...)` spells its callee, and only `str` has `as_ptr`."""
    path = converted(release, profile)
    dump = fueldbg("dump", "inlines", "--yaml", "--library", path).stdout
    sites = r"Callee: '(.*)', DebugLoc: \{ File: '(/.*)', Line: (\d+), Column: (\d+)"
    checked = 0
    for callee, file, line, column in re.findall(sites, dump):
        text = Path(file).read_text().splitlines()[int(line) - 1]
        spelled = r"\b(Bytes|StorageKey)(?:::<\w+>)?::new\b|\b(?:self|rhs)\.as_ptr\b"
        for call in re.finditer(spelled, text):
            # Up to 0.62 a call is at the start of its receiver, which may be another call.
            if call.start() < int(column) <= call.end() and callee.endswith(("new", "ptr")):
                expected = f"{call[1]}::new" if call[1] else "str::as_ptr"
                assert re.sub("<.*>", "", callee) == expected, text
                checked += 1
    assert checked > 0


def test_an_inlined_method_does_not_take_its_decoded_name_for_its_arguments(sway, monkeypatch):
    """Both are a pair of words. Of these methods, forc has inlined `taken` into the entry."""
    fees = package_of_release("fees", "0.66.4", sway, monkeypatch)
    stops = ["break added", "break taken", "break alone", *["continue"] * 3]
    shown = batch("test", fees, "--name", "calls_each", run=stops)
    assert re.findall(r"^Breakpoint \d, (.*) at ", shown, re.M) == [
        "added (amount=700, rate=3)",
        "taken (amount=800, rate=4)",
        "alone (amount=900, rate=6)",
    ]
