"""What was seen to fail has failed, and what did not finish is not OK, however the user leaves."""

import os
import re
import subprocess

import pytest
from debugger import batch
from fuel_asm import op, options
from harness import FUELDBG, TIMEOUT, commands, convert_arguments, fueldbg
from vm_cases import older_chain

FAILING, PASSING = "fails_at_second_assert", "shipping_is_capped"
# The assertion holds with the tax that it expects, and so does the one after it.
MENDING = ["break main.sw:57", "reverse-continue", "set invoice.tax = 1146", "delete"]
WAYS_OUT = [
    ["quit"],
    ["reverse-next", "quit"],
    ["reverse-continue", "quit"],
    ["restart", "quit"],
    ["continue", "restart", "quit"],
    ["reverse-next", "detach"],
    ["reverse-next"],
]


def verdicts(output):
    return [line for line in output.splitlines() if line.startswith("test ")]


@pytest.mark.parametrize("way", WAYS_OUT, ids=", ".join)
def test_a_failure_is_not_forgotten(debug_object, way):
    tests = debug_object("orders", "tests")
    output = batch("test", tests, "--name", FAILING, run=["continue", *way], status=101)
    verdict, summary = verdicts(output)
    assert verdict in (f"test {FAILING} ... FAILED", f"test {FAILING} ... FAILED (4213 gas)")
    assert summary.startswith("test result: FAILED. 0 passed; 1 failed")


def test_failures_are_not_forgotten_among_other_tests(debug_object):
    output = batch("test", debug_object("orders", "tests"), run=["rn", "quit"], status=101)
    assert verdicts(output)[-1] == "test result: FAILED. 3 passed; 2 failed"


@pytest.mark.parametrize("way", [[], ["continue"], ["detach"]], ids=str)
def test_mending_a_value_does_not_pass_the_test(debug_object, way):
    tests = debug_object("orders", "tests")
    output = batch("test", tests, "--name", FAILING, run=["continue", *MENDING, *way], status=101)
    assert "FAILED: it passed only after a value was changed" in output


def test_a_test_that_was_left_is_not_ok(debug_object):
    named = ["test", debug_object("orders", "tests"), "--name", PASSING]
    verdict, summary = verdicts(batch(*named, run=["next", "quit"], status=1))
    assert verdict.endswith("not run to its end")
    assert summary.startswith("test result: UNFINISHED. 0 passed; 0 failed; 1 unfinished")
    assert "ok (338 gas)" in batch(*named, run=["continue", "reverse-next", "quit"])


def test_an_expected_revert_passes_once_it_was_seen(debug_object):
    named = ["test", debug_object("orders", "tests"), "--name", "rejects_an_empty_order"]
    assert "result: OK. 1 passed" in batch(*named, run=["continue", "reverse-next", "quit"])


@pytest.mark.parametrize("way", WAYS_OUT, ids=", ".join)
def test_a_program_that_was_seen_to_fail_gives_status_1(debug_object, way):
    refused = ["run", debug_object("gate"), 1234, "Claim { tier: 2, amount: 500 }"]
    done = fueldbg(*refused, *commands("continue", *way), status=1)
    assert "error" not in done.stderr


def test_an_end_is_not_described_by_an_earlier_failure(debug_object):
    lines = ["break pricing.sw:88", "continue", "delete", "set $cgas = 1", "continue"]
    lines += ["catch failure off", "reverse-stepi", "set $pc = 1 << 40", "continue"]
    output = batch("run", debug_object("orders"), run=lines, status=1)
    assert "Failure: VM panic OutOfGas" in output
    assert "The program failed: VM panic Memory" in output


@pytest.mark.parametrize("leave", ["terminate", "quit", "detach"])
@pytest.mark.parametrize(("test", "code"), [(FAILING, 101), (PASSING, 1)])
def test_an_editor_is_told_the_verdict_when_it_leaves(editor, debug_object, leave, test, code):
    editor.launch(debug_object("orders", "tests"), test=test, stopOnEntry=test == PASSING)
    editor.move("configurationDone")
    editor.move("stepBack")
    if leave == "terminate":
        editor.request(leave)
    else:
        editor.type(leave)
    editor.wait("terminated")
    assert editor.events("exited") == [{"exitCode": code}]
    assert f"test result: {'FAILED' if test == FAILING else 'UNFINISHED'}." in editor.output()


def test_an_editor_that_mends_a_value_gets_a_failure(editor, debug_object):
    editor.launch(debug_object("orders", "tests"), test=FAILING)
    editor.move("configurationDone")
    for line in MENDING:
        editor.type(line)
        if line == "reverse-continue":
            editor.wait("stopped")
    assert editor.move("continue") is None
    assert editor.events("exited") == [{"exitCode": 101}]


@pytest.mark.parametrize("command", ["test", "run"])
def test_commands_can_be_piped_or_redirected(debug_object, tmp_path, command):
    program = [debug_object("orders")]
    if command == "test":
        program = [debug_object("orders", "tests"), "--name", "prices_the_sample_order"]
    script = b"break scale\ncontinue\n"
    (tmp_path / "script").write_bytes(script)
    reading, writing = os.pipe()
    os.write(writing, script)
    os.close(writing)
    with open(reading) as pipe, open(tmp_path / "script") as file:
        for stream in pipe, file:
            assert (
                "Breakpoint 1, scale"
                not in fueldbg(command, *program, "--batch", stdin=stream).stdout
            )
            assert "Breakpoint 1, scale" in fueldbg(command, *program, stdin=stream).stdout


def test_a_pipe_that_stays_silent_holds_nothing_up(debug_object):
    command = [FUELDBG, "test", debug_object("orders", "tests"), "--name", PASSING]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, **pipes) as process:
        assert process.wait(TIMEOUT) == 0
        assert "standard input is silent" in process.stderr.read()


def verdicts_under(chain, tests, folder, *more, status=101):
    return verdicts(
        fueldbg("test", tests, *options(folder, chain=chain), *more, status=status).stdout
    )


@pytest.mark.parametrize("table", [4, 5, 6])
def test_storage_works_under_the_older_gas_tables(sway, tmp_path, table):
    tests = sway / "vault"
    usual = verdicts(fueldbg("test", tests, status=None).stdout)
    older = verdicts_under(older_chain(table), tests, tmp_path, status=None)
    assert older != usual and any(" ok (" in line for line in usual)
    assert [line.split(" (")[0] for line in older] == [line.split(" (")[0] for line in usual]


@pytest.mark.parametrize("opcode", ["ECOP", "SPLD"])
@pytest.mark.parametrize("way", [[], ["continue"], ["continue", "quit"]], ids=str)
def test_a_missing_price_or_instruction_is_not_the_revert_that_a_test_expects(
    tmp_path, opcode, way
):
    """The last test of mishaps should revert, and returns. Here it meets that opcode instead."""
    arguments = convert_arguments("mishaps", "tests")
    name = ["--name", "does_not_revert"]
    code = arguments[1].read_bytes()
    words = [code[at : at + 4] for at in range(0, len(code), 4)]
    arguments[1] = tmp_path / "program.bin"
    arguments[1].write_bytes(b"".join(op(opcode) if w == op("RET") else w for w in words))
    operands = {"ECOP": "$zero $zero $zero $zero", "SPLD": "$zero $zero"}[opcode]
    listing = re.sub(
        r"(?m)^ret +\$zero\b", f"{opcode.lower()} {operands}", arguments[-1].read_text()
    )
    arguments[-1] = tmp_path / "listing.txt"
    arguments[-1].write_text(listing)
    fueldbg("convert", *arguments, "-o", tmp_path / "tests.debug")
    more = [*name, *(commands(*way) if way else [])]
    verdict, _ = verdicts_under(older_chain(4), tmp_path / "tests.debug", tmp_path, *more)
    assert "FAILED" in verdict and verdict.endswith("or the price of one")
