"""`fueldbg replay`, on recorded replies of a real node."""

import json
import lzma
import os
import re
from pathlib import Path

import pytest
from debugger import frames
from harness import FUELDBG, RECORDED, ROOT, commands, fueldbg, run
from mock_node import changing, mock_node, recorded_reply, recording
from replay_cases import CALL_TREES, check_call_tree, object_options, operand
from replay_fixtures import IDS, replay

VAULT = "0x18eaf88a4f908f1b86c50b0f57252fc90d455d9676e2a8fff799db12fb61166d"


@pytest.mark.parametrize("name", CALL_TREES)
def test_call_tree(name, node, debug_object, tmp_path):
    source = operand(IDS, name, tmp_path)
    check_call_tree(name, source, "--node", node.url, *object_options(debug_object))
    assert all(query.startswith("query {") for _, _, query in node.requests)


def test_explains_a_failure_with_sources_from_the_store(node, sway):
    fueldbg("build", sway / "router")
    done = replay("reverted", node, "--batch", status=1)
    assert "Fetching block 2" in done.stderr
    assert "#0 subtract_funds" in done.stdout and "#4 transfer" in done.stdout


def test_takes_sources_from_a_project(node, sway):
    assert (
        "vault::deposit(account: 1" in replay("first", node, "--calls", "-e", sway / "vault").stdout
    )


def test_takes_the_node_from_the_environment(node):
    environment = os.environ | {"FUEL_NODE_URL": node.url}
    assert "needs --node" in fueldbg("replay", IDS["first"], status=2).stderr
    assert "receipts match" in fueldbg("replay", IDS["first"], "--calls", env=environment).stdout


def test_code_with_no_object_shows_methods_and_bytes(node):
    output = replay("first", node, "--calls").stdout
    assert f"call deposit(...) on {VAULT}" in output
    assert "returned 0x00000000000001f4" in output
    assert f"<unset> -> 0x00000000000001f4{'00' * 24}" in output


def test_a_contract_with_only_an_abi_also_when_saved(node, tmp_path):
    abi, saved = f"{VAULT}:{RECORDED}/vault/debug/abi.json", tmp_path / "saved"
    output = replay("first", node, "--abi", abi, "--save", saved).stdout
    assert "call deposit(account: 1, amount: 500)" in output
    assert "log Deposited { account: 1, amount: 500, balance: 500 }\n    returned 500" in output
    assert fueldbg("replay", saved, "--calls").stdout == output


def test_a_given_abi_comes_before_that_of_the_object(node, debug_object, tmp_path):
    renamed = tmp_path / "abi.json"
    renamed.write_text((RECORDED / "vault/debug/abi.json").read_text().replace("Deposited", "Paid"))
    options = ["-e", debug_object("vault"), "--abi", f"{VAULT}:{renamed}", "--batch"]
    tree, session = replay("first", node, *options).stdout.split("\n\n")[1:3]
    assert "log Paid { account: 1" in tree and "Paid { account: 1" in session


def test_a_damaged_object_in_the_store_is_named(node, sway):
    fueldbg("build", sway / "vault")
    [stored] = Path(os.environ["XDG_CACHE_HOME"], "fueldbg/objects").iterdir()
    stored.write_text("damaged")
    done = replay("first", node, "--calls")
    assert str(stored) in done.stderr and "call deposit(...)" in done.stdout


def test_a_saved_replay_needs_no_node_and_no_sources(node, debug_object, tmp_path):
    saved = tmp_path / "a bug.replay"
    done = replay("reverted", node, *object_options(debug_object), "--save", saved)
    assert "with the sources of router, vault\n" in done.stderr
    assert len(json.loads(saved.read_text())["objects"]) == 2

    node.requests.clear()
    script = commands("break debit", "continue", "list")
    elsewhere = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "empty")}
    opened = fueldbg("replay", saved, *script, env=elsewhere, status=1)
    assert opened.stdout.startswith(done.stdout)
    assert "subtract_funds(stored_balance(account), amount)" in opened.stdout
    assert node.requests == []


def test_a_replay_that_the_first_release_saved_still_opens(tmp_path):
    """Users keep their replays, so this file is never made again."""
    saved = tmp_path / "saved"
    saved.write_bytes(
        lzma.decompress((ROOT / "tests/e2e/objects/version-1.replay.xz").read_bytes())
    )
    shown = fueldbg("replay", saved, "--batch", status=1).stdout
    assert "All 5 receipts match the node's." in shown and "storage.volume: 0 -> 900" in shown
    assert "#0 subtract_funds (available=500, needed=922) at vault/src/main.sw:69:5" in shown


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "format version 3, which needs a newer fueldbg"),
        ({"vm": "0.99"}, "fuel-vm 0.99, whose rules this fueldbg lacks"),
        ({"failed": [1, 1]}, "`failed`"),
        ({"state": {"contracts": []}}, "`absent` is missing"),
        ({"transaction": "AAAA"}, "the replay's transaction"),
        ({"state": None}, "state"),
        ({"objects": ["AAAA"]}, "an object of the replay"),
        ({"receipts": [{}]}, "a receipt of an unknown type"),
    ],
)
def test_a_damaged_saved_replay(node, tmp_path, change, message):
    saved = tmp_path / "saved"
    replay("first", node, "--save", saved)
    saved.write_text(json.dumps(json.loads(saved.read_text()) | change))
    error = fueldbg("replay", saved, status=1).stderr
    assert str(saved) in error and message in error


def test_a_block_with_more_transactions_than_a_process_has_files(node, tmp_path):
    saved = tmp_path / "saved"
    replay("transfer", node, "--save", saved)
    content = json.loads(saved.read_text())
    content["earlier"] += content["earlier"][-1:] * 300  # it reverts, and so changes nothing
    del content["failed"]
    saved.write_text(json.dumps(content))
    done = run("sh", "-c", 'ulimit -n 64; exec "$@"', "sh", FUELDBG, "replay", saved, "--calls")
    assert "after 302 others\nAll 11 receipts match" in done.stdout


def test_an_older_node_and_gas_table(debug_object, tmp_path):
    saved, ids = tmp_path / "saved", recording("0.47")["transactions"]
    with mock_node(lambda query, _: recorded_reply(query, "0.47")) as server:
        for name in ("unsent", "transfer"):
            arguments = [operand(ids, name, tmp_path), "--node", server.url, "--save", saved]
            check_call_tree(name, *arguments, *object_options(debug_object), with_gas=False)
    content = json.loads(saved.read_text())
    assert content["vm"] == "0.65" and list(content["chain"]["V1"]["gas_costs"]) == ["V4"]
    assert "receipts match the node's.\nIt runs under the rules of fuel-vm 0.65." in (
        fueldbg("replay", saved, "--calls").stdout
    )


@pytest.mark.parametrize(
    ("executor", "rules"),
    [(29, "0.62"), (32, "0.65"), (16, "0.65")],  # 0.58 has no JAL, and so gives other receipts
)
def test_on_a_chain_that_has_upgraded_a_block_names_its_rules(executor, rules):
    def answer(query, _):
        reply = recorded_reply(query, "0.47")
        for block, version in (("genesis", 11), ("block", executor)):
            if block in reply.get("data", {}):
                reply["data"][block]["header"]["stateTransitionBytecodeVersion"] = str(version)
        return reply

    with mock_node(answer) as server:
        transfer = recording("0.47")["transactions"]["transfer"]
        output = fueldbg("replay", transfer, "--node", server.url, "--calls").stdout
    assert f"receipts match the node's.\nIt runs under the rules of fuel-vm {rules}." in output


def test_forced_transactions_pay_no_gas(tmp_path):
    def force_the_first(data):
        first = data["block"]["transactions"][0]
        first["status"]["totalFee"] = "5000000"  # its tip alone
        # Its max fee, which would no longer cover its gas at the block's price.
        assert first["rawPayload"].count(f"{10**9:016x}") == 1
        first["rawPayload"] = first["rawPayload"].replace(f"{10**9:016x}", f"{5_000_000:016x}")

    with mock_node(changing("block", force_the_first)) as server:
        for name in ("first", "transfer"):
            assert "receipts match" in replay(name, server, "--save", tmp_path / name).stdout
    assert "receipts match" in fueldbg("replay", tmp_path / "transfer", "--calls").stdout


def test_an_earlier_transaction_that_ends_otherwise_here_is_a_difference():
    def succeed(data):
        data["block"]["transactions"][1]["status"]["__typename"] = "SuccessStatus"

    with mock_node(changing("block", succeed)) as server:
        done = replay("transfer", server, "--calls", status=1)
    assert "that succeeded on the node, 1 failed here" in done.stderr


def test_reports_a_difference_from_the_node():
    def cheaper(data):
        data["block"]["transactions"][2]["status"]["receipts"][-1]["gasUsed"] = "5"

    with mock_node(changing("block", cheaper)) as server:
        done = replay("transfer", server, "--batch", status=1)
    assert "receipt 10 (ScriptResult) has gas 28237 here and 5 on the node" in done.stderr
    assert "The receipts differ" in done.stdout


@pytest.mark.parametrize("name", ["proxy", "chunked"])
def test_loaded_code_has_source_values_and_history(name, node, debug_object):
    script = ["break withdraw", "continue", "next", "step", "finish", "next", "step", "backtrace"]
    script += ["print storage.operations", "continue", "reverse-continue", "print account"]
    output = replay(name, node, "-e", debug_object("vault"), *commands(*script), status=1).stdout
    assert frames(output)[:2] == ["debit main.sw:101", "withdraw main.sw:125"]
    assert re.search(r"^Value returned = \d+$", output, re.M)
    assert "Failure: require failed: VaultError::InsufficientFunds" in output
    assert re.search(r"^storage.operations = [12]$", output, re.M) and "\naccount = 3\n" in output


def test_a_false_predicate_stops_and_then_the_script_can_be_debugged(node, debug_object, tmp_path):
    source = operand(IDS, "unsent_false_predicate", tmp_path)
    script = commands(
        "break balance_of", "continue", "print claim.amount", "continue", "print account"
    )
    arguments = [source, "--node", node.url, *object_options(debug_object), *script]
    done = fueldbg("replay", *arguments, status=1)
    assert frames(done.stdout)[0] == "main main.sw:42"
    assert "\nclaim.amount = 1001\n" in done.stdout and "\naccount = 7\n" in done.stdout
    assert "The program returned 1" in done.stdout and "differ" not in done.stdout + done.stderr


def test_an_unfunded_transaction_is_told_whose_coins_it_gets(node, tmp_path):
    arguments = [operand(IDS, "unsent_payment", tmp_path), "--calls"]
    assert "it names no sender" in fueldbg("replay", *arguments, "--node", node.url).stderr
    done = fueldbg("replay", *arguments, "--from", "0x" + "5e" * 32)
    assert f"coins of 0x{'5e' * 32}\n" in done.stderr and "transferred 5 coins" in done.stdout
    assert "not an address" in fueldbg("replay", *arguments, "--from", "me", status=2).stderr
