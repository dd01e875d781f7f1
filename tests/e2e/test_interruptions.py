"""Whatever is under way can be stopped, and nothing is left behind."""

import signal
import subprocess
import time

import pytest
from dap_client import Editor
from debugger import debugging
from fuel_asm import ZERO, op, options, script_tx
from harness import FUEL_SIM, FUELDBG, RECORDED, TIMEOUT, fueldbg, run
from processes import running_daemon, simulators, wait_until

# Far more steps than the pipe has room to report, so the signal comes in the middle of them.
STEPS = 50_000
# A number of over 64 bits is beyond the agent, so each turn of the loop is judged by the host.
NEVER = "$r16 + 0x10000000000000000 == 5"


@pytest.fixture
def endless(tmp_path):
    """A transaction that goes round a loop for as long as its ample gas lasts."""
    script = op("ADDI", 16, 16, 1) + op("NOOP") + op("JMPB", ZERO, 1)
    return options(tmp_path, tx=script_tx(script, gas=90_000_000))[1]


@pytest.mark.parametrize("step", ["stepi", "nexti", "next", "reverse-stepi", "reverse-nexti"])
def test_no_interrupt_is_lost_in_a_count(endless, step):
    with debugging("run", endless) as debugger:
        debugger("break *4 if $r16 == 1000000", "continue", "delete")
        for _ in range(8):
            debugger.send(f"{step} {STEPS}")
            debugger.read_line()
            debugger.process.send_signal(signal.SIGINT)
            assert len(debugger.receive().splitlines()) < STEPS


def test_an_interrupt_ends_a_file_of_commands(endless, tmp_path):
    with debugging("run", endless) as debugger:
        for line in "stepi", "x/1xg 0":
            (tmp_path / "script").write_text(f"stepi\n{line}\n" * STEPS)
            debugger.send(f"source {tmp_path}/script")
            debugger.read_line()
            debugger.process.send_signal(signal.SIGINT)
            assert debugger.receive().endswith(": interrupted\n")
        assert "Paused" not in debugger("stepi")


def judge_each_turn(editor, endless):
    editor.launch(endless, stopOnEntry=True)
    editor.move("configurationDone")
    editor.type(f"break *4 if {NEVER}")
    editor.request("continue", threadId=1)
    editor.request("threads")


def test_an_editor_is_answered_while_the_host_judges_a_condition(endless):
    with Editor() as editor:
        judge_each_turn(editor, endless)
        for _ in range(8):
            assert editor.move("pause")["reason"] == "pause"
            editor.request("continue", threadId=1)


def test_the_daemon_stops_while_it_judges_a_condition(endless, private_home):
    with running_daemon() as daemon, Editor() as editor:
        judge_each_turn(editor, endless)
        fueldbg("daemon", "stop")
        assert daemon.wait(TIMEOUT) == 0
        editor.finish()
    assert not simulators(private_home)


def test_no_simulator_outlives_a_kill_at_the_start(debug_object, private_home):
    """The moments are swept. Any of them is fair, so load can only make the test less sharp."""
    command = [FUELDBG, "test", debug_object("orders", "tests")]
    for turn in range(60):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            time.sleep(turn / 2000)
            process.send_signal(signal.SIGKILL if turn % 2 else signal.SIGTERM)
    wait_until(lambda: not simulators(private_home))


@pytest.mark.parametrize("closed", ["<&-", "2>&-", "<&- 2>&-"])
def test_a_closed_stream_is_an_empty_one(debug_object, closed):
    def without_streams(*command):
        return run("sh", "-c", f'"$@" {closed}', "sh", *command).stdout

    program = debug_object("orders")
    assert "returned 17366" in without_streams(FUELDBG, "run", program, "-ex", "next")
    assert without_streams(FUELDBG, "dap") == ""
    script = RECORDED / "orders/debug/program.bin"
    assert "receipts" in without_streams(FUEL_SIM, "run", "--script", script)


def test_a_closed_output_is_an_error(debug_object):
    done = run("sh", "-c", '"$0" run "$1" >&-', FUELDBG, debug_object("orders"), status=1)
    assert "cannot write the output" in done.stderr
