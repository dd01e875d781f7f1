"""The limits of docs/limits.md, under a cap. Other files have more, marked `@capped`."""

import json
import os
import re
from pathlib import Path

import fuel_asm as asm
import pytest
from caps import KIB, MIB, capped
from dap_client import Editor, Refused
from debugger import batch
from fuel_asm import ONE, ZERO, op
from harness import FUEL_SIM, RECORDED, ROOT, SWAY, commands, convert_arguments, fueldbg, run
from processes import waiting_simulator

pytestmark = capped

SCRIPT = RECORDED / "orders/debug/program.bin"
MONEY = SWAY / "orders/src/money.sw"


@pytest.fixture
def orders(debug_object):
    return debug_object("orders")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "input"


def make_sparse(path, size):
    path.touch()
    os.truncate(path, size)


def refusal(*arguments, **options):
    return fueldbg(*arguments, status=1, **options).stderr


def test_the_cap_reaches_our_programs(cap):
    with waiting_simulator("--script", SCRIPT) as (process, _):
        limits = Path(f"/proc/{process.pid}/limits").read_text()
    for option in cap.command()[1:]:
        assert re.search(
            rf"^Max (cpu time|address space) +{re.sub(r'[^0-9]', '', option)} ", limits, re.M
        )


@pytest.mark.parametrize(
    ("command", "mebibytes"),
    [
        ("run INPUT", 256),
        ("replay INPUT", 256),
        ("run OBJECT --state INPUT", 256),
        ("run OBJECT --chain INPUT", 256),
        ("run OBJECT --batch -x INPUT", 16),
        ("profile OBJECT --compare INPUT", 256),
        ("dump lines INPUT", 1024),
        ("show INPUT", 1024),
    ],
)
def test_the_size_of_a_file(orders, path, command, mebibytes):
    make_sparse(path, mebibytes * MIB + 1)
    words = [{"INPUT": path, "OBJECT": orders}.get(word, word) for word in command.split()]
    assert f"{path} is larger than the limit of {mebibytes} MiB" in refusal(*words)


@pytest.mark.parametrize("option", ["--state", "--chain", "--block", "--before"])
def test_the_size_of_a_file_of_fuel_sim(path, option):
    make_sparse(path, 256 * MIB + 1)
    done = run(FUEL_SIM, "run", "--script", SCRIPT, option, path, status=1)
    assert f"{path} is larger than the limit of 256 MiB" in done.stderr


def test_a_stream_with_no_end(orders):
    assert "limit of 256 MiB" in refusal("run", "/dev/zero")
    with open("/dev/zero") as zeros:
        assert "NUL byte" in refusal("run", orders, "-ex", "echo", stdin=zeros)


def test_the_nesting_of_json(orders, path):
    path.write_text('{"contracts": [], "more": ' + "[" * 99 + "]" * 99 + "}")
    fueldbg("run", orders, "--state", path)
    path.write_text('{"contracts": [], "more": ' + "[" * 100 + "]" * 100 + "}")
    assert "nests deeper than 100" in refusal("run", orders, "--state", path)


def test_the_values_in_json(cap, path):
    cap.memory = 1536 * MIB
    path.write_bytes(b'{"contracts": [' + b"0," * (16 * MIB) + b"0]}")
    done = run(FUEL_SIM, "run", "--script", SCRIPT, "--state", path, status=1)
    path.unlink()
    assert "more than 16777216 values" in done.stderr


def test_the_number_of_source_files(tmp_path, path):
    (tmp_path / "a.sw").write_text("x")
    (tmp_path / "Forc.toml").touch()
    # Links give one file any number of paths.
    for n in range(257):
        (tmp_path / str(n)).symlink_to(".")
    paths = [f"{tmp_path}/{n >> 8}/{n & 255}/a.sw" for n in range(65537)]
    span = {"start": {"line": 1, "col": 1}, "end": {"line": 1, "col": 2}}
    entries = {n: {"path": n, "range": span} for n in range(len(paths))}
    path.write_text(json.dumps({"paths": paths, "map": entries}))
    code = tmp_path / "code.bin"
    size = 4 * len(paths) + 4
    prelude = SCRIPT.read_bytes()[:8] + size.to_bytes(8, "big") * 2
    code.write_bytes(prelude.ljust(size, b"\0"))
    message = refusal("convert", "--bytecode", code, "--map", path, "-o", tmp_path / "out")
    assert "more than 65536 source files" in message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * MIB, "Forc.toml is larger than the limit of 1 MiB"),
        ("a = " + "[" * 17, "nested too deeply"),
        ("a" * 1025 + " = 1", "the key is too long"),
    ],
    ids=["size", "nesting", "key"],
)
def test_a_manifest(tmp_path, text, message):
    (tmp_path / "Forc.toml").write_text(f'{text}\n[project]\nname = "a"\n')
    assert message in refusal("build", tmp_path)


def test_the_size_of_the_entry_file(sway):
    make_sparse(sway / "orders/src/main.sw", 200 * MIB)
    assert "main.sw is larger than the limit of 16 MiB" in refusal("build", sway / "orders")


def test_the_output_of_forc(sway, monkeypatch):
    monkeypatch.setenv("FAKE_FORC_HOOK", "cat /dev/zero")
    assert "forc printed more than the limit of 256 MiB" in refusal("build", sway / "orders")


def abi_of(*types):
    """An ABI whose main takes the first type."""
    declared = [{"typeId": number} | it for number, it in enumerate(types)]
    main = {"name": "main", "inputs": [{"name": "a", "type": 0}], "output": {"type": 0}}
    return {"encoding": "1", "types": declared, "functions": [main]}


def holder(name, *members, **more):
    return {"type": name, "components": [{"name": "", "type": it} for it in members]} | more


U64 = {"type": "u64"}


@pytest.mark.parametrize(
    ("make", "argument", "message"),
    [
        (lambda: [*(holder("(_)", n + 1) for n in range(65)), U64], "1", "the limit of 64"),
        (lambda: [holder("(_)", *[1] * (1 << 18)), U64], "1", "used more than the limit"),
        (lambda: [{"type": "struct " + "A" * 4090}], "1", "the limit of 4096 bytes"),
        (lambda: [holder("[_; 4194305]", 1), {"type": "u8"}], "[0; 4194305]", "limit of 4194304"),
        (lambda: [holder("[_; 2097153]", 1), U64], "[0; 2097153]", "limit of 16777216"),
    ],
    ids=["nesting", "uses", "name", "parts", "size"],
)
def test_an_abi(tmp_path, path, make, argument, message):
    path.write_text(json.dumps(abi_of(*make())))
    fueldbg("convert", *convert_arguments("orders"), "--abi", path, "-o", tmp_path / "out")
    assert message in refusal("run", tmp_path / "out", argument)


def test_a_log_with_too_many_parts_is_not_decoded(tmp_path, path):
    logs = json.loads((RECORDED / "orders/debug/abi.json").read_text())["loggedTypes"]
    abi = abi_of(U64, holder(f"[_; {1 << 60}]", 2), {"type": "()"})
    abi["functions"][0]["inputs"] = []
    abi["loggedTypes"] = [{"logId": it["logId"], "loggedType": {"type": 1}} for it in logs]
    path.write_text(json.dumps(abi))
    fueldbg("convert", *convert_arguments("orders"), "--abi", path, "-o", tmp_path / "out")
    assert re.match(r"log at src/main.sw:32: .*0x[0-9a-f]{16}", batch("run", tmp_path / "out"))


def test_the_parameters_of_a_generic_type(tmp_path, path):
    abi = abi_of(holder("struct A", typeParameters=[1] * 33), U64)
    abi["functions"][0]["inputs"][0]["typeArguments"] = [{"type": 1}] * 33
    path.write_text(json.dumps(abi))
    fueldbg("convert", *convert_arguments("orders"), "--abi", path, "-o", tmp_path / "out")
    assert "the ABI of orders: function main: a type has more than 32" in refusal(
        "run", tmp_path / "out"
    )


@pytest.mark.parametrize(
    ("inside", "past", "message"),
    [
        ("echo " + "a" * 65531, "echo " + "a" * 65532, "at most 65536 bytes"),
        ("print " + "0" * 4096, "print " + "0" * 4097, "at most 4096 bytes"),
        ("print " + "!" * 60 + "true", "print " + "!" * 65 + "true", "deep"),
        ("print 1" + " + 1" * 60, "print 1" + " + 1" * 65, "deep"),
        ("x/64xb 0", "x/1048577xb 0", "at most 1048576 bytes"),
    ],
    ids=["line", "expression", "nesting", "chain", "memory"],
)
def test_a_command(orders, inside, past, message):
    fueldbg("run", orders, *commands(inside))
    assert message in refusal("run", orders, *commands(past))


def test_a_line_of_piped_commands(orders):
    message = refusal("run", orders, "-ex", "echo", input="a" * MIB)
    assert message == "error: a command can be at most 65536 bytes long\n"


def test_piped_commands_as_editors_save_them(orders):
    done = fueldbg("run", orders, "-ex", "echo", input="\ufeffecho one\r\necho two\recho three")
    assert "\none\ntwo\nthree\n" in done.stdout


def test_the_frames_of_a_backtrace(tmp_path):
    files = asm.calling(asm.CALL, tmp_path)
    done = fueldbg("run", *files, *commands("continue", "backtrace"), status=1)
    output = done.stdout + done.stderr
    assert "\n#4095 " in output and "\n#4096 " not in output
    assert "cut off at the limit of 4096 frames" in output


def test_a_printed_line_is_split(tmp_path):
    script = op("MOVI", 16, 1000) + op("GTF", 17, ZERO, asm.GTF_SCRIPT_DATA) + op("MOVI", 18, 65546)
    tx = asm.script_tx(
        script + op("ECAL", 16, ONE, 17, 18) + op("RET", ONE), b"a" * 65546, gas=10**7
    )
    lines = batch("run", asm.options(tmp_path, tx=tx)[1]).splitlines()
    assert lines[:2] == ["a" * 65536, "a" * 10]


def test_the_requests_of_an_editor(orders):
    with Editor() as editor:
        editor.run_to(orders, MONEY, 13)
        address = editor.frames()[0]["instructionPointerReference"]
        with pytest.raises(Refused, match="over the limit of 10000"):
            editor.request("disassemble", memoryReference=address, instructionCount=10_001)
        editor.checked = False  # the schema takes seconds over so many
        with pytest.raises(Refused, match="over the limit of 10000"):
            editor.set_breakpoints(MONEY, *[13] * 10_001)
        listed = editor.request("disassemble", memoryReference=address, instructionCount=10_000)
        assert len(listed["instructions"]) == 10_000


def test_the_length_of_a_token(monkeypatch):
    monkeypatch.setenv("FUELDBG_TOKEN", "a" * 65)
    done = run(FUEL_SIM, "run", "--script", SCRIPT, "--listen", "127.0.0.1:0", status=1)
    assert "1 to 64 bytes" in done.stderr


def test_the_table_has_the_values_of_the_code():
    units = {"KiB": KIB, "MiB": MIB, "GiB": 1024 * MIB}
    folders = ("common", "firmware-sim", "host", "include")
    code = "".join(path.read_text() for it in folders for path in (ROOT / it).rglob("*.[ch]"))
    table = (ROOT / "docs/limits.md").read_text()
    rows = re.findall(r"\| ([\d,]+) ?(\w*) \|[^|]+\| `(\w+)` \|$", table, re.M)
    assert len(rows) == table.count("` |\n")
    constants = re.findall(r"\b([A-Z]\w+) = (\d+)(?: << (\d+))?", code)
    for number, unit, name in rows:
        [(base, shift)] = [value for known, *value in constants if known == name]
        stated = int(number.replace(",", "")) * (1 if name.endswith("_MB") else units.get(unit, 1))
        assert stated == int(base) << int(shift or 0), name
