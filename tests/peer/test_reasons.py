"""The reasons of failures inside the real standard library, which forc takes by default."""

import re

import pytest
from harness import fueldbg, run
from library_failures import CASES, source

MANIFEST = '[project]\nname = "cases"\nlicense = "NOASSERTION"\nentry = "main.sw"\n'
LIBRARY = """library;
enum Refusal { Closed: (), Short: u64 }
#[inline(never)] fn twice(number: u64) -> u64 { number * 2 }
#[test] fn compares() { assert_eq(twice(2), 5); }
#[test] fn requires() { require(twice(2) > 7, Refusal::Short(3)); }
#[test] fn panics() { if twice(1) == 2 { panic "no way"; } }
"""


def wrong_reasons(output, text):
    """What the output says of each case whose words it lacks."""
    reports = dict(re.findall(r"^---- case_(\w+) ----\n(.*?)^test ", output, re.M | re.S))
    assert list(reports) == re.findall(r"fn case_(\w+)", text)
    wrong = {}
    for name, report in reports.items():
        line = text.splitlines().index(CASES[name].body) + 1
        parts = CASES[name].words.replace("LINE", str(line)).split("...")
        said = re.search(r"^Failure: .*\n(  .*\n)*", report, re.M)
        if not said or not re.search(".*".join(map(re.escape, parts)), said[0], re.S):
            wrong[name] = said[0] if said else report
    return wrong


def run_tests(folder, text, *options):
    (folder / "src").mkdir()
    (folder / "src/main.sw").write_text(text)
    (folder / "Forc.toml").write_text(MANIFEST)
    return fueldbg("test", folder, *options, status=101).stdout


@pytest.mark.parametrize("profile", [[], ["--release"]], ids=["debug", "release"])
def test_each_is_in_the_users_terms(tmp_path, profile):
    text = source(int(run("forc", "--version").stdout.split(".")[1]))
    assert wrong_reasons(run_tests(tmp_path, text, *profile), text) == {}


def test_a_library_needs_no_abi(tmp_path):
    assert re.findall(r"^Failure: (.*)", run_tests(tmp_path, LIBRARY), re.M) == [
        "assert_eq failed: 4 != 5",
        "require failed: Refusal::Short(3)",
        'panic: "no way"',
    ]
