"""fuel-sim on a state that is only partly known, and under the switches by which nodes differ."""

import json
import socket
import threading

import fuel_asm as asm
import pytest
from fuel_asm import CALL, FP, ONE, ZERO, op
from harness import FUEL_SIM, run

CONTRACT = "c0" * 32
SLOT = {"kind": "slot", "id": CONTRACT, "key": CONTRACT}
# Adds 1 to the word under the key that is the contract's own id, and returns it.
COUNTER = op("SRW", 16, 17, FP) + op("ADDI", 16, 16, 1) + op("SWW", FP, 17, 16) + op("RET", 16)


def call(contracts=(CONTRACT,)):
    return asm.script_tx(CALL, bytes.fromhex(CONTRACT) + bytes(16), contracts)


def partial(*absent, code=COUNTER):
    return asm.state([asm.contract(CONTRACT, code)]) | {"absent": absent}


@pytest.fixture
def simulate(tmp_path):
    def outcome(*more, command="run", pass_fds=(), **files):
        words = asm.options(tmp_path, **files)
        return json.loads(run(FUEL_SIM, command, *words, *more, pass_fds=pass_fds).stdout)

    return outcome


def first(outcome, kind):
    return next(receipt[kind] for receipt in outcome["receipts"] if kind in receipt)


def test_a_slot_that_is_not_known_ends_the_run(simulate):
    outcome = simulate(tx=call(), state=partial())
    assert outcome["lacked"] == SLOT
    assert first(outcome, "Panic")["reason"]["reason"] == "StateNotRecorded"


def test_a_slot_that_is_known_to_be_unset(simulate):
    assert first(simulate(tx=call(), state=partial(SLOT)), "Return")["val"] == 1


def test_a_balance_that_is_not_known(simulate):
    state = partial(code=op("BAL", 16, FP, FP) + op("RET", 16))
    assert simulate(tx=call(), state=state)["lacked"] == SLOT | {"kind": "balance"}


@pytest.mark.parametrize(("value", "result"), [(f"{41:016x}" + "00" * 24, 42), (None, 1)])
def test_asks_once_for_what_it_lacks(simulate, value, result):
    ours, theirs = socket.socketpair()
    questions = []

    def answer():
        for line in ours.makefile():
            questions.append(json.loads(line))
            ours.sendall(json.dumps({"value": value}).encode() + b"\n")

    thread = threading.Thread(target=answer)
    thread.start()
    with ours:
        with theirs:
            fd = theirs.fileno()
            outcome = simulate("--ask", fd, pass_fds=[fd], tx=call(), state=partial())
        thread.join()
    assert first(outcome, "Return")["val"] == result and questions == [SLOT]


def test_apply_gives_the_state_that_transactions_leave(simulate):
    applied = simulate(command="apply", before=call(), state=partial(SLOT))
    assert applied["failures"] == 0
    assert first(simulate(tx=call(), state=applied["state"]), "Return")["val"] == 2
    assert simulate(command="apply", before=call([]), state=partial(SLOT))["failures"] == 1


def test_a_script_can_run_after_a_false_predicate(simulate):
    tx = asm.script_tx(op("RET", ONE), coins=[asm.coin(predicate=op("RET", ZERO), gas=100)])
    assert simulate(tx=tx)["receipts"] == []
    unchecked = simulate("--unchecked-predicates", tx=tx)
    assert not unchecked["predicates"][0]["ok"] and first(unchecked, "Return")["val"] == 1
    assert simulate("--no-predicates", tx=tx)["predicates"] == []


def test_a_forced_transaction_pays_no_gas(simulate):
    tx = asm.script_tx(op("GM", 16, 7) + op("RET", 16))
    assert first(simulate("--forced", 1, tx=tx, block={"gas_price": 9}), "Return")["val"] == 0


def test_a_contract_outside_the_inputs(simulate):
    assert first(simulate("--any-contract", tx=call([]), state=partial(SLOT)), "Return")["val"] == 1


def test_an_ecal_can_be_made_to_fail(simulate):
    tx = asm.script_tx(op("ECAL") + op("RET", ONE))
    address = first(simulate(tx=tx), "Return")["is"]
    panic = first(simulate("--ecal-error", address, tx=tx), "Panic")
    assert panic["reason"]["reason"] == "EcalError"


def test_names_the_asset_that_a_script_is_short_of(simulate):
    asset = "a5" * 32
    script = op("GTF", 16, ZERO, asm.GTF_SCRIPT_DATA) + op("TRO", 16, ZERO, ONE, 16)
    assert simulate(tx=asm.script_tx(script, bytes.fromhex(asset)), block={})["short_of"] == asset
