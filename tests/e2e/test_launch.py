"""Getting tests, scripts, predicates and transaction files running."""

import json
import os
import re
import select
import subprocess
from pathlib import Path

import pytest
from fuel_asm import HP, ZERO, op
from harness import FUEL_SIM, FUELDBG, TIMEOUT, fueldbg, run
from projects import take_forc_runs
from vm_cases import cases

FORC_TESTS = cases("programs")


def verdicts(*arguments, **options):
    output = fueldbg("test", *arguments, status=None, **options).stdout
    found = re.findall(r"^test (?:\S+::)?(\w+) \.\.\. (\w+) \((\d+) gas", output, re.M)
    return [(name, verdict == "ok", int(gas)) for name, verdict, gas in found]


@pytest.mark.parametrize("package", ["orders", "gate", "awkward", "vault", "router"])
def test_order_verdicts_and_gas_are_those_of_forc_test(sway, package):
    expected = [
        (
            name.split("/")[2],
            case["passed"],
            case["expect"]["receipts"][-1]["ScriptResult"]["gas_used"],
        )
        for name, case in FORC_TESTS.items()
        if name.startswith(f"{package}/debug/")
    ]
    assert expected and verdicts(sway / package) == expected
    take_forc_runs(sway)
    assert verdicts(sway / package) == expected and take_forc_runs(sway) == []


def test_selecting_tests(sway):
    def names(*arguments):
        return [name for name, _, _ in verdicts(sway / "gate", *arguments)]

    assert names("--filter", "shut") == [
        "stays_shut_for_a_wrong_pin",
        "stays_shut_over_the_allowance",
    ]
    assert names("--name", "gate::opens_for_a_valid_claim") == ["opens_for_a_valid_claim"]
    error = fueldbg("test", sway / "gate", "--name", "opens_for_a_valid_clam", status=1).stderr
    assert "did you mean opens_for_a_valid_claim?" in error


def test_a_salt_moves_a_dependency(sway):
    """The recorded router calls the vault at the id for no salt."""
    manifest = sway / "router/router/Forc.toml"
    manifest.write_text(
        manifest.read_text().replace('"../vault"', f'"../vault", salt = "0x{"01" * 32}"')
    )
    done = fueldbg("test", sway / "router/router", "--name", "spreads_a_deposit", status=101)
    assert "ContractNot" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["4242", "Claim { tier: 2, amount: 500 }"], 0, "returned true"),
        ([".", "0x1092", "{ amount: 1_000, tier: 2u8, }"], 0, "returned true"),
        (["4242", "Claim { tier: 1, amount: 500 }"], 1, "returned false"),
        (["4242"], 1, "main(pin: u64, claim: Claim) -> bool takes 2 arguments, not 1"),
        (
            ["4242", "Claim { tier: 256 }"],
            1,
            "does not fit in u8\n  Claim { tier: 256 }\n" + " " * 16 + "^",
        ),
    ],
)
def test_arguments_of_a_predicate(sway, arguments, status, text):
    done = fueldbg("run", *arguments, cwd=sway / "gate", status=status)
    assert text in done.stdout + done.stderr


def test_objects_run_with_no_forc(debug_object):
    assert "returned 17366" in fueldbg("run", debug_object("orders")).stdout
    assert len(verdicts(debug_object("gate", "tests"))) == 3
    assert "holds no tests" in fueldbg("test", debug_object("gate"), status=1).stderr
    assert "is a contract" in fueldbg("run", debug_object("vault"), status=1).stderr


def test_the_tests_of_a_contract_run_on_a_given_state(debug_object, tmp_path):
    state = tmp_path / "state.json"
    state.write_text(json.dumps(FORC_TESTS["vault/debug/deposits_then_withdraws"]["state"]))
    assert verdicts(debug_object("vault", "tests"), "--state", state)[0][1]


def test_a_transaction_file(debug_object, tmp_path):
    case = FORC_TESTS[next(name for name in FORC_TESTS if name.startswith("orders/debug/"))]
    (tmp_path / "tx.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(case["tx"]).encode())
    done = fueldbg("run", "tx.json", "-e", debug_object("orders", "tests"), cwd=tmp_path)
    assert "returned 17366" in done.stdout

    (tmp_path / "tx.json").write_text("{}")
    assert "or a transaction" in fueldbg("run", "tx.json", cwd=tmp_path, status=1).stderr


def test_the_simulator_dies_with_a_killed_debugger(debug_object):
    command = [FUELDBG, "run", debug_object("orders"), "-ex", "backtrace"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as debugger:
        debugger.stdout.readline()
        children = Path(f"/proc/{debugger.pid}/task/{debugger.pid}/children").read_text().split()
        simulator = children[0]  # the DWARF reader may follow it
        ended = os.pidfd_open(int(simulator))
        debugger.kill()
    assert select.select([ended], [], [], TIMEOUT)[0]
    os.close(ended)


def test_a_read_of_storage_that_was_never_written_says_so(debug_object, tmp_path):
    state = FORC_TESTS["vault/debug/deposits_then_withdraws"]["state"]
    emptied = state | {"contracts": [contract | {"states": []} for contract in state["contracts"]]}
    (tmp_path / "state.json").write_text(json.dumps(emptied))
    options = ["--state", tmp_path / "state.json", "-e", debug_object("vault")]
    output = fueldbg("test", debug_object("vault", "tests"), *options, status=101).stdout
    assert "Failure: unwrap failed in a read of storage that was never written" in output


def test_the_coin_of_a_test_is_signed_by_its_owner(tmp_path):
    witness, owner = 0x401, 0x203
    code = op("MOVI", 16, 64) + op("ALOC", 16) + op("GTF", 17, ZERO, witness)
    code += op("ECK1", HP, 17, ZERO) + op("S256", HP, HP, 16) + op("GTF", 17, ZERO, owner)
    code += op("MOVI", 16, 32) + op("MEQ", 18, HP, 17, 16) + op("RET", 18)
    (tmp_path / "script.bin").write_bytes(code)
    outcome = json.loads(run(FUEL_SIM, "run", "--script", tmp_path / "script.bin").stdout)
    assert outcome["receipts"][0]["Return"]["val"] == 1
