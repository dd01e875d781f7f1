"""fueldbg attach, on a fuel-sim that someone else started."""

import signal
import socket
import subprocess

from debugger import batch, debugging, frames, script_target
from harness import FUELDBG, TIMEOUT, commands, fueldbg
from vm_cases import cases
from wire import listening

SCALE_STACK = [
    "scale money.sw:13",
    "share money.sw:19",
    "saving pricing.sw:47",
    "net_price pricing.sw:57",
    "price_order pricing.sw:91",
    "main main.sw:31",
]
TO_SCALE = ["break money.sw:13", "continue", "backtrace", "detach"]


def endless_target(folder):
    """A script that logs, and then jumps on the spot until its ample gas is spent."""
    # movi $r16 1; log $r16 $zero $zero $zero; noop; jmpb $zero 0
    (folder / "endless.bin").write_bytes(bytes.fromhex("72400001 33400000 47000000 75000000"))
    return listening(None, "--script", folder / "endless.bin")


def test_stops_in_inlined_code_and_runs_on_after_detach(debug_object):
    with script_target("orders") as target:
        output = batch("attach", target.address, "-e", debug_object("orders"), run=TO_SCALE)
        assert frames(output) == SCALE_STACK
        assert bytes(target.outcome()["receipts"][-2]["ReturnData"]["data"]) == (17366).to_bytes(
            8, "big"
        )


def test_finds_the_object_of_an_earlier_build(sway):
    fueldbg("build", sway / "orders")
    with script_target("orders") as target:
        assert frames(batch("attach", target.address, run=TO_SCALE)) == SCALE_STACK


def test_a_breakpoint_waits_for_a_contract_in_the_store(sway):
    fueldbg("build", sway / "vault")
    with listening(cases("programs")["vault/debug/deposits_then_withdraws"]) as target:
        output = batch("attach", target.address, run=["break credit", "continue", "backtrace 2"])
    assert "Breakpoint 1 pending: it is in vault, which has not run yet" in output
    assert frames(output) == ["credit main.sw:92", "deposit main.sw:110"]


def test_so_does_one_on_a_line_but_not_a_mistake(sway):
    fueldbg("build", sway / "vault")
    with (
        listening(cases("programs")["vault/debug/deposits_then_withdraws"]) as target,
        debugging("attach", target.address) as debugger,
    ):
        assert "pending: it is in vault" in debugger("break main.sw:92")
        for mistake in ("main.sw:9999", "mian.sw:92", "creidt"):
            assert debugger(f"break {mistake}").startswith("error: ")


def test_attaches_to_a_release_build(debug_object):
    with script_target("orders", "release") as target:
        run = ["break shipping_cost", "continue", "backtrace"]
        output = batch("attach", target.address, "-e", debug_object("orders", "release"), run=run)
    assert [frame.split()[0] for frame in frames(output)] == [
        "shipping_cost",
        "price_order",
        "main",
    ]
    assert "The program returned 17366" in output


def test_code_of_another_build_gets_no_source(debug_object):
    with (
        script_target("orders", "release") as target,
        debugging("attach", target.address, "-e", debug_object("orders")) as debugger,
    ):
        assert "no debug object matches the code of script" in debugger.greeting
        assert "=> 0x0004  jmpf" in debugger("next")
        assert debugger("backtrace") == "#0 ?? () at script+0x4\n"
        assert "=> 0x0004" in debugger("disassemble")
        assert "Breakpoint 1, ?? () at script+0x24" in debugger("break *0x24", "continue")


def test_a_refused_connection_is_one_message():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = fueldbg("attach", f"127.0.0.1:{unused.getsockname()[1]}", "--batch", status=1)
    assert len(done.stderr.splitlines()) == 1 and not done.stdout


def test_a_wrong_token_is_one_message(monkeypatch):
    with script_target("orders") as target:
        monkeypatch.setenv("FUELDBG_TOKEN", "wrong")
        done = fueldbg("attach", target.address, "--batch", status=1)
    assert "token" in done.stderr and len(done.stderr.splitlines()) == 1


def test_a_missing_object_leaves_the_program_waiting(tmp_path, debug_object):
    with script_target("orders") as target:
        done = fueldbg("attach", target.address, "-e", tmp_path / "absent", status=1)
        assert "absent" in done.stderr
        output = batch("attach", target.address, "-e", debug_object("orders"), run=TO_SCALE)
        assert frames(output) == SCALE_STACK


def test_a_lost_connection_ends_the_session(debug_object):
    with (
        script_target("orders") as target,
        debugging("attach", target.address, "-e", debug_object("orders")) as debugger,
    ):
        debugger("next")
        target.process.kill()
        target.process.wait()
        debugger.send("next")
        assert "connection" in debugger.read_line()
        assert debugger.process.wait(TIMEOUT) == 1


def test_interrupt_pauses_the_program(tmp_path):
    with endless_target(tmp_path) as target, debugging("attach", target.address) as debugger:
        # A stop for each turn of the loop keeps the run far from its end.
        debugger('logpoint *0x8, "again"')
        debugger.send("continue")
        assert debugger.read_line() == "log: (1, 0, 0, 0)\n"
        debugger.process.send_signal(signal.SIGINT)
        assert "Paused in ?? () at script+0x" in debugger.receive()
        assert debugger.value("$r16") == "1"


def test_interrupt_ends_a_batch(tmp_path):
    with endless_target(tmp_path) as target:
        command = [FUELDBG, "attach", target.address, *commands('logpoint *0x8, "again"')]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as process:
            next(line for line in process.stdout if line == "again\n")
            process.send_signal(signal.SIGINT)
            _, messages = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 1 and "interrupted" in messages
