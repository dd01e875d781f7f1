"""The command language itself, and the prompt on a terminal."""

import contextlib
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest
from caps import MIB, capped
from debugger import batch, debugging, frames, lines
from harness import FUELDBG, ROOT, TIMEOUT, commands, convert_arguments, fueldbg

MISTAKES = {
    "brek 3": "unknown command `brek`; did you mean `break`?",
    "info lokals": "did you mean `locals`?",
    "info zebras": "`help info` lists them",
    "break Money::scale": "did you mean scale?",
    "print scale(1, 2, 3)": "`scale` cannot be called",
    "record": "nothing needs recording",
    "commands 1": "`logpoint LOCATION",
    "info threads": "there is one thread",
    "reverse": "could be any of: reverse-continue,",
    "break mony.sw:3": "no source file is named mony.sw; did you mean money.sw?",
    "break scal": "did you mean scale?",
    "break money.sw": "has no line number",
    "break money.sw:0": "lines count from 1",
    "break money.sw:900": "has no code on or after line 900",
    "break scale+9": "end of scale, which ends 3 lines after",
    "break *3": "no instruction of orders starts at 0x3",
    "print": "usage: print EXPRESSION",
    "print/q 1": "unknown format /q",
    "next x": "`x` is not a count",
    "finish 2": "finish takes no argument",
    "frame 7": "there is no frame 7",
    "down": "this is the innermost frame",
    "set 1 + 1": "usage: set PLACE = VALUE",
    "logpoint scale": "the message is missing",
    "registers ggass": "did you mean `ggas`?",
    "memory $hp 8": "no memory is allocated at",
    "x/999999999g 0": "at most 1048576 bytes",
    "list 900": "has only 73 lines",
    "source /absent": "/absent",
    "echo " + "x" * 70_000: "at most 65536 bytes",
}


@pytest.fixture
def orders(orders):
    """At the first statement."""
    orders("next")
    return orders


def test_each_mistake_is_named(orders):
    for command, message in MISTAKES.items():
        output = orders(command)
        assert output.startswith("error: ") and message in output
    assert lines(orders("next")) == [31]


def test_a_failed_command_does_not_stop_the_next(debug_object):
    done = fueldbg("run", debug_object("orders"), *commands("brek", "next"), status=1)
    assert done.stderr.startswith("error: unknown command") and lines(done.stdout) == [30]


def test_every_command_is_in_the_manual(orders):
    manual = (ROOT / "docs/commands.md").read_text()
    for topic in ("help", "help info"):
        names = re.findall(r"^  ([a-z-]+)", orders(topic), re.M)
        assert len(names) > 10
        assert [name for name in names if not re.search(rf"`(info )?{name}\b", manual)] == []


FORC_DEBUG = {
    "start_tx tx.json abi.json": "fueldbg run TX.json --abi ABI.json",
    "n tx.json": "fueldbg run TX.json",
    "tx tx.json": "fueldbg run TX.json",
    "new_tx tx.json": "fueldbg run TX.json",
    "breakpoint 14": "`break *OFFSET`",
    "bp 14": "`break *OFFSET`",
    "step on": "`stepi`",
    "s off": "`stepi`",
    "r 0x10 0x11": "`registers`",
    "reset": "`run`",
    "reg 0x10 1": "one   0x1",
    "register ggas": "ggas  0x",
    "mem 1_000 0x8": "0x00003e8: ",
    "m 0x10 8": "0x0000010: ",
    "? step": "step [N]",
}


def test_each_command_of_forc_debug_works_or_names_ours(orders):
    table = (ROOT / "docs/commands.md").read_text().partition("## Coming from forc-debug")[2]
    for command, answer in FORC_DEBUG.items():
        assert answer in orders(command), command
        assert re.search(rf"`{re.escape(command.split()[0])}[` ]", table), command


def test_types_in_full(orders):
    orders("tbreak pricing.sw:91", "continue")
    declared = orders("ptype line")
    assert declared.startswith("type = struct Line { sku: u64, ") and declared == orders(
        "ptype Line"
    )
    assert orders("ptype line.discount").startswith("type = enum Discount { FullPrice: (), ")
    assert orders("ptype goods") == "type = u64\n"
    assert orders("call goods") == "goods = 0\n"
    assert orders("disassemble /m") == orders("disassemble")


def test_a_word_that_is_no_path_filters_the_tests(sway):
    output = fueldbg("test", "unknown_acc", cwd=sway / "vault").stdout
    assert "1 passed; 0 failed; 5 filtered out" in output
    assert (
        "no test has it in its name" in fueldbg("test", "valt", cwd=sway / "vault", status=1).stderr
    )


@capped
def test_the_parts_of_a_comparison_are_limited(cap, debug_object):
    cap.memory = 384 * MIB
    with debugging("run", debug_object("crunch")) as debugger:
        debugger("break main.sw:42", "continue")

        def compare(copies):
            # Its parts must not each get a copy of so long a name.
            side = f"[{', '.join(['composite'] * copies)}{' ' * 1500}]"
            return debugger(f"print {side} == {side}")

        for _ in range(3):
            assert compare(26).endswith(" = true\n")
        assert "more parts than the limit of 262144" in compare(27)


@capped
def test_the_size_of_an_abi_is_limited(debug_object, tmp_path):
    path = tmp_path / "abi.json"
    path.write_bytes(b" " * (32 * MIB + 1))
    done = fueldbg("run", debug_object("orders"), "--abi", path, status=1)
    path.unlink()
    assert f"larger than the limit of {32 * MIB} bytes" in done.stderr


def test_list(orders):
    assert lines(orders("list")) == list(range(25, 35))
    assert lines(orders("list")) == list(range(35, 45))
    assert lines(orders("list -")) == list(range(25, 35))
    assert orders("list money.sw:13,14").splitlines() == [
        "13\t    let product = amount * parts;",
        "14\t    product / whole",
    ]
    assert 13 in lines(orders("list scale"))


def test_the_machine(orders):
    pc = int(orders.value("$pc"))
    assert orders("info registers pc").split() == ["pc", hex(pc), str(pc)]
    assert len(orders("registers").splitlines()) == 64
    (current,) = re.findall(r"^=> 0x\w+  (.*)", orders("disassemble"), re.M)
    assert orders("x/i $pc") == f"0x{pc:07x}: {current}\n"
    assert (
        orders("memory $is 8")
        == orders("x/1xg $is")
        == f"0x{int(orders.value('$is')):07x}: 1af0300074000004\n"
    )


def test_frames_have_their_own_variables(orders):
    orders("tbreak money.sw:14", "continue")
    assert orders("info args") == "amount = 5000\nparts = 1000\nwhole = 10000\n"
    assert orders("info locals") == "product = 5000000\n"
    assert lines(orders("up 3")) == [57] and orders.value("units") == "4"
    assert "        goods = 0\n" in orders("backtrace full")
    assert orders("print/x units") == "units = 0x4\n"


def test_a_display_is_printed_where_it_has_a_meaning(orders):
    orders("tbreak pricing.sw:91", "continue", "display goods")
    assert "1: goods = 4500" in orders("next")
    assert "goods" not in orders("step")
    assert orders("undisplay 1", "info display") == "No displays.\n"


def test_context_and_receipts(sway):
    with debugging("test", sway / "router", "--name", "transfers_between_accounts") as debugger:
        debugger("tbreak fee_for", "continue")
        caller = re.search(r"^caller: (0x\w{64})$", debugger("info context"), re.M)[1]
        assert f"sender: ContractId({caller})" in debugger("info context")
        outer = debugger("up 2", "info context")
        assert f"contract: {caller}" in outer and "sender: Address(0xbddc2687" in outer
        assert "1 LogData: Deposited { account: 1, amount: 500" in debugger("info receipts")


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\r")])
def test_a_command_file_as_editors_save_it(debug_object, tmp_path, start, newline):
    path = tmp_path / "my commands"
    text = ["# Où?", "\tbreak\tscale ", "", "continue", "bt 1", "brek", "bt"]
    path.write_bytes((start + newline.join(text)).encode())
    done = fueldbg("run", debug_object("orders"), "-x", path, "--batch", status=1)
    assert frames(done.stdout) == ["scale money.sw:13"]
    assert f"{path}:6: unknown command" in done.stderr


@capped
def test_a_command_file_cannot_source_itself_for_ever(orders, tmp_path):
    (tmp_path / "loop").write_text(f"source {tmp_path}/loop")
    assert "at most 16 deep" in orders(f"source {tmp_path}/loop")


@capped
def test_the_number_of_breakpoints_is_limited(orders, tmp_path):
    (tmp_path / "many").write_text("break -pending absent\n" * 10_001)
    assert "many:10001: there can be at most 10000 breakpoints" in orders(f"source {tmp_path}/many")


def test_control_characters_in_source_are_shown(sway):
    path = sway / "orders/src/money.sw"
    path.write_text(path.read_text().replace("rounded", "\x1b[2J\x07ed"))
    output = batch("run", sway / "orders", run=["list scale"])
    assert "[2J" in output and not re.search("[\x1b\x07]", output)


class Terminal:
    def __init__(self, descriptor):
        self.descriptor = descriptor

    def type(self, keys, expected):
        """What appears, up to the expected text and the prompt after it."""
        os.write(self.descriptor, keys.encode())
        text = ""
        while not re.search(rf"{re.escape(expected)}.*\(fueldbg\) ", text, re.S):
            assert select.select([self.descriptor], [], [], TIMEOUT)[0], text
            text += os.read(self.descriptor, 65536).decode(errors="replace")
        return text


@contextlib.contextmanager
def on_terminal(*arguments, status=0):
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    command = ["setsid", "--ctty", "--wait", FUELDBG, *arguments]
    with subprocess.Popen(command, env=os.environ | {"TERM": "xterm"}, **streams) as process:
        try:
            yield Terminal(ours)
            os.write(ours, b"quit\n")
            while process.poll() is None:
                if select.select([ours], [], [], 0.01)[0]:
                    os.read(ours, 65536)
            assert process.returncode == status
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_the_prompt_completes_repeats_and_remembers(debug_object):
    with on_terminal("run", debug_object("orders")) as terminal:
        terminal.type("", "before the first instruction")
        terminal.type("tbr\tpri\t\t", "price_order  pricing.sw:")
        terminal.type("i\t88\n", "Temporary breakpoint 1 at src/pricing.sw:88")
        while termios.tcgetattr(terminal.descriptor)[3] & termios.ICANON:
            time.sleep(0.01)  # the prompt is printed just before the editor takes the terminal
        terminal.type("half a line\x03", "^C")
        assert "\x1b[33mprice_order" in terminal.type("c\n", "let mut goods")
        terminal.type("n\n", "let mut tax")
        terminal.type("\n", "for line in")
        terminal.type("p goo\t\n", "goods = 0")
    with on_terminal("run", debug_object("orders")) as terminal:
        terminal.type("", "before the first instruction")
        terminal.type("\x1b[A\x1b[A\n", "no variable `goods`")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_kill_at_the_prompt_spares_the_caller_and_the_terminal(debug_object, number):
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    script = """sh -c 'echo "pid $$"; exec "$0" run "$1"' "$@"; exit $?"""
    command = ["sh", "-c", script, "sh", FUELDBG, debug_object("orders")]
    with subprocess.Popen(command, start_new_session=True, **streams) as caller:
        try:
            pid = re.search(r"pid (\d+)", Terminal(ours).type("", "first instruction"))[1]
            while termios.tcgetattr(ours)[3] & termios.ICANON:
                time.sleep(0.01)
            os.kill(int(pid), number)
            assert caller.wait(TIMEOUT) == 128 + number
            assert termios.tcgetattr(ours)[3] & termios.ICANON
        finally:
            os.close(ours)
            os.close(theirs)


def test_calls_give_a_prompt_at_the_failure_or_before_the_last(sway):
    start = ["call", "--path", sway / "vault", "deposit", "7", "10", "--then"]
    with on_terminal(*start, "withdraw 7 99", "--then", "totals", status=1) as terminal:
        assert "totals()" not in terminal.type("", "Look around")
        terminal.type("print needed\n", "needed = 101")
        terminal.type("continue\n", "totals returned Totals { deposited: 10,")
    with on_terminal(*start, "withdraw 7 4") as terminal:
        terminal.type("", "before the first instruction")
        terminal.type("step\n", "begin_operation(amount)")
        terminal.type("call balance_of 7\n", "balance_of returned 6")


def test_two_terminals_keep_each_others_history(debug_object):
    arguments = "run", debug_object("orders")
    with on_terminal(*arguments) as first, on_terminal(*arguments) as second:
        for number, terminal in enumerate((first, second)):
            terminal.type("", "before the first instruction")
            terminal.type(f"print {number} + 40\n", f"= 4{number}")
    with on_terminal(*arguments) as terminal:
        terminal.type("", "before the first instruction")
        terminal.type("\x1b[A" * 3 + "\n", "= 40")
        terminal.type("\x1b[A" * 3 + "\n", "= 41")


def test_a_long_history_is_trimmed_to_its_latest_lines(debug_object):
    history = Path(os.environ["XDG_STATE_HOME"], "fueldbg/history")
    history.parent.mkdir()
    history.write_text("_HiStOrY_V2_\n" + "".join(f"p\\040{i}\n" for i in range(50_000)))
    with on_terminal("run", debug_object("orders")) as terminal:
        terminal.type("", "before the first instruction")
        terminal.type("\x1b[A\n", "= 49999")
    assert len(history.read_text().splitlines()) == 1002


@pytest.mark.parametrize("compiled_through_link", [False, True])
def test_a_path_may_lead_through_a_link(sway, tmp_path, compiled_through_link):
    (tmp_path / "link").symlink_to(sway)
    (tmp_path / "other.sw").symlink_to(sway / "orders/src/money.sw")
    sources = tmp_path / "link" if compiled_through_link else sway
    fueldbg("convert", *convert_arguments("orders", sources=sources), "-o", tmp_path / "object")
    paths = [f"{root}/orders/src/money.sw" for root in (tmp_path / "link", "link", sway)]
    for path in *paths, "sway/vault/../orders/src/money.sw", "other.sw":
        for place in "13", "scale":
            script = commands(f"break {path}:{place}", "continue", f"list {path}:13")
            output = fueldbg("run", "object", *script, cwd=tmp_path).stdout
            assert "Breakpoint 1, scale" in output


def test_a_terminal_gets_a_prompt_at_each_failing_test(sway):
    with on_terminal("test", sway / "orders", status=101) as terminal:
        terminal.type("", "it compared 1145 with 1146")
        terminal.type("p invoice.tax\n", "= 1145")
        terminal.type("continue\n", "ArithmeticOverflow")
