"""`fueldbg record` on real suites, with the real SDKs and nodes."""

import contextlib
import os
import re
import socket

import pexpect
import pytest
from dap_client import Editor
from harness import FUELDBG, SWAY, TIMEOUT, commands, fueldbg
from suites import rust_suite, typescript_suite

SHORTFALL = r"InsufficientFunds\(Shortfall \{ available: %d, needed: 1025 \}\)"
ALL_MATCH = r"(\d+) of \1 runs"


@pytest.fixture
def sources(debug_object):
    return ["-e", str(debug_object("vault")), "-e", str(debug_object("gate"))]


@pytest.mark.parametrize("sdk", ["0.96.1", "0.103.0"])
def test_typescript(sdk, sources, tmp_path):
    command, options = typescript_suite(sdk)
    done = fueldbg("record", "-o", tmp_path / "suite", *sources, "--", *command, **options)
    assert "3 passed" in done.stdout
    assert re.search(SHORTFALL % 11 + r".*main\.sw:69.* > withdrawals > need funds", done.stderr)
    assert re.search("predicate returned false.* > the gate stays shut", done.stderr)
    assert "6 calls, of which 2 failed" in done.stderr and re.search(ALL_MATCH, done.stderr)
    failure = fueldbg("replay", tmp_path / "suite", "--tx", "4", "--batch", status=1).stdout
    assert "#0 subtract_funds (available=11, needed=1025)" in failure


def test_nodes_that_follow_each_other_on_one_port(sources):
    command, options = typescript_suite("0.103.0")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        options["env"]["NODE_PORT"] = str(probe.getsockname()[1])
    done = fueldbg("record", *sources, "--", *command, **options)
    assert "6 calls, of which 2 failed" in done.stderr and re.search(ALL_MATCH, done.stderr)


def test_rust(sources):
    command, options = rust_suite()
    done = fueldbg("record", *sources, "--", *command, **options)
    assert "4 passed" in done.stdout
    for balance, ending in {11: "", 12: "_on_many_threads", 13: "_on_the_nodes_thread"}.items():
        assert re.search(
            SHORTFALL % balance + rf".* withdrawals::need_funds{ending}\)", done.stderr
        )
    assert "8 calls, of which 3 failed" in done.stderr and re.search(ALL_MATCH, done.stderr)


def test_each_call_stops_once(sources):
    command, options = rust_suite()
    stop = ["--break", "subtract_funds if available < 100", *commands("print available")]
    done = fueldbg("record", *sources, *stop, "--", *command, **options)
    assert sorted(
        re.findall(r"^Breakpoint 1, subtract_funds \(available=(\d+)", done.stdout, re.M)
    ) == ["11", "12", "13"]
    assert "4 passed" in done.stdout


def test_the_prompt_has_the_terminal_while_the_test_waits(sources):
    command, options = rust_suite()
    words = ["record", *sources, "--break", "credit", "--", *map(str, command), "nodes_thread"]
    options |= {"timeout": TIMEOUT, "encoding": "utf-8", "env": os.environ | {"NO_COLOR": "1"}}
    with contextlib.closing(pexpect.spawn(str(FUELDBG), words, **options)) as terminal:
        terminal.expect("Holding a call of withdrawals::need_funds_on_the_nodes_thread")
        for line in ("break debit", "continue"):
            terminal.expect_exact("(fueldbg) ")
            terminal.sendline(line)
        terminal.expect(r"Breakpoint 2, debit")
        assert "test result" not in terminal.before
        terminal.expect_exact("(fueldbg) ")
        terminal.sendline("quit")
        terminal.expect("1 passed")
        terminal.expect(pexpect.EOF)
        assert terminal.wait() == 0


def test_an_editors_breakpoint_stops_a_test(debug_object):
    command, options = typescript_suite("0.103.0")
    with Editor(env=options["env"]) as editor:
        editor.initialize()
        objects = [str(debug_object("vault"))]
        editor.request(
            "launch", command=[*map(str, command)], cwd=str(options["cwd"]), objects=objects
        )
        editor.request("setExceptionBreakpoints", filters=[])
        editor.set_breakpoints(SWAY / "vault/src/main.sw", 73)
        assert editor.move("configurationDone")["reason"] == "breakpoint"
        assert editor.where() == ("subtract_funds", 73)
        assert editor.evaluate("available - needed") == "590"
        assert "withdrawals > take a fee" in editor.output() and "passed" not in editor.output()
        assert editor.move("continue") is None
        assert editor.events("exited") == [{"exitCode": 0}]
        assert "3 passed" in editor.output() and "6 calls, of which 2 failed" in editor.output()
