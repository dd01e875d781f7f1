"""Replays against a real fuel-core."""

import encoding
import pytest
from chain import populated_node, started_node
from harness import commands, fueldbg
from replay_cases import CALL_TREES, check_call_tree, object_options, operand


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    with populated_node(tmp_path_factory.mktemp("node")) as running:
        yield running


@pytest.mark.parametrize("name", CALL_TREES)
def test_replays_to_the_nodes_receipts(chain, name, debug_object, tmp_path):
    node, transactions = chain
    source = operand(transactions, name, tmp_path)
    check_call_tree(name, source, "--node", node.url, *object_options(debug_object))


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


def test_a_node_without_history(tmp_path):
    with started_node(tmp_path) as node:
        script = encoding.op("ret", encoding.ONE)
        sent = node.block(script=node.script(script))["script"]
        done = fueldbg("replay", sent, "--node", node.url, status=1)
        assert "has no history for block 1" in done.stderr

        waiting = node.submit(node.script(script))
        done = fueldbg("replay", waiting, "--node", node.url, status=1)
        assert "is not in a block yet" in done.stderr

        (tmp_path / "tx.hex").write_text(node.script(script).hex())
        done = fueldbg("replay", tmp_path / "tx.hex", "--node", node.url, "--calls")
        assert "All 2 receipts match" in done.stdout
