"""fuel-sim follows each release of fuel-vm, and knows which one is meant."""

import json

import fuel_asm as asm
import pytest
from fuel_asm import FP, GGAS, ONE, SSP, ZERO, op
from harness import FUEL_SIM, ROOT, TOOLS, fueldbg, run
from vm_cases import case_options, cases, older_chain

CONTRACT = "ab" * 32


@pytest.fixture
def simulate(tmp_path):
    def done(*more, status=0, **files):
        return run(FUEL_SIM, "run", *asm.options(tmp_path, **files), *more, status=status)

    return done


def receipt(done, kind):
    return next(one[kind] for one in json.loads(done.stdout)["receipts"] if kind in one)


def call_of(code, slots=()):
    tx = asm.script_tx(asm.CALL, bytes.fromhex(CONTRACT) + bytes(16), [CONTRACT])
    return {"tx": tx, "state": asm.state([asm.contract(CONTRACT, code + op("RET", ONE), slots)])}


@pytest.mark.parametrize(
    ("release", "count"),
    [("0.58", 211), ("0.59", 210), ("0.60", 211), ("0.62", 218), ("0.65", 218)],
)
def test_recorded_cases(release, count):
    path = ROOT / f"tests/vm/releases/{release}.jsonl.xz"
    done = run(TOOLS / "vm-check", path, "--", FUEL_SIM, "run", "--vm", release, timeout=600)
    assert done.stdout.endswith(f"{count} passed, 0 failed\n")


@pytest.mark.parametrize(("release", "table"), [("0.58", "V4"), ("0.60", "V5"), ("0.65", "V6")])
def test_the_rules_follow_from_the_gas_table(release, table, tmp_path):
    telling = ("opcode/jal/", "selector/gm-", "balance/zero/1")
    chosen = [
        case for name, case in cases(f"releases/{release}").items() if name.startswith(telling)
    ]
    assert len(chosen) > 15
    for case in chosen:
        assert table in case["chain"]["consensus_parameters"]["V2"]["gas_costs"]
        done = run(FUEL_SIM, "run", *case_options(case, tmp_path))
        assert json.loads(done.stdout) == case["expect"], case["name"]


def test_an_instruction_that_is_newer_than_the_gas_table_gets_advice(simulate):
    files = {"tx": asm.script_tx(op("LQW", 16) + op("RET", ONE)), "chain": older_chain(4)}
    guessed = simulate(**files)
    assert receipt(guessed, "Panic")["reason"]["reason"] == "InvalidInstruction"
    assert "LQW came with fuel-vm 0.62" in guessed.stderr and "--vm" in guessed.stderr
    assert receipt(simulate("--vm", "0.65", **files), "Return")["val"] == 1


def test_a_release_alone_has_the_prices_of_its_forc_test(simulate):
    code = op("MOVE", 18, GGAS) + op("SRW", 16, 17, FP) + op("SUB", 18, 18, GGAS) + op("LOG", 18)
    paid = [receipt(simulate("--vm", vm, **call_of(code)), "Log")["ra"] for vm in ("0.58", "0.65")]
    assert paid == [12 + 1, 294 + 2]


def test_only_the_store_of_forc_test_has_its_faults(simulate):
    clearing = op("SCWQ", FP, 16, ONE) + op("LOG", 16)
    files = call_of(clearing, [(CONTRACT, "01" * 32), ("cd" * 32, "02" * 32)])
    assert receipt(simulate("--vm", "0.65", **files), "Log")["ra"] == 0
    assert receipt(simulate("--vm", "0.65", block={"history": []}, **files), "Log")["ra"] == 1
    assert receipt(simulate("--vm", "0.66", **files), "Log")["ra"] == 1


@pytest.mark.parametrize(
    ("slots", "logged"),
    [([], "1, 0"), ([("cd" * 32, "02" * 32)], "0, 0"), ([(CONTRACT, "02" * 32)], "0, 1")],
)
def test_those_faults_take_in_contracts_that_the_run_does_not_touch(slots, logged, tmp_path):
    code = op("SCWQ", FP, 16, ONE) + op("SRW", 17, 18, FP) + op("LOG", 16, 18)
    files = call_of(code, [(CONTRACT, "01" * 32)])
    files["state"]["contracts"].append(asm.contract("01" * 32, op("RET", ONE), slots))
    options = asm.options(tmp_path, **files, chain=older_chain(6))[1:]
    assert f"log: ({logged}, 0, 0)" in fueldbg("run", *options).stdout


@pytest.mark.parametrize(("release", "rest"), [("0.58.0", 7), ("0.58.1", 7), ("0.58.2", 0)])
def test_a_patch_can_have_rules_of_its_own(simulate, release, rest):
    script = op("GTF", 16, ZERO, asm.GTF_SCRIPT_DATA) + op("MOVE", 17, SSP)
    script += op("LDC", 16, ZERO, ONE, 2) + op("LB", 18, 17, 7) + op("RET", 18)
    done = simulate("--vm", release, tx=asm.script_tx(script, bytes([7] * 8)))
    assert receipt(done, "Return")["val"] == rest


@pytest.mark.parametrize("name", ["0.57", "0.67", "0.6", "0.580", "0.58.", "58", "0.", ""])
def test_an_unknown_release_is_refused(simulate, name):
    done = simulate("--vm", name, tx=asm.script_tx(b""), status=2)
    assert "not a release of fuel-vm from 0.58 to 0.66" in done.stderr


def test_what_a_release_cannot_read_is_refused(simulate):
    tx = asm.script_tx(b"")
    newer = simulate("--vm", "0.60", tx=tx, chain=older_chain(6), status=1)
    assert "0.60 reads gas tables up to V5, and the chain's is V6" in newer.stderr
    policies = [("Expiration", 1, "0.58", "0.59"), ("Owner", 0, "0.63", "0.64")]
    for policy, value, last_without, first_with in policies:
        tx["Script"]["policies"] = {"bits": f"MaxFee | {policy}", "values": [0, value]}
        refused = simulate("--vm", last_without, tx=tx, status=1)
        assert f"{policy} policy came with fuel-vm {first_with}" in refused.stderr
        assert receipt(simulate("--vm", first_with, tx=tx), "ScriptResult")["result"] == "Success"


def test_two_messages_could_once_share_a_nonce(simulate):
    def spending(*amounts):
        fields = dict.fromkeys(["predicate_gas_used", "predicate", "predicate_data", "data"])
        fields |= dict.fromkeys(["sender", "recipient", "nonce"], asm.ZEROS) | {"witness_index": 0}
        messages = [{"MessageCoinSigned": fields | {"amount": amount}} for amount in amounts]
        return asm.script_tx(b"", coins=messages)

    assert receipt(simulate("--vm", "0.59", tx=spending(1, 2)), "Return")["val"] == 1
    assert "repeats input 0" in simulate("--vm", "0.59", tx=spending(1, 1), status=1).stderr
    assert "repeats input 0" in simulate("--vm", "0.60", tx=spending(1, 2), status=1).stderr
