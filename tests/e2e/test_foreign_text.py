"""Text from someone else's object, replay or project is shown, and never obeyed, written or run."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from dap_client import Editor
from harness import RECORDED, RECORDED_IN, SWAY, commands, convert_arguments, fueldbg
from mock_node import mock_node, recording
from processes import running_daemon

# An escape sequence, a bell, a return, a delete, the one-character CSI and a direction override.
CONTROLS = "\x1b[2J\x07\r\x7f\x9b\u202e"
OBEYED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Of the same length, so that the recorded spans still fit.
RENAMED = {b"scale": "s\x9bca".encode(), b"product": "p\u202erod".encode()}


def shown(*arguments, **options):
    """Both streams of a command, which hold nothing that a terminal would obey."""
    done = fueldbg(*arguments, text=False, **options)
    output = (done.stdout + done.stderr).decode()
    assert not OBEYED.search(output), (arguments, output)
    return output


def is_spelled_out(output):
    return re.search(r"\\(033|[xu]\{?0*[19]b)", output, re.I)


def rename(path):
    text = path.read_bytes()
    for old, new in RENAMED.items():
        text = text.replace(old, new)
    path.write_bytes(text.replace(b"Arithmetic on", CONTROLS.encode().ljust(13)))


def inputs_with_money_as(name, sources):
    """The inputs of `convert` for orders, one of whose files gets another name."""
    money = (sources / "orders/src/money.sw").rename(sources / "orders/src" / name)
    moved = f"{RECORDED_IN}/orders/src/money.sw={money}"
    return [*convert_arguments("orders", sources=sources), "--prefix-map", moved]


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    """An object with control characters in its paths, sources, names and ABI."""
    folder = tmp_path_factory.mktemp("foreign")
    sources = shutil.copytree(SWAY, folder / CONTROLS)
    listing = Path(shutil.copy(RECORDED / "orders/debug/listing.txt", folder))
    for path in [listing, *sources.glob("orders/src/*.sw")]:
        rename(path)
    abi = (RECORDED / "orders/debug/abi.json").read_text()
    (folder / "abi.json").write_text(abi.replace("Invoice", json.dumps(CONTROLS)[1:-1]))
    inputs = [*inputs_with_money_as(f"{CONTROLS}.sw", sources), "--listing", listing]
    path = folder / f"{CONTROLS}.debug"
    fueldbg("convert", *inputs, "--abi", folder / "abi.json", "-o", path)
    return path


@pytest.mark.parametrize(
    "command",
    [
        "verify OBJECT",
        "show OBJECT",
        "show OBJECT share",
        "dump inlines OBJECT",
        "dump inlines OBJECT --yaml",
        "dump lines OBJECT",
        "dump lines OBJECT --loc",
        "dump lines OBJECT --yaml",
        "dump callsites OBJECT",
        "dump callsites OBJECT --yaml",
        "addr2line -e OBJECT -afip share",
        "addr2line -e OBJECT -c 30 share",
        "addr2line -e OBJECT --verbose --print-source-context-lines=60 share",
        "addr2line -e OBJECT --output-style=JSON --print-source-context-lines=60 share",
        "run OBJECT",
        "profile OBJECT --top 0 --folded /dev/stdout",
        "coverage OBJECT --main --lcov /dev/stdout",
    ],
)
def test_reports(foreign, command):
    assert is_spelled_out(shown(*[foreign if it == "OBJECT" else it for it in command.split()]))


@pytest.mark.parametrize(
    "command", ["show", "show share", "dump lines", "profile --top 0", "coverage --main"]
)
def test_a_name_cannot_forge_a_line_of_a_report(tmp_path, command):
    inputs = inputs_with_money_as("a\nforged.sw", shutil.copytree(SWAY, tmp_path / "sway"))
    fueldbg("convert", *inputs, "-o", tmp_path / "o")
    words = command.split()
    words.insert(2 if words[0] == "dump" else 1, tmp_path / "o")
    output = shown(*words)
    assert r"a\nforged.sw" in output and "\nforged" not in output


def test_debugger_commands(foreign):
    lines = ["break share", "continue", "step", "next", "backtrace", "list 1,20", "info locals"]
    lines += ["disassemble", "context", "info breakpoints", "info frame", "info session", "up"]
    lines += ["info line", "info sources", "info functions", "info code", "down", "finish"]
    lines += ["print prod", "break sca", f"print {CONTROLS}", CONTROLS, "delete", "continue"]
    output = shown("run", foreign, *commands(*lines, "info receipts"), status=1)
    assert "s\\u{9b}ca (" in output and "p\\u{202e}rod = " in output


def test_the_console_of_an_editor(foreign):
    with Editor() as editor:
        editor.launch(foreign)
        editor.request("setFunctionBreakpoints", breakpoints=[{"name": "share"}])
        editor.move("configurationDone")
        answers = [editor.type(line) for line in ("backtrace", "list 1,20")]
        editor.request("setFunctionBreakpoints", breakpoints=[])
        editor.move("continue")
        for text in [*answers, editor.output()]:
            assert is_spelled_out(text) and not OBEYED.search(text)


@pytest.mark.parametrize(
    "command",
    ["addr2line -e", "attach", "build", "coverage", "daemon", "daemon lookup", "dump lines"]
    + ["profile", "replay", "run", "show", "test", "test gate --name", "verify", "convert", ""],
)
def test_errors(sway, command):
    assert is_spelled_out(shown(*command.split(), f"./{CONTROLS}", cwd=sway, status=None))


def test_a_project_in_such_a_folder(sway, monkeypatch):
    folder = sway.rename(sway.with_name("\x7f\x9b\u202e"))
    monkeypatch.setenv("FAKE_FORC_SWAY", str(folder))
    assert is_spelled_out(shown("build", folder / "orders"))
    assert is_spelled_out(shown("test", folder / "mishaps", status=101))
    with running_daemon(folder / "orders"):
        bytecode = RECORDED / "orders/debug/program.bin"
        for request in (["status"], ["lookup", bytecode, "0x9d0"]):
            assert is_spelled_out(shown("daemon", *request))
            assert is_spelled_out(shown("daemon", *request, "--json"))
        status = json.loads(shown("daemon", "status", "--json"))
        assert status["packages"][0]["path"] == str(folder / "orders")

    monkeypatch.setenv("FAKE_FORC_HOOK", f"echo 'error: \x1b]0;{CONTROLS}' >&2; false")
    assert is_spelled_out(shown("build", folder / "gate", status=1))


def test_the_call_tree_and_the_words_of_a_node(foreign):
    transactions = recording()["transactions"]
    with mock_node(lambda *_: {"errors": [{"message": CONTROLS}]}) as node:
        assert is_spelled_out(shown("replay", transactions["first"], "--node", node.url, status=1))
    abi = foreign.with_name("vault.json")
    text = (RECORDED / "vault/debug/abi.json").read_text()
    abi.write_text(re.sub(r'"(struct |enum |name": ")(?!std)(?=[A-Z])', r'"\1\\u001b', text))
    with mock_node() as node:
        arguments = ["replay", transactions["reverted"], "--node", node.url, "--calls"]
        contracts = set(re.findall(r"0x[0-9a-f]{64}", shown(*arguments)))
        options = [f"--abi={contract}:{abi}" for contract in contracts]
        assert is_spelled_out(shown(*arguments, *options))


def test_saved_breakpoints_take_no_command_from_a_path(tmp_path):
    sources = shutil.copytree(SWAY, tmp_path / "sway")
    inputs = inputs_with_money_as("a\nsave breakpoints planted\n#.sw", sources)
    fueldbg("convert", *inputs, "-o", tmp_path / "o")
    lines = ["break share", "continue", "break 13", "save breakpoints saved", "quit"]
    done = fueldbg("run", "o", *commands(*lines), cwd=tmp_path)
    fueldbg("run", "o", "--batch", "-x", "saved", cwd=tmp_path)
    assert not (tmp_path / "planted").exists()
    assert "breakpoint 2 has a line break in it" in done.stdout + done.stderr


def contents(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in folder.rglob("*")}


@pytest.mark.parametrize("sources_now", ["gone", "a project", "pipes"])
def test_stored_paths_are_never_written_or_built(sway, sources_now):
    home = sway.parent
    sources = shutil.copytree(SWAY, home / "$(touch ran); `touch ran`")
    vault, replay = home / "vault.debug", home / "bug.replay"
    fueldbg("convert", *convert_arguments("vault", sources=sources), "-o", vault)
    orders = home / "orders.debug"
    fueldbg("convert", *convert_arguments("orders", sources=sources), "-o", orders)
    with mock_node() as node:
        first = recording()["transactions"]["first"]
        fueldbg("replay", first, "--node", node.url, "-e", vault, "--save", replay)
    shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "fueldbg"))  # the block that was fetched
    if sources_now == "gone":
        shutil.rmtree(sources)
    for path in list(sources.rglob("*.*")) if sources_now == "pipes" else []:
        path.unlink()
        os.mkfifo(path)

    before = contents(home)
    look = ["continue", "list", "backtrace", "delete"]
    for command in [
        ["replay", replay, *commands("break begin_operation", *look)],
        ["profile", replay, "--html", os.devnull],
        ["run", orders, *commands("break scale", *look)],
        ["coverage", orders, "--main", "--html", os.devnull],
        ["show", vault, "--html", os.devnull],
        ["dump", "lines", vault],
        ["verify", vault],
        ["addr2line", "-e", vault, "--opcode-index", "100"],
    ]:
        fueldbg(*command, cwd=home)
    with Editor(cwd=home) as editor:
        editor.launch(replay, stopOnEntry=True)
        editor.move("configurationDone")
        assert editor.frames()
    # A run of forc would have left its log here.
    assert contents(home) == before
    assert not list(Path(os.environ["XDG_CACHE_HOME"]).rglob("*"))
