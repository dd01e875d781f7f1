"""The reasons of failures inside the real standard library, which forc takes by default."""

import re

import pytest
from harness import fueldbg, run
from library_failures import CASES, source

MANIFEST = '[project]\nname = "cases"\nlicense = "NOASSERTION"\nentry = "main.sw"\n'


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


@pytest.mark.parametrize("profile", [[], ["--release"]], ids=["debug", "release"])
def test_each_is_in_the_users_terms(tmp_path, profile):
    text = source(int(run("forc", "--version").stdout.split(".")[1]))
    (tmp_path / "src").mkdir()
    (tmp_path / "src/main.sw").write_text(text)
    (tmp_path / "Forc.toml").write_text(MANIFEST)
    assert wrong_reasons(fueldbg("test", tmp_path, *profile, status=101).stdout, text) == {}
