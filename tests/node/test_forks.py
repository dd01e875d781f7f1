"""Calls, scripts and tests on the state of a real fuel-core."""

import json

import pytest
from chain import VAULT, binary, populated_node, slots, started_node
from debugger import debugging
from fork_cases import CASES, check_case
from fork_cases import VAULT as VAULT_ID
from harness import fueldbg
from mock_node import mock_node
from projects import sway  # noqa: F401


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    with populated_node(tmp_path_factory.mktemp("node")) as (running, _):
        yield running


@pytest.mark.parametrize("name", CASES)
def test_runs_on_the_nodes_state(node, sway, name):  # noqa: F811
    check_case(name, sway, node.url)


def test_a_call_costs_what_the_node_charges(node, sway, tmp_path):  # noqa: F811
    (tmp_path / "tx.hex").write_text(node.call([VAULT], "withdraw", 7, 100).hex())
    options = ["--node", node.url, "--json"]
    replayed = fueldbg("replay", tmp_path / "tx.hex", *options, cwd=sway / "vault").stdout
    called = fueldbg("call", "withdraw", 7, 100, *options, cwd=sway / "vault").stdout
    summary, theirs = map(json.loads, replayed.splitlines())
    assert summary["difference"] is None
    assert json.loads(called)["calls"][0]["gas"] == theirs["calls"][0]["gas"]


@pytest.mark.parametrize("has_history", [True, False])
def test_a_chain_that_goes_on_is_never_mixed_in(sway, tmp_path, has_history):  # noqa: F811
    options = ["--historical-execution"] if has_history else ["--db-type", "in-memory"]
    with started_node(tmp_path, *options) as node:
        node.block(deploy=node.create(binary("vault"), slots("vault")))
        node.block(deposit=node.call([VAULT], "deposit", 7, 1000))
        arguments = ["--path", sway / "vault", "--node", node.url]
        with debugging("call", "deposit", 7, 1, *arguments) as debugger:
            node.block(later=node.call([VAULT], "deposit", 8, 500))
            output = debugger("call balance_of 8")
    assert ("returned 0" if has_history else "has changed since block 2") in output


def test_a_contract_is_absent_before_its_deployment(sway, tmp_path):  # noqa: F811
    with started_node(tmp_path, "--historical-execution") as node:
        node.block(other=node.create(binary("router"), slots("router")))
        node.block(deploy=node.create(binary("vault"), slots("vault")))
        call = ["call", "balance_of", 7, "--path", sway / "vault", "--node", node.url]
        assert "returned 0" in fueldbg(*call, "--block", 2).stdout
        early = fueldbg(*call, "--block", 1, status=1)
    assert f"contract {VAULT_ID} was not yet deployed in block 1" in early.stdout + early.stderr


def test_it_is_so_beside_a_contract_of_the_users(sway, tmp_path):  # noqa: F811
    with started_node(tmp_path, "--historical-execution") as node:
        node.block(other=node.create(binary("tally"), slots("tally")))
        node.block(deploy=node.create(binary("vault"), slots("vault")))
        node.block(deposit=node.call([VAULT], "deposit", 1, 1000))
        call = ["call", "transfer", 1, 2, 5, "--path", sway / "router/router", "--node", node.url]
        assert "balances[2]: <unset> -> 5" in fueldbg(*call, "--block", 3).stdout
        early = fueldbg(*call, "--block", 1, status=1)
    assert f"contract {VAULT_ID} was not yet deployed in block 1" in early.stdout + early.stderr


def test_a_long_series_is_not_sent_again_for_each_call(node, sway):  # noqa: F811
    def relay(query, _):
        return json.loads(node.post(json.dumps({"query": query}).encode()))

    calls = [word for i in range(20) for word in ("--then", "deposit", 100 + i, 1)]
    calls = [VAULT_ID, "totals", *calls, "--then", "deposit", 2, 1, "--then", "balance_of", 119]
    with mock_node(relay) as counter:
        out = fueldbg("call", *calls, "--node", counter.url, cwd=sway / "vault").stdout
    assert "balances[2]: 200 -> 201" in out and "returned 1\n" in out.split("balance_of")[-1]
    dry_runs = [query for _, _, query in counter.requests if "dryRun" in query]
    assert max(query.count('"0x') for query in dry_runs) == 9
