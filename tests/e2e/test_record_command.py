"""Under `record`, a command runs as it does alone."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pexpect
import pytest
from dap_client import Editor
from harness import BUILD, FUELDBG, TIMEOUT, fueldbg, run
from processes import children_of, is_alive, wait_until
from traffic_fixtures import echo_server, suite

UNSEEN = "was not seen to talk to a Fuel node"


@pytest.fixture
def server():
    with echo_server() as running:
        yield running


@contextlib.contextmanager
def recording(command):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([FUELDBG, "record", "--", *command], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_streams_and_status_are_the_commands():
    done = fueldbg("record", "--", "sh", "-c", "cat; echo oops >&2; exit 7", input="in\n", status=7)
    assert done.stdout == "in\n"
    assert done.stderr.startswith("oops\n") and UNSEEN in done.stderr


def test_it_inherits_no_descriptor_and_no_signal_setting():
    command = ["sh", "-c", "ls /proc/self/fd; grep -E '^Sig(Ign|Blk)' /proc/self/status"]
    assert fueldbg("record", "--", *command).stdout == run(*command).stdout


def test_a_command_that_is_missing_or_killed():
    assert "cannot run no-such" in fueldbg("record", "--", "no-such", status=127).stderr
    fueldbg("record", "--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "expected a command"),
        (["--listen", "0"], "needs --node"),
        (["-ex", "bt", "--", "true"], "need --break"),
    ],
)
def test_bad_usage(arguments, message):
    assert message in fueldbg("record", *arguments, status=2).stderr


COUNTS_SIGNALS = """
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, signal.SIGTERM])
    print("ready", os.isatty(0) and os.isatty(1))
    print("got", signal.sigwait([signal.SIGINT, signal.SIGTERM]).name)
    sys.exit(3)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_is_passed_on(number):
    with recording(suite(COUNTS_SIGNALS)) as process:
        assert process.stdout.readline() == "ready False\n"
        process.send_signal(number)
        assert process.communicate(timeout=TIMEOUT)[0] == f"got {number.name}\n"
        assert process.returncode == 3


def test_ctrl_c_ends_the_command_and_not_the_report():
    words = ["record", "--", *suite(COUNTS_SIGNALS)]
    with pexpect.spawn(str(FUELDBG), words, timeout=TIMEOUT, encoding="utf-8") as terminal:
        terminal.expect("ready True")
        terminal.sendintr()
        terminal.expect("got SIGINT")
        terminal.expect(UNSEEN)
        terminal.expect(pexpect.EOF)
        assert terminal.wait() == 3


def test_other_connections_stay_as_they_are_and_are_not_kept(server, tmp_path):
    script = """
        port, closed = map(int, sys.argv[1:])
        for blocks in (True, False):
            with socket.socket() as refused:
                refused.settimeout(None if blocks else 100)
                print(os.strerror(refused.connect_ex(("127.0.0.1", closed))))
        connection = http.client.HTTPConnection("127.0.0.1", port)
        for path in ("/login", "/v1/graphql"):
            seen = post(connection, '{"query": "{ orders(key: \\\\"hunter2\\\\") { id } }"}', path)
            ours, theirs = connection.sock.getsockname(), connection.sock.getpeername()
            print(seen["port"] == ours[1], theirs[1])
    """
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        command = suite(script, server.server_port, closed.getsockname()[1])
        done = fueldbg("record", "-o", tmp_path / "out", "--", *command)
    assert done.stdout == 2 * "Connection refused\n" + 2 * f"True {server.server_port}\n"
    assert [seen["path"] for seen in server.seen] == ["/login", "/v1/graphql"]
    assert UNSEEN in done.stderr
    assert b"hunter2" not in (tmp_path / "out").read_bytes()


def has_ipv6():
    with contextlib.suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "0.0.0.0", *["::1", "::ffff:127.0.0.1"] * has_ipv6()]
)
def test_a_node_gets_each_request_whole_and_once(host):
    script = """
        os.environ.clear()
        connection = http.client.HTTPConnection(sys.argv[1], int(sys.argv[2]), timeout=100)
        for size in (0, 8 << 20, 10):
            body = '{"query": "mutation { dryRun(txs: []) { id } }"}' + " " * size
            assert post(connection, body)["body"] == body
    """
    with echo_server("::1" if host == "::1" else "127.0.0.1") as server:
        done = fueldbg("record", "--", *suite(script, host, server.server_port))
    assert UNSEEN not in done.stderr
    own = [seen for seen in server.seen if "X-Client" in seen["headers"]]
    assert len(own) == 3 and len({seen["port"] for seen in own}) == 1


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGSTOP])
def test_the_suite_outlives_the_recorder(server, number, monkeypatch):
    monkeypatch.setenv("FUELDBG_RECORD_PATIENCE", "1")
    script = """
        connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
        post(connection)
        print(os.getpid())
        input()
        print(sum(post(connection)["body"] == GREETING for _ in range(20)))
        sys.exit(5)
    """
    with recording(suite(script, server.server_port)) as process:
        command = int(process.stdout.readline())
        [recorder] = set(children_of(process.pid)) - {command}
        os.kill(recorder, number)
        print(file=process.stdin, flush=True)
        assert process.stdout.readline() == "20\n"
        if number == signal.SIGSTOP:
            os.kill(recorder, signal.SIGCONT)
        messages = process.communicate(timeout=TIMEOUT)[1]
    assert process.returncode == 5
    assert ("the recording ended early" in messages) == (number == signal.SIGKILL)


def test_a_killed_run_leaves_nothing_behind():
    with recording(suite("print(os.getpid(), os.environ['FUELDBG_RECORD']); input()")) as process:
        command, folder = process.stdout.readline().split()
        assert Path(folder).stat().st_mode & 0o777 == 0o700
        [recorder] = set(children_of(process.pid)) - {int(command)}
        process.kill()
        wait_until(lambda: not is_alive(recorder))
        assert not Path(folder).exists()


def test_the_suite_runs_if_no_recording_can_be_made(monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null")
    done = fueldbg("record", "--", "sh", "-c", "echo ran; exit 4", status=4)
    assert done.stdout == "ran\n" and "cannot record" in done.stderr


def test_installed_under_a_path_with_spaces(server, tmp_path, private_home, monkeypatch):
    monkeypatch.setenv("TMPDIR", private_home)
    prefix = tmp_path / "my tools: new"
    for folder in ("bin", "libexec"):
        shutil.copytree(BUILD / folder, prefix / folder, symlinks=True)
    script = "post(http.client.HTTPConnection('127.0.0.1', int(sys.argv[1])))"
    done = run(prefix / "bin/fueldbg", "record", "--", *suite(script, server.server_port))
    assert UNSEEN not in done.stderr and "ld.so" not in done.stderr


def test_a_task_runner_may_drop_all_but_the_library(server):
    script = "post(http.client.HTTPConnection('127.0.0.1', int(sys.argv[1])))"
    runner = ["sh", "-c", 'env -u FUELDBG_RECORD "$@"; true', "sh"]
    done = fueldbg("record", "--", *runner, *suite(script, server.server_port))
    assert UNSEEN not in done.stderr


def test_an_editor_sees_the_output_and_the_status():
    with Editor() as editor:
        editor.initialize()
        editor.request(
            "launch", command=["sh", "-c", r"printf '\033[1m%s\n' $A; exit 3"], env={"A": "b"}
        )
        assert editor.move("configurationDone") is None
        assert editor.output().startswith("b\n")
        assert editor.events("exited") == [{"exitCode": 3}]


def test_an_editor_that_leaves_ends_the_command():
    with Editor() as editor:
        editor.initialize()
        editor.request("launch", command=suite("print(os.getpid()); signal.pause()"))
        editor.request("configurationDone")
        command = int(editor.wait("output")["body"]["output"])
        editor.request("terminate")
        editor.wait("terminated")
        assert not is_alive(command)
