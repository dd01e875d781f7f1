"""`--node` on call, run and test, against the replies of a real node."""

import re

import pytest
from dap_client import Editor
from fork_cases import CASES, PROXY, VAULT, check_case
from harness import commands, fueldbg
from mock_node import mock_node, recorded_reply

PIN = ' blockHeight:"6"'
NO_HISTORY = {"errors": [{"message": "this requires the `--historical-execution` option"}]}


def answer(query, _=None):
    return recorded_reply(query, "forks")


def without_history(query, _=None):
    if "blockHeight:" in query:
        return NO_HISTORY
    return answer(query.replace('gasPrice:"0"', f'gasPrice:"0"{PIN}'))


@pytest.mark.parametrize("name", CASES)
def test_runs_on_the_nodes_state_with_few_queries(sway, name):
    with mock_node(answer) as node:
        check_case(name, sway, node.url)
    queries = [query for _, _, query in node.requests]
    assert len(queries) == CASES[name].requests, [query[:60] for query in queries]
    assert all(query.startswith("query {") for query in queries)


@pytest.mark.parametrize("name", ["in_a_row", "proxy", "tests"])
def test_a_node_with_no_history_serves_what_a_dry_run_reads(sway, name):
    with mock_node(without_history) as node:
        check_case(name, sway, node.url)
    assert len(node.requests) == CASES[name].requests + 1


def test_an_editor_calls_a_contract_of_the_chain(sway):
    main = sway / "vault/src/main.sw"
    with mock_node(answer) as node, Editor() as editor:
        editor.run_to(main, main, 101, node=node.url, call=f"{PROXY} withdraw 3 95")
        assert editor.evaluate("storage.balances[3]") == "100"
    with mock_node(answer) as node, Editor() as editor:
        editor.launch(main, node=node.url, block=1, call=f"{VAULT}::balance_of(2)")
        assert editor.move("configurationDone") is None
    assert "balance_of returned 0" in editor.output()


def call(sway, answer, *arguments, status=0):
    with mock_node(answer) as node:
        done = fueldbg("call", *arguments, "--node", node.url, cwd=sway / "vault", status=status)
    return done.stderr + done.stdout


def test_what_such_a_node_cannot_tell_is_not_taken_for_unset(sway):
    script = commands("start", "print storage.balances[2]")
    output = call(sway, without_history, VAULT, "totals", *script)
    assert "[2] = <not recorded: the node runs without --historical-execution" in output
    output = call(sway, without_history, VAULT, "totals", "--block", 1, status=1)
    assert "cannot tell the state after block 1: it runs without --historical-execution" in output


def test_state_of_two_moments_is_not_mixed(sway):
    dry_runs = []

    def moving_on(query, _):
        reply = without_history(query)
        if "dryRun" in query and "data" in reply:
            dry_runs.append(query)
            for read in reply["data"]["dryRunRecordStorageReads"]["storageReads"]:
                if len(dry_runs) > 1 and int(read["column"]) == 1 and read["value"]:
                    read["value"] += "00"
        return reply

    output = call(sway, moving_on, VAULT, "balance_of", 7, status=1)
    assert "has changed since block 5" in output and not re.search(r"returned \d", output)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--block", "1"], "--block needs --node URL"),
        (["--node", "URL", "--block", "soon"], "--block takes the height"),
        (["--node", "URL", "--state", "Forc.toml"], "leave out --state"),
    ],
)
@pytest.mark.parametrize("command", [["call", "totals"], ["test"]])
def test_options_that_do_not_go_together(sway, command, arguments, message):
    with mock_node(answer) as node:
        words = [node.url if word == "URL" else word for word in arguments]
        assert message in fueldbg(*command, *words, cwd=sway / "vault", status=2).stderr
    assert node.requests == []
