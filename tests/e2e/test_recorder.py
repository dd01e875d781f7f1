"""From the traffic of real SDKs to the entries of a recording, and its report."""

import json
import re

import pytest
from harness import fueldbg
from projects import take_forc_runs
from sdk_traffic import OUTLINES, entries, is_ours, outline, record, scene

SHORT = "require failed: VaultError::InsufficientFunds(Shortfall {{ available: {}, needed: {} }})"


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "suite.rec"


@pytest.fixture
def objects(debug_object):
    return [word for name in ("vault", "router") for word in ("-e", debug_object(name))]


def having(exchanges, word):
    return [each for each in exchanges if word in each["query"]]


@pytest.mark.parametrize("name", OUTLINES)
def test_each_call_is_one_entry_and_every_run_matches(path, name):
    report = record(path, scene(name)).stderr
    assert outline(path) == OUTLINES[name]
    assert re.search(r"^(\d+) of \1 runs, with the SDK's trials, match the node's", report, re.M)


def test_a_passing_suite_gets_a_line_for_each_distinct_failure(path, objects):
    lines = record(path, scene("calls"), options=objects).stderr.splitlines()
    place = "(at vault/src/main.sw:69)"
    assert lines[:4] == [
        f"   1x {SHORT.format(398, 922)} {place}: entry 11 (transfer, assembled)",
        f"   1x {SHORT.format(500, 820)} {place}: entry 9 (withdraw, assembled)",
        f"   2x {SHORT.format(500, 922)} {place}: entry 8 (withdraw, assembled)",
        f"Recorded 12 calls, of which 4 failed, in {path}",
    ]


def test_a_failing_suite_gets_full_reports_latest_first(path, objects):
    report = record(path, scene("calls"), scene("rust calls"), status=3, options=objects).stderr
    _, rust, across, other = report.split("---- ")
    assert rust.startswith("entry 22 (withdraw, sent)") and other.startswith("entry 9 ")
    assert "3 earlier calls ended the same." in rust
    frames = re.findall(r"^#\d+ (\w+) .* at (\S+:\d+):", across, re.M)
    assert frames[0] == ("subtract_funds", "vault/src/main.sw:69")
    assert [name for name, _ in frames[1:]] == ["debit", "withdraw", "pay_out", "transfer"]
    assert "available = 398" in across


@pytest.mark.parametrize("name", ["predicates", "old predicates"])
def test_a_rejected_predicate_is_explained(path, debug_object, name):
    report = record(path, scene(name), status=1, options=["-e", debug_object("gate")]).stderr
    assert "---- entry 3 (transfer, sent)" in report and "the predicate returned false" in report
    assert "main (pin=4242" in report and "amount: 1001" in report


def test_a_refusal_is_given_in_the_nodes_words(path):
    assert "the node refused it: Transaction input validation" in record(path, scene("late")).stderr


@pytest.mark.parametrize(
    ("name", "held"), [("young node", 520), ("aged node", 520), ("genesis", 10)]
)
def test_state_that_the_traffic_does_not_show(path, debug_object, name, held):
    report = record(path, scene(name), options=["-e", debug_object("vault")]).stderr
    assert SHORT.format(held, 9225) in report


def test_state_that_the_node_does_not_tell_is_not_taken_for_unset(path, objects):
    exchanges = scene("genesis")
    for each in having(exchanges, "dryRunRecordStorageReads"):
        each["reply"] = json.dumps({"errors": [{"message": "not today"}]})
    report = record(path, exchanges, status=1, options=objects).stderr
    assert outline(path) == ["deposit sent?", "withdraw assembled failed?"]
    assert "it failed on the node, and was not reproduced: it reads storage of contract" in report
    assert "refused a GraphQL query" in report and "require failed" not in report
    assert "has no call that can be run" in fueldbg("coverage", path, status=1).stderr


def test_a_difference_is_reported_and_spoils_what_depends_on_it(path, objects):
    exchanges = scene("blobs")
    deposit = having(exchanges, "submitAndAwaitStatus")[-1]
    deposit["reply"], count = re.subn(r'"gasUsed":"\d+"', '"gasUsed":"1"', deposit["reply"])
    assert count
    report = record(path, exchanges, status=1, options=objects).stderr
    assert outline(path) == ["deposit sent?", "(call) assembled failed?"]
    assert re.search(r"not reproduced: receipt \d \(ScriptResult\) has gas \d+ here and 1 ", report)
    assert "require failed" not in report
    opened = fueldbg("replay", path, "--tx", 1, "--calls", status=1).stdout
    assert "It was not reproduced: receipt" in opened and "The receipts differ" in opened


def test_a_node_that_answers_no_question_leaves_entries_that_say_so(path):
    exchanges = [each for each in scene("blobs") if not is_ours(each["query"])]
    record(path, exchanges)
    assert all("this query was not recorded" in each["not_reproduced"] for each in entries(path))
    assert "cannot be run" in fueldbg("replay", path, "--last-failure", status=1).stderr


def test_a_last_block_that_cannot_be_fetched_is_done_without(path):
    exchanges = scene("rust calls")
    last = having(exchanges, "blocks(")[-1]["query"]
    record(path, [each for each in exchanges if each["query"] != last])
    assert outline(path) == OUTLINES["rust calls"]


def without_parameters(exchanges):
    return [each for each in exchanges if "consensusParameters(version" not in each["query"]]


def test_nodes_that_begin_alike_are_asked_for_their_parameters_once(path):
    record(path, scene("blobs"), without_parameters(scene("blobs")))
    assert outline(path) == OUTLINES["blobs"] * 2


@pytest.mark.parametrize(
    ("pattern", "other"),
    [
        (r'"chainConfigHash":"\w+"', f'"chainConfigHash":"0x{"ab" * 32}"'),
        (r'"nodeVersion":"[\d.]+"', '"nodeVersion":"0.48.99"'),
    ],
    ids=["configuration", "release"],
)
def test_a_node_that_begins_otherwise_is_asked_for_its_own(path, pattern, other):
    second = without_parameters(scene("blobs"))
    [greeting] = having(second, "chainConfigHash")
    greeting["reply"] = re.sub(pattern, other, greeting["reply"])
    record(path, scene("blobs"), second)
    problems = [entry["not_reproduced"] for entry in entries(path)]
    assert problems[:2] == [None, None]
    assert ["this query was not recorded" in problem for problem in problems[2:]] == [True, True]


def test_a_trial_that_has_no_sender_yet_is_no_failure(path):
    exchanges = scene("rust calls")
    first_of_last_call = having(exchanges, "dryRun(")[-2]
    report = record(path, exchanges[: exchanges.index(first_of_last_call) + 1]).stderr
    assert outline(path)[-2:] == ["withdraw sent failed", "withdraw dry run unknown"]
    assert "of which 1 failed" in report


def test_aliases_comments_and_arguments_in_place(path):
    exchanges = scene("old calls")
    for each in having(exchanges, "dryRun("):
        checks = json.dumps(each["variables"]["utxoValidation"])
        [tx] = re.findall("0x[0-9a-f]+", json.dumps(each.pop("variables")))
        each["operationName"] = "Second"
        each["query"] = (
            f'fragment F on Receipt {{ id }} query First {{ health }} # submit(tx: "{tx}")\n'
            f'mutation Second($unused: U64 = "{{") {{ nodeInfo {{ submit }}, '
            f'tried: dryRun(txs: ["{tx}"], utxoValidation: {checks}) {{ id }} }}'
        )
        each["reply"] = each["reply"].replace('"dryRun"', '"tried"')
    record(path, exchanges)
    assert outline(path) == OUTLINES["old calls"]


def test_sources_are_built_from_the_projects_below(path, sway):
    (sway.parent / "node_modules").mkdir()
    sway.with_name("node_modules").joinpath("Forc.toml").write_text("not to be read")
    report = record(path, scene("late"), cwd=sway.parent).stderr
    assert SHORT.format(295, 410) in report and "src/main.sw:69)" in report
    assert {run.split()[0] for run in take_forc_runs(sway)} == {"vault"}


def test_a_suite_with_no_failure_builds_nothing(path, sway):
    exchanges = scene("blobs")
    last = having(exchanges, "assembleTx")[-1]
    report = record(path, exchanges[: exchanges.index(last)], cwd=sway).stderr
    assert "Recorded 1 call, of which 0 failed" in report and not take_forc_runs(sway)
