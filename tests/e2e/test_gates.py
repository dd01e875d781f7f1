"""Gas by method, snapshots of it, the least coverage, and several inputs in one report."""

import json
import re
import statistics

import pytest
from harness import fueldbg

ROW = re.compile(r"^ +(\d+) +(\d+) +(\d+) +(\d+) +(\d+)  (\S+)(?:  \((\d+) failed\))?$", re.M)


def objects(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def every_call(caller):
    for call in caller["calls"]:
        yield call
        yield from every_call(call)


def methods(*arguments):
    """By name: calls, least, median, most, total and failed."""
    rows = ROW.findall(fueldbg("profile", *arguments, "--top", 0).stdout)
    return {row[5]: [int(figure or 0) for figure in (*row[:5], row[6])] for row in rows}


@pytest.fixture
def snapshot(sway, tmp_path):
    fueldbg("profile", sway / "vault", "--snapshot", tmp_path / "gas.txt")
    return tmp_path / "gas.txt"


def scale(snapshot, subject, figure, factor):
    """Changes one figure in the file, and returns it as it was and as it is."""
    text = snapshot.read_text()
    found = re.search(rf"^{subject} .*?{figure}=(\d+)", text, re.M)
    changed = int(int(found[1]) * factor)
    snapshot.write_text(f"{text[: found.start(1)]}{changed}{text[found.end(1) :]}")
    return int(found[1]), changed


@pytest.mark.parametrize("package", ["vault", "router", "proxy"])
def test_the_table_of_methods_sums_up_the_calls_of_the_tests(sway, package):
    calls = {}
    for run in objects(fueldbg("test", sway / package, "--json", status=None))[:-1]:
        for call in every_call(run):
            calls.setdefault(call["method"], []).append(call)
    table = methods(sway / package)
    assert sum(row[0] for row in table.values()) == sum(map(len, calls.values())) > 0
    for name, row in table.items():
        contract, method = name.split("::")
        own = [call for call in calls[method] if call["package"] in (contract, None)]
        gas = [call["gas"] for call in own]
        failed = sum(call["end"] != "returned" for call in own)
        assert row == [len(gas), min(gas), int(statistics.median(gas)), max(gas), sum(gas), failed]
    as_json = objects(fueldbg("profile", sway / package, "--json"))[-1]["methods"]
    assert [f"{row['contract']}::{row['method']}" for row in as_json] == list(table)


def test_a_snapshot_is_sorted_and_passes_its_own_check(sway, snapshot):
    lines = snapshot.read_text().splitlines()
    assert lines == sorted(lines)
    calls, least, median, most, *_ = methods(sway / "vault")["vault::deposit"]
    assert f"method vault::deposit calls={calls} least={least} median={median} most={most}" in lines
    for run in objects(fueldbg("test", sway / "vault", "--json", status=None))[:-1]:
        assert (
            f"test vault::{run['name']} gas={run['gas']}{' failed' * (not run['passed'])}" in lines
        )
    snapshot.write_bytes(b"\xef\xbb\xbf" + snapshot.read_bytes().replace(b"\n", b"\r\n"))
    done = fueldbg("profile", sway / "vault", "--check", snapshot)
    assert done.stdout.endswith(f"\nNone of {len(lines)} grew.\n")


def test_the_check_names_what_grew_beyond_the_tolerance(sway, snapshot):
    now, before = scale(snapshot, "method vault::deposit", "most", 0.9)
    scale(snapshot, "test vault::deposits_then_withdraws", "gas", 2)
    check = ["profile", sway / "vault", "--check", snapshot]
    done = fueldbg(*check, status=1)
    assert f"Grew:\n  method vault::deposit: most {before} -> {now} (+11.1" in done.stdout
    assert "Shrank:\n  test vault::deposits_then_withdraws: gas" in done.stdout
    assert done.stderr.endswith("grew: method vault::deposit\n")
    fueldbg(*check, "--tolerance", 11, status=1)
    assert "grew beyond the tolerance" in fueldbg(*check, "--tolerance", "11.5%").stdout
    assert objects(fueldbg(*check, "--json", status=1))[-1]["type"] == "profile"


def test_a_test_that_begins_to_fail_does_not_pass_for_cheap(sway, tmp_path):
    path = tmp_path / "gas.txt"
    path.write_text("test orders::fails_at_second_assert gas=999999\ntest orders::gone gas=1\n")
    done = fueldbg("profile", sway / "orders", "--filter", "s", "--check", path, status=1)
    assert "cannot be compared:\n  test orders::fails_at_second_assert\n" in done.stdout
    assert "did not run:\n  test orders::gone\n" in done.stdout
    assert "Not in the snapshot:\n  test orders::" in done.stdout


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "it has none of the methods and runs"),
        ("script other gas=1\n", "it has none of the methods and runs"),
        ("script orders gas=1\n<<<<<<< HEAD\n", "line 2: expected `gas=NUMBER`"),
        ("method a::b calls=1 least=1 most=1\n", "line 1: expected `median=NUMBER`"),
        ("script orders gas=9999\nscript orders gas=1\n", "line 2: script orders is there twice"),
    ],
)
def test_a_snapshot_that_cannot_be_checked_fails(debug_object, tmp_path, text, message):
    (tmp_path / "gas.txt").write_text(text)
    done = fueldbg("profile", debug_object("orders"), "--check", tmp_path / "gas.txt", status=1)
    assert f"gas.txt: {message}" in done.stderr


@pytest.mark.parametrize(
    "options", ["--tolerance 1", "--check a --snapshot b", "--check a --tolerance -1"]
)
def test_options_that_make_no_sense_are_refused(debug_object, tmp_path, options):
    fueldbg("profile", debug_object("orders"), *options.split(), status=2, cwd=tmp_path)


def test_too_little_coverage_counts_before_a_failed_test(sway):
    cover = ["coverage", sway / "orders"]
    assert "2 tests failed" in fueldbg(*cover, "--fail-under", 50, status=101).stderr
    fueldbg(*cover, "--filter", "fails", "--fail-under", 100, status=1)
    fueldbg(*cover, "--filter", "prices", "--fail-under", 50)
    fueldbg(*cover)


def test_profiles_of_several_inputs_add_up(sway, debug_object, tmp_path):
    inputs = [sway / "vault", debug_object("orders"), debug_object("orders")]
    apart = [objects(fueldbg("profile", each, "--json"))[-1] for each in inputs]
    merged = objects(fueldbg("profile", *inputs, "--json", "--snapshot", tmp_path / "gas"))[-1]
    assert merged["total"]["gas"] == sum(profile["total"]["gas"] for profile in apart)
    assert merged["methods"] == apart[0]["methods"]
    [one], [both] = (
        [row["self"]["gas"] for row in profile["functions"] if row["function"] == "price_order"]
        for profile in (apart[1], merged)
    )
    assert both == 2 * one
    assert "script orders#2 gas=" in (tmp_path / "gas").read_text()
    done = fueldbg("profile", *inputs, "mistyped.replay", status=1)
    assert "mistyped.replay is no file or folder" in done.stderr


def test_coverage_of_several_inputs_adds_up(sway):
    def counts(*inputs):
        files = objects(fueldbg("coverage", *inputs, "--json"))[-1]["files"]
        return {(f["path"], row["line"]): row["count"] for f in files for row in f["lines"]}

    inputs = [sway / "orders", sway / "vault", sway / "router"]
    apart = [counts(each) for each in inputs]
    lines = set().union(*apart)
    assert counts(*inputs) == {line: sum(each.get(line, 0) for each in apart) for line in lines}


def test_a_workspace_with_a_script_profiles_the_tests_of_its_contracts(sway):
    (sway / "Forc.toml").write_text('[workspace]\nmembers = ["orders", "vault"]\n')
    assert "vault::withdraw" in fueldbg("profile", sway).stdout
    assert fueldbg("profile", sway, "-p", "orders").stdout.startswith("orders: ")
