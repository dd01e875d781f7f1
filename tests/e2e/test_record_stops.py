"""Calls that are held at a breakpoint or explained at once, on the traffic of a real SDK."""

import http.client
import json
import os
import re
import signal
import subprocess

import pexpect
import pytest
from dap_client import Editor
from harness import FUELDBG, SWAY, TIMEOUT, commands, fueldbg
from processes import children_of
from sdk_traffic import node_of, scene
from traffic_fixtures import proxy, suite

# Like an SDK it does not block, and hears only of changes to its socket.
CLIENT = """
    import io, select
    class Reader(io.RawIOBase):
        def __init__(self, socket):
            self.socket, self.changes = socket, select.epoll()
            socket.setblocking(False)
            self.changes.register(socket, select.EPOLLIN | select.EPOLLET)
        def readable(self):
            return True
        def readinto(self, buffer):
            while True:
                try:
                    return os.readv(self.socket.fileno(), [buffer])
                except BlockingIOError:
                    self.changes.poll()
        def makefile(self, _):
            return io.BufferedReader(self)
    port, requests = json.load(open(sys.argv[1]))
    for path, body in requests:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("POST", path, json.dumps(body).encode())
        reply = http.client.HTTPResponse(Reader(connection.sock))
        reply.begin()
        reply.read()
        connection.close()
    print("suite done")
"""


@pytest.fixture
def node():
    """Two deposits that are tried, four that are sent, and two withdrawals that fail."""
    with node_of(scene("rust calls")) as running:
        yield running


@pytest.fixture
def client(node, tmp_path):
    (tmp_path / "requests").write_text(json.dumps([node.server_port, node.sdk_requests]))
    return suite(CLIENT, tmp_path / "requests")


@pytest.fixture
def record(client, debug_object):
    return lambda *options: ["record", "-e", str(debug_object("vault")), *options, "--", *client]


def stops(output):
    return re.findall(r"^Breakpoint \d, (\w+)", output, re.M)


def test_each_call_stops_once_and_runs_the_commands(record):
    done = fueldbg(*record("--break", "subtract_funds", *commands("up")))
    assert stops(done.stdout) == ["subtract_funds"] * 2
    assert len(re.findall(r"^#1 debit .*\n101", done.stdout, re.M)) == 2
    assert done.stdout.endswith("suite done\n") and "of which 2 failed" in done.stderr


def test_breakpoints_carry_over_until_quit(record):
    typed = "delete\nbreak debit\ncontinue\nquit\n"
    done = fueldbg(*record("--break", "credit"), input=typed)
    assert stops(done.stdout) == ["credit", "debit"]
    assert done.stdout.endswith("suite done\n") and "no more calls stop" in done.stderr


@pytest.mark.parametrize(
    ("location", "ending"), [("no_such", ": .*no_such"), ("credit if amount == 0", "$")]
)
def test_a_breakpoint_that_is_never_reached(record, location, ending):
    done = fueldbg(*record("--break", location))
    assert done.stdout == "suite done\n"
    assert re.search(f"no call stopped at a breakpoint{ending}", done.stderr, re.M)


def test_ctrl_c_at_the_prompt_spares_the_suite(record, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    words = record("--break", "debit")
    with pexpect.spawn(str(FUELDBG), words, timeout=TIMEOUT, encoding="utf-8") as terminal:
        terminal.expect_exact("(fueldbg) ")
        terminal.sendline("print amount")
        terminal.expect(r"= \d+")
        terminal.expect_exact("(fueldbg) ")
        terminal.sendintr()
        terminal.sendline("quit")
        terminal.expect("suite done")
        terminal.expect(pexpect.EOF)
        assert terminal.wait() == 0


def test_a_held_call_goes_on_when_the_debugger_is_killed(record):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([FUELDBG, *record("--break", "debit")], **pipes) as process:
        assert any(line.startswith("Breakpoint 1, debit") for line in process.stdout)
        [debugger] = [child for child in children_of(process.pid) if os.getpgid(child) == child]
        os.kill(debugger, signal.SIGKILL)
        assert process.stdout.read().endswith("suite done\n")
    assert process.returncode == 0


def test_an_editor_stops_at_breakpoints_and_failures(client, debug_object):
    with Editor() as editor:
        editor.initialize()
        editor.request("launch", command=client, objects=[str(debug_object("vault"))])
        editor.set_breakpoints(SWAY / "vault/src/main.sw", 101)
        assert editor.move("configurationDone")["reason"] == "breakpoint"
        assert editor.where() == ("debit", 101)
        assert editor.move("continue")["reason"] == "exception"
        editor.set_breakpoints(SWAY / "vault/src/main.sw")
        editor.request("setExceptionBreakpoints", filters=[])
        assert "suite done" not in editor.output()
        assert editor.move("continue") is None
        assert "suite done" in editor.output() and editor.events("exited") == [{"exitCode": 0}]


def test_the_proxy_explains_a_failure_as_it_happens(node, debug_object):
    url = f"http://127.0.0.1:{node.server_port}"
    with proxy(url, "-e", debug_object("vault")) as (process, port):
        for path, body in node.sdk_requests:
            connection = http.client.HTTPConnection("127.0.0.1", port)
            connection.request("POST", path, json.dumps(body).encode())
            connection.getresponse().read()
        assert any(line.startswith("#0 subtract_funds") for line in process.stderr)
