"""Replays against a real fuel-core."""

import encoding
import pytest
from chain import BASE_ASSET, VAULT, binary, claim, node_series, populated_node, slots, started_node
from encoding import ONE, op
from harness import commands, fueldbg
from replay_cases import CALL_TREES, check_call_tree, check_unread_state, object_options, operand

SCRIPT = op("ret", ONE)


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    with populated_node(tmp_path_factory.mktemp("node")) as running:
        yield running


@pytest.mark.parametrize("name", CALL_TREES)
def test_replays_to_the_nodes_receipts(chain, name, debug_object, tmp_path):
    node, transactions = chain
    source = operand(transactions, name, tmp_path)
    arguments = [source, "--node", node.url, *object_options(debug_object)]
    check_call_tree(name, *arguments, with_gas=node_series() == "0.48")


def test_state_that_the_block_did_not_read(chain, debug_object):
    node, transactions = chain
    check_unread_state(transactions["transfer"], "--node", node.url, *object_options(debug_object))


@pytest.mark.parametrize("name", ["proxy", "chunked"])
def test_stops_in_loaded_code(chain, name, debug_object):
    node, transactions = chain
    script = commands("break subtract_funds", "continue", "backtrace")
    arguments = [transactions[name], "--node", node.url, "-e", debug_object("vault")]
    output = fueldbg("replay", *arguments, *script, status=1).stdout
    assert "#0 subtract_funds" in output and "#2 withdraw" in output


def test_an_unknown_transaction(chain):
    done = fueldbg("replay", "ab" * 32, "--node", chain[0].url, status=1)
    assert f"does not know the transaction 0x{'ab' * 32}" in done.stderr


def refusal(transaction, node):
    return fueldbg("replay", transaction, "--node", node.url, status=1).stderr


def test_history_is_there_once_the_option_is_given(tmp_path):
    with started_node(tmp_path) as node:
        sent = node.block(script=node.script(SCRIPT))["script"]
        assert "runs without --historical-execution" in refusal(sent, node)
        assert "is not in a block yet" in refusal(node.submit(node.script(SCRIPT)), node)

        (tmp_path / "tx.hex").write_text(node.script(SCRIPT).hex())
        done = fueldbg("replay", tmp_path / "tx.hex", "--node", node.url, "--calls")
        assert "All 2 receipts match" in done.stdout
    with started_node(tmp_path, "--historical-execution") as node:
        assert "All 2 receipts" in fueldbg("replay", sent, "--node", node.url, "--calls").stdout


def test_unread_state_of_a_dry_run_on_a_node_in_memory(tmp_path, debug_object):
    with started_node(tmp_path, "--db-type", "in-memory") as node:
        node.block(deploy=node.create(binary("vault"), slots("vault")))
        node.block(deposit=node.call([VAULT], "deposit", 7, 1000, coins=55))
        (tmp_path / "tx.hex").write_text(node.call([VAULT], "balance_of", 1).hex())
        script = ["break balance_of", "continue", "print storage.balances[7]"]
        script += [f"print this_balance(AssetId::from(0x{BASE_ASSET.hex()}))"]
        arguments = [tmp_path / "tx.hex", "--node", node.url, "-e", debug_object("vault")]
        output = fueldbg("replay", *arguments, *commands(*script)).stdout
    assert "[7] = <not recorded: the node runs without --historical-execution>" in output
    assert ")) = 55\n" in output


def test_a_block_whose_state_is_pruned(tmp_path):
    with started_node(tmp_path, "--historical-execution", "--state-rewind-duration", "2s") as node:
        sent = node.block(script=node.script(SCRIPT))["script"]
        for _ in range(5):
            node.block()
        assert "has pruned the state" in refusal(sent, node)


def test_a_transaction_that_was_squeezed_out(tmp_path):
    with started_node(tmp_path, "--tx-status-manager-cache-ttl", "5m") as node:
        coin = claim(0, 1)
        cheap = node.submit(node.script(SCRIPT, coin=coin))
        node.submit(node.script(SCRIPT, coin=coin, tip=10**7))
        assert "squeezed the transaction out of its pool" in refusal(cheap, node)


def test_a_node_that_runs_no_predicates_and_allows_ecal(tmp_path):
    options = ["--historical-execution", "--allow-syscall"]
    with started_node(tmp_path, *options, checks_coins=False) as node:
        text = [op("gtf", 16, 0, imm=encoding.GTF_SCRIPT_DATA), op("movi", 17, imm=1000)]
        script = b"".join([*text, op("ecal", 17, ONE, 16, ONE), SCRIPT])
        tx = node.script(script, b"x", coin=claim(0, 1001))
        sent = node.ask(f'mutation {{ submit(tx: "0x{tx.hex()}") {{ id }} }}')["submit"]["id"]
        node.block()
        output = fueldbg("replay", sent, "--node", node.url, "--calls").stdout
    assert "All 2 receipts match the node's." in output and "returned 1" in output
    assert "The predicate of input 0 returned false. The node ran no predicates" in output
