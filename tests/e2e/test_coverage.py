"""`fueldbg coverage`, against counts worked out from the programs' sources."""

import json
import tarfile

import pytest
from counted_program import Program
from harness import fueldbg, run
from lcov import cover
from packed import PACKAGES


@pytest.fixture(scope="module")
def booth(recorded, tmp_path_factory):
    """The arguments that run the tests of `reached` on its contract."""
    with tarfile.open(PACKAGES / "reached/debug.tar.xz") as archive:
        code = archive.extractfile("reached.bin").read()
    state = tmp_path_factory.mktemp("booth") / "state.json"
    state.write_text(json.dumps({"contracts": [{"contract_id": f"{7:064x}", "code": code.hex()}]}))
    return [recorded("reached", "tests"), "-e", recorded("reached", "debug"), "--state", state]


def test_counts_are_summed_over_inlined_copies(debug_object, tmp_path):
    # The order has four lines, of which three are taxable; two of those have a bundle or a rate.
    summary, files = cover(tmp_path, debug_object("orders"), "--main")
    pricing, money = files["orders/src/pricing.sw"], files["orders/src/money.sw"]
    assert [pricing["lines"][line] for line in (88, 91, 92, 54, 40, 80)] == [1, 4, 4, 7, 2, 0]
    assert pricing["functions"]["net_price"] == 7
    assert money["functions"]["cost_of"] == money["lines"][8] == 7 + 2 + 2
    assert pricing["ways"][79] == [0, 1]
    assert not {1, 6, 52} & set(pricing["lines"])
    assert "src/pricing.sw  not run: 80  a way not taken: 77, 79, 87\n" in summary


def test_a_contract_and_its_tests_are_merged(sway, tmp_path):
    _, files = cover(tmp_path, sway / "vault")
    assert list(files) == ["vault/src/main.sw"]
    vault = files["vault/src/main.sw"]
    calls = {"deposit": 6, "withdraw": 2, "set_frozen": 2, "totals": 1}
    assert {name: vault["functions"][name] for name in calls} == calls
    assert [vault["lines"][line] for line in (64, 84, 141)] == [1, 1, 1]
    assert "deposits_then_withdraws" not in vault["functions"]
    assert 178 not in vault["lines"]


def test_functions_count_with_no_instructions(booth, tmp_path):
    _, files = cover(tmp_path, *booth)
    assert files["reached/src/main.sw"]["functions"] == {"price": 3, "opens": 1, "closes": 0}
    fees = files["reached/src/fees.sw"]
    assert fees["functions"] == {"classify": 4, "total": 2, "refund": 0}
    assert [fees["lines"][line] for line in (35, 36)] == [0, 0]
    assert fees["ways"][36] == [0, 0]


def test_checks_loops_and_arms_are_branches(booth, tmp_path):
    _, files = cover(tmp_path, *booth)
    assert files["reached/src/main.sw"]["ways"] == {12: [2, 1]}
    fees = files["reached/src/fees.sw"]
    assert [fees["ways"][line] for line in (24, 25, 26)] == [[4, 2], [4, 0], [2, 1, 1]]
    assert [fees["lines"][line] for line in (27, 28, 29)] == [2, 1, 1]
    assert not {27, 28, 29} & set(fees["ways"])


@pytest.mark.parametrize(("profile", "most_unknown"), [("tests", 0), ("release-tests", 3)])
def test_a_random_program_has_the_counts_of_its_interpreter(
    recorded, tmp_path, profile, most_unknown
):
    program = Program(6)
    assert program.text == (PACKAGES / "counted/src/main.sw").read_text()
    summary, files = cover(tmp_path, recorded("counted", profile))
    wrong, unknown = program.differences(files["counted/src/main.sw"])
    assert wrong == []
    assert len(unknown) <= most_unknown
    assert ("not known" in summary) == bool(unknown)


def test_a_module_that_nothing_uses_is_missed(booth, tmp_path):
    _, files = cover(tmp_path, *booth)
    assert files["reached/src/spare.sw"]["lines"] == {3: 0, 4: 0}


def test_a_module_of_tests_is_left_out(booth, tmp_path):
    assert "reached/src/checks.sw" not in cover(tmp_path, *booth)[1]


@pytest.mark.parametrize(
    ("options", "covered"),
    [
        ("--include fees.sw", {"fees.sw"}),
        ("--include src/m*.sw --include */fees.sw", {"fees.sw", "main.sw"}),
        ("--include reached --exclude spare.sw --exclude f?es.sw", {"main.sw"}),
        ("--include lean-std/src/vec.sw", {"vec.sw"}),
    ],
)
def test_patterns_choose_files(booth, tmp_path, options, covered):
    _, files = cover(tmp_path, *booth, *options.split())
    assert {path.split("/")[-1] for path in files} == covered


def test_a_pattern_that_matches_nothing_is_told(booth):
    assert "--exclude mocks matches no" in fueldbg("coverage", *booth, "--exclude", "mocks").stderr
    assert "nothing to cover" in fueldbg("coverage", *booth, "--include", "mocks", status=1).stderr


def test_a_pattern_may_lead_through_a_link(sway, tmp_path):
    (tmp_path / "linked").symlink_to(sway / "orders/src")
    for pattern, covered in [("linked", 3), ("linked/money.sw", 1)]:
        _, files = cover(tmp_path, sway / "orders", "--include", tmp_path / pattern)
        assert "orders/src/money.sw" in files and len(files) == covered


def test_too_few_lines_fail(booth):
    arguments = ["coverage", *booth, "--include", "main.sw", "--fail-under"]
    fueldbg(*arguments, "71.4")
    assert "5 of 7 lines ran" in fueldbg(*arguments, "71.5%", status=1).stderr
    assert "percentage" in fueldbg(*arguments, "most", status=2).stderr


def test_a_member_is_covered_with_the_contract_that_it_calls(sway, tmp_path):
    _, files = cover(tmp_path, sway / "router/router")
    assert files["vault/src/main.sw"]["functions"]["deposit"] > 0
    _, files = cover(tmp_path, sway / "router/router", "--exclude", "vault")
    assert list(files) == ["router/src/main.sw"]


def test_a_dependency_of_which_nothing_ran_is_left_out(sway, tmp_path):
    only_own = [sway / "router/router", "--filter", "oneself"]
    assert "vault/src/main.sw" not in cover(tmp_path, *only_own)[1]
    assert "vault/src/main.sw" in cover(tmp_path, *only_own, "--include", "vault")[1]


def test_genhtml_takes_the_tracefile(sway, tmp_path):
    summary, files = cover(tmp_path, sway / "router")
    assert files["vault/src/main.sw"]["functions"]["set_frozen"] == 0
    done = run("genhtml", "--branch-coverage", "lcov.info", "-o", "html", cwd=tmp_path)
    assert "WARNING" not in done.stderr
    fractions = [word for word in summary.splitlines()[-1].split() if "/" in word]
    for fraction, kind in zip(fractions, ["lines", "functions", "branches"], strict=True):
        assert f"({fraction.replace('/', ' of ')} {kind})" in done.stdout


def test_library_depth_adds_the_standard_library(debug_object, tmp_path):
    _, files = cover(tmp_path, debug_object("orders"), "--main", "--library")
    assert files["lean-std/src/vec.sw"]["functions"]["Vec<T>::push"] == 4
