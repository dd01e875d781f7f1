"""--json and --junit say what the text says, in the documented form."""

import json
import re
import xml.etree.ElementTree as xml

import fuel_asm as asm
import jsonschema
import pytest
from debugger import frames
from fuel_asm import ONE, op
from harness import commands, fueldbg
from replay_cases import CALL_TREES, object_options, operand
from replay_fixtures import IDS
from results import parse_results, results, runs, validator

MAX = 2**64 - 1


def named_frames(run):
    return [
        f"{frame['function']} {frame['file'].rpartition('/')[2]}:{frame['line']}"
        for frame in run["failure"]["frames"]
        if frame["file"]
    ]


def methods(calls):
    return [(call["method"], methods(call["calls"])) for call in calls]


def replayed(name, node, debug_object, folder, status=0):
    source = operand(IDS, name, folder)
    options = ("--node", node.url, *object_options(debug_object))
    return results("replay", source, *options, status=status)


@pytest.mark.parametrize("package", ["vault", "orders", "mishaps"])
def test_tests_have_the_verdicts_gas_and_frames_of_the_text(sway, package):
    text = fueldbg("test", sway / package, status=101).stdout
    *lines, summary = results("test", sway / package, status=101)
    assert [
        (line["name"], "ok" if line["passed"] else "FAILED", str(line["gas"])) for line in lines
    ] == re.findall(r"^test (\S+) \.\.\. (\w+) \((\d+) gas\)", text, re.M)
    stopped = [line for line in lines if line.get("failure", {}).get("frames")]
    assert [frame for line in stopped for frame in named_frames(line)] == frames(text)
    reasons = re.findall(r"^Failure: (.*)", text, re.M)
    assert [line["failure"]["reason"] for line in stopped] == reasons != []
    assert "{passed} passed; {failed} failed".format(**summary["tests"]) in text


def test_a_test_has_its_calls_values_and_changes(sway):
    tests = runs(results("test", sway / "vault", status=101))
    run = tests["deposits_then_withdraws"]
    names = ["deposit", "deposit", "withdraw", "balance_of", "totals"]
    assert methods(run["calls"]) == [(name, []) for name in names]
    withdraw = run["calls"][2]
    assert [(a["name"], a["type"], a["value"]) for a in withdraw["arguments"]] == [
        ("account", "u64", "7"),
        ("amount", "u64", "400"),
    ]
    assert (withdraw["result"]["value"], withdraw["site"]["line"]) == ("590", 160)
    source = (sway / "vault/src/main.sw").read_text().splitlines()
    assert "fn withdraw" in source[withdraw["source"]["line"] - 1]
    net = {change["field"]: change for change in run["changes"]["storage"]}
    balance = net["storage.balances[7]"]
    assert (balance["before"]["value"], balance["after"]["value"]) == ({"$unknown": "unset"}, "590")
    assert net["storage.totals"]["after"]["value"]["fees"] == "10"
    assert run["output"][0]["text"].startswith("Deposited { account: 7")

    expected = tests["only_the_admin_freezes"]
    assert expected["passed"] and expected["revert_code"] == str(0xFFFFFFFFFFFF0000)
    assert expected["calls"][0]["end"] == "failed"
    failed = tests["fails_withdrawing_everything"]
    assert failed["changes"] == {"storage": [], "balances": []}
    assert all(frame["variables"] for frame in failed["failure"]["frames"])


@pytest.mark.parametrize("name", CALL_TREES)
def test_each_replay_fits_the_schema(name, node, debug_object, tmp_path):
    header, run = replayed(name, node, debug_object, tmp_path, status=None)
    assert header["difference"] is None and header["transaction"] == run["name"]


def test_calls_nest_and_a_failure_interrupts_its_callers(node, debug_object, tmp_path):
    _, run = replayed("reverted", node, debug_object, tmp_path, status=1)
    assert methods(run["calls"]) == [("transfer", [("withdraw", [])])]
    [transfer] = run["calls"]
    assert (transfer["end"], transfer["calls"][0]["end"]) == ("interrupted", "failed")
    assert [event["kind"] for event in transfer["events"]] == ["storage", "call"]
    assert named_frames(run)[0].startswith("subtract_funds ")


def test_wide_values_survive_doubles(node, debug_object, tmp_path):
    _, run = replayed("overflow", node, debug_object, tmp_path, status=1)
    assert run["calls"][0]["arguments"][1]["value"] == str(MAX)
    assert run["failure"]["vm_panic"] and run["failure"]["id"] == "ArithmeticOverflow"


def test_a_script_and_a_predicate(debug_object):
    [script] = results("run", debug_object("orders"))
    assert script["passed"] and script["script"]["result"]["value"] == "17366"
    claim = "Claim { tier: 2, amount: 500 }"
    [held] = results("run", debug_object("gate"), "4242", claim)
    assert held["predicates"][0]["arguments"][1]["text"] == claim and held["gas"] > 0
    [refused] = results("run", debug_object("gate"), "1", claim, status=1)
    assert "returned false" in refused["failure"]["reason"] and "script" not in refused
    assert refused["gas"] > 0


def test_code_with_no_source_has_no_line(tmp_path):
    [run] = results("run", *asm.calling(op("RVRT", ONE), tmp_path), status=1)
    frame = run["failure"]["frames"][0]
    assert (frame["function"], frame["file"], frame["line"]) == (None, None, None)
    assert run["calls"][0]["method"] is None and "arguments" not in run["calls"][0]


def test_the_deepest_tree_is_whole_json(tmp_path):
    text = fueldbg("run", *asm.calling(asm.CALL, tmp_path), "--json", status=1).stdout
    call, depth = json.loads(text), 0
    while call["calls"]:
        call, depth = call["calls"][0], depth + 1
    assert depth == 257 and call["events"][0]["kind"] == "note"


def test_a_profile_adds_up(sway):
    *lines, profile = results("profile", sway / "vault", status=None)
    assert len(lines) == 6 and methods(lines[1]["calls"]) == [("balance_of", [])]
    gas = sum(line["gas"] for line in lines)
    assert profile["total"]["gas"] == sum(it["self"]["gas"] for it in profile["functions"]) == gas
    traced = results("test", sway / "vault", status=101)
    assert [call["gas"] for call in lines[0]["calls"]] == [it["gas"] for it in traced[0]["calls"]]


def test_coverage_has_the_counts_of_lcov(sway, tmp_path):
    *lines, coverage = results("coverage", sway / "orders", "--lcov", tmp_path / "l", status=None)
    assert len(lines) == 5
    counts = [
        (str(line["line"]), str(line["count"]))
        for file in coverage["files"]
        for line in file["lines"]
        if line["count"] is not None
    ]
    assert counts == re.findall(r"^DA:(\d+),(\d+)", (tmp_path / "l").read_text(), re.M)
    assert coverage["totals"]["lines"]["hit"] == sum(count != "0" for _, count in counts)


def test_the_schema_refuses_what_is_wrong(debug_object):
    [run] = results("run", debug_object("orders"))
    result = {"value": MAX, "text": ""}
    for change in ({"passed": False}, {"gas": "1"}, {"script": run["script"] | {"result": result}}):
        with pytest.raises(jsonschema.ValidationError):
            validator().validate(run | change)


def test_json_takes_no_commands(debug_object):
    done = fueldbg("run", debug_object("orders"), "--json", *commands("next"), status=2)
    assert "cannot be used with -ex" in done.stderr and done.stdout == ""
    assert parse_results(fueldbg("run", debug_object("orders"), "--json", input="next\n").stdout)


def test_junit(sway, tmp_path):
    path = tmp_path / "results.xml"
    text = fueldbg("test", sway / "vault", "--junit", path, status=101).stdout
    assert text == fueldbg("test", sway / "vault", status=101).stdout
    [suite] = root = xml.parse(path).getroot()
    assert (suite.get("name"), suite.get("tests"), suite.get("failures")) == ("vault", "6", "2")
    assert (root.get("tests"), root.get("failures")) == ("6", "2")
    for case in suite:
        failure = case.find("failure")
        gas = case.find("properties/property").get("value")
        verdict = "ok" if failure is None else "FAILED"
        assert f"test {case.get('name')} ... {verdict} ({gas} gas)" in text
        assert failure is None or (failure.get("message") in text and failure.text in text)


def test_junit_of_a_test_that_is_debugged(debug_object, tmp_path):
    path = tmp_path / "results.xml"
    named = ("test", debug_object("orders", "tests"), "--name", "fails_at_second_assert")
    output = fueldbg(*named, "--junit", path, *commands("continue"), status=101).stdout
    assert output.startswith("Stopped before the first instruction") and "Failure:" in output
    assert "assert" in xml.parse(path).find(".//failure").get("message")


@pytest.mark.parametrize("command", ["profile", "coverage"])
def test_a_counted_run_fails_as_its_test_does(sway, command):
    def failures(name):
        failed = [it for it in results(name, sway / "vault", status=None) if "failure" in it]
        return [(it["outcome"], it["failure"].get("detail"), named_frames(it)) for it in failed]

    expected = failures("test")
    assert any("it compared" in (detail or "") for _, detail, _ in expected)
    assert failures(command) == expected
