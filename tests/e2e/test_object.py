"""Debug objects as other tools read them, `fueldbg verify`, and the lookup library."""

import json
import lzma
import re
import struct

import pytest
from caps import capped
from debugger import batch
from elf import sections
from harness import BUILD, RECORDED, ROOT, SANITIZED, fueldbg, run

BUILDS = sorted((path.parts[-3], path.parts[-2]) for path in RECORDED.glob("*/*/program.bin"))
FORC_OBJECT = RECORDED / "orders/debug/debug_symbols.obj"


def answers(path, addresses):
    queries = "".join(f"{address:#x}\n" for address in addresses)
    done = fueldbg("addr2line", "-e", path, "--output-style=JSON", input=queries)
    return [json.loads(line)["Symbol"] for line in done.stdout.splitlines()]


def gdb(path, tmp_path, lines):
    (tmp_path / "commands").write_text("\n".join(lines))
    return run("gdb", "-nx", "-batch", "-x", tmp_path / "commands", path).stdout


@pytest.mark.parametrize("build", BUILDS, ids="-".join)
def test_every_recorded_build_verifies(debug_object, build):
    path = debug_object(*build)
    assert f"{path}: ok" in fueldbg("verify", path).stdout
    checked = run("llvm-dwarfdump", "--verify", path)
    assert "No errors." in checked.stdout and "warning" not in checked.stdout + checked.stderr
    assert run("readelf", "--all", "--debug-dump", path).stderr == ""
    assert (RECORDED / build[0] / build[1] / "program.bin").read_bytes() in path.read_bytes()


@pytest.mark.parametrize("build", [("orders", "debug"), ("awkward", "release")], ids="-".join)
def test_gdb_gives_each_instruction_our_line_and_function(debug_object, tmp_path, build):
    path = debug_object(*build)
    addresses = range(0x20, sections(path)[".text"][1], 4)
    said = gdb(path, tmp_path, (f"info line *{address:#x}" for address in addresses))
    theirs = re.findall(
        r'Line (\d+) of "(.+?)"\s+starts at address \w+\s+<(.+?)(?:\+\d+)?>\s+and ends', said
    )
    ours = [
        (str(frames[0]["Line"]), frames[0]["FileName"], frames[-1]["FunctionName"].split(" or ")[0])
        for frames in answers(path, addresses)
    ]
    assert theirs == ours


def test_gdb_breaks_on_a_line_that_opens_with_an_inlined_call(debug_object, tmp_path):
    said = gdb(debug_object("orders"), tmp_path, ["break money.sw:13"])
    assert said.endswith("money.sw, line 13.\n")


def test_call_frame_information_finds_the_caller(debug_object):
    path = debug_object("orders")
    start = int(fueldbg("addr2line", "-e", path, "-a", "net_price").stdout.split()[0], 16)
    tables = run("readelf", "--debug-dump=frames-interp", path).stdout.split("\n\n")
    head, *rows = (
        re.sub(r" \(\w+\)", "", line).split()
        for line in next(table for table in tables if f"pc={start:016x}" in table).splitlines()[1:]
    )
    entry, *middle, leaving = (dict(zip(head, row, strict=True)) for row in rows)
    assert (entry["CFA"], entry["ra"]) == (leaving["CFA"], leaving["ra"]) == ("r5+0", "r62")
    body = next(row for row in middle if row["ra"] != "r62")
    saved = [value for value in body.values() if value.startswith("c+")]
    assert saved == [f"c+{8 * i}" for i in range(len(saved))] and body["r59"] == saved[-1]
    assert body["CFA"] == f"r59-{8 * len(saved)}"


def test_forcs_own_object_gives_its_map(tmp_path):
    recorded = json.loads((RECORDED / "orders/debug/map.json").read_text())
    last = max(map(int, recorded["map"]))  # forc leaves this one out
    expected = {
        int(index): (recorded["paths"][entry["path"]], *entry["range"]["start"].values())
        for index, entry in recorded["map"].items()
        if int(index) != last
    }
    found = {
        index: (frames[0]["FileName"], frames[0]["Line"], frames[0]["Column"])
        for index, frames in enumerate(answers(FORC_OBJECT, range(0, 4 * last + 16, 4)))
        if frames[0]["Line"]
    }
    assert found == expected
    assert "only a line table" in fueldbg("addr2line", "-e", FORC_OBJECT, "0").stderr
    assert "functions: 0" in fueldbg("verify", FORC_OBJECT).stdout


def test_verify_refuses_damage_to_any_section(debug_object, tmp_path):
    path = debug_object("vault")
    for name, (offset, size) in sections(path).items():
        damaged = bytearray(path.read_bytes())
        damaged[offset + size // 2] ^= 0x55
        (tmp_path / name).write_bytes(damaged)
        done = fueldbg("verify", tmp_path / name, status=1)
        assert done.stderr.startswith(f"fueldbg: {tmp_path / name}: ")
        assert done.stderr.count("\n") == 1 and not done.stdout


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda low: low + 2, "is not a range of instructions"), (lambda _: 0, "do not nest at 0x0")],
)
def test_verify_checks_the_ranges_in_the_dwarf(debug_object, tmp_path, change, message):
    path = debug_object("orders")
    entries = run("readelf", "--debug-dump=info", path).stdout
    inlined = r"DW_TAG_inlined_subroutine\)\n(?: {4}<.*\n)*? {4}<(\w+)> +DW_AT_low_pc"
    at = sections(path)[".debug_info"][0] + int(re.search(inlined, entries)[1], 16)
    damaged = bytearray(path.read_bytes())
    struct.pack_into("<Q", damaged, at, change(*struct.unpack_from("<Q", damaged, at)))
    (tmp_path / "damaged").write_bytes(damaged)
    assert message in fueldbg("verify", tmp_path / "damaged", status=1).stderr


@pytest.mark.parametrize(
    ("name", "message"),
    [(b"gross", r"Mross, of line \d+, differs"), (b"Line", "the type Mine differs")],
)
def test_verify_holds_the_variables_against_the_dwarf(debug_object, tmp_path, name, message):
    path = debug_object("orders")
    damaged = bytearray(path.read_bytes())
    at = damaged.index(b"\0" + name + b"\0", sections(path)[".fueldbg.variables"][0]) + 1
    damaged[at] = ord("M")
    (tmp_path / "damaged").write_bytes(damaged)
    assert re.search(message, fueldbg("verify", tmp_path / "damaged", status=1).stderr)


@capped
def test_an_object_past_the_size_limit_is_refused(tmp_path):
    with open(tmp_path / "huge", "wb") as huge:
        huge.truncate(2**30 + 1)
    assert "larger than the limit" in fueldbg("verify", tmp_path / "huge", status=1).stderr


@pytest.mark.parametrize("name", ["version-1", "version-1-variables"])
def test_released_versions_of_the_format_still_open(name):
    """Users keep their objects, so these files are never made again."""
    path = ROOT / f"tests/e2e/objects/{name}.debug"
    assert "ok" in fueldbg("verify", path).stdout
    assert "fn main" in fueldbg("addr2line", "-e", path, "-c", "0", "main").stdout


def test_an_object_with_no_frame_rules_unwinds_and_shows_variables_as_a_new_one(
    debug_object, tmp_path
):
    packed = ROOT / "tests/e2e/objects/version-1-orders.debug.xz"
    (tmp_path / "old").write_bytes(lzma.decompress(packed.read_bytes()))
    script = ["tbreak scale", "continue", "backtrace", "finish", "up 2", "info locals", "next"]
    output = batch("run", tmp_path / "old", run=script)
    assert "#5 main () at src/main.sw:31:19" in output and "price = 5000" in output
    assert output == batch("run", debug_object("orders"), run=script)


def test_the_lookup_example_builds_with_the_library_alone(debug_object, tmp_path):
    flags = ["-std=c11", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", f"-L{BUILD}/lib"]
    flags += ["-fsanitize=address,undefined"] if SANITIZED else []
    source, program = ROOT / "examples/lookup/frames.c", tmp_path / "frames"
    run("gcc", *flags, source, "-lfueldbg-lookup", "-o", program)
    path = debug_object("orders")
    expected = fueldbg("addr2line", "-e", path, "--pc", "2512", "--is", "0").stdout
    assert run(program, path, "2512").stdout == expected.replace(" (inlined by) ", "")
    assert "not a debug object" in run(program, source, "0", status=1).stderr


def test_the_lookup_library_exports_only_its_own_names():
    exported = run("nm", "-g", "--defined-only", "-j", BUILD / "lib/libfueldbg-lookup.a").stdout
    names = [name for name in exported.split() if not name.endswith(":")]
    assert names and all(name.startswith("fueldbg_") for name in names)
