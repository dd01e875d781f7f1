"""Tests that older compilers built, against what their own `forc test` printed."""

import json
import re

import pytest
from harness import RECORDED, commands, fueldbg
from projects import RELEASES

PRINTED = json.loads((RECORDED / "registry/verdicts.json").read_text())
DOUBT = "note: gas is counted as by fuel-vm 0.58"


def verdicts(done):
    found = re.findall(r"^test (\w+) \.\.\. (\w+) \((\d+) gas", done.stdout, re.MULTILINE)
    return {name: [verdict, int(gas)] for name, verdict, gas in found}


@pytest.mark.parametrize("release", RELEASES)
def test_verdicts_and_gas_are_those_of_the_release(registry, release):
    done = fueldbg("test", registry, status=101)
    ours, theirs = verdicts(done), PRINTED[release]
    assert len(ours) == 4 and list(ours) == list(theirs)
    assert [verdict for verdict, _ in ours.values()] == [verdict for verdict, _ in theirs.values()]
    is_exact = release >= "0.65"
    assert done.stderr.count(DOUBT) == (0 if is_exact else 1)
    assert ours == theirs or not is_exact
    assert "no debug object" not in done.stderr and "other constants" not in done.stderr


@pytest.mark.parametrize("release", ["0.66.4"])
def test_the_jump_to_a_test_is_not_seen(registry, release):
    name = "a_name_sells_once"
    stepped = fueldbg("test", registry, "--name", name, *commands("step", "backtrace"))
    assert re.search(
        rf"^#0 {name} \(\) at src/main.sw:\d+:\d+\n(?!#)", stepped.stdout, re.MULTILINE
    )
    folded = fueldbg("profile", registry, "--name", name, "--folded", "/dev/stdout").stdout
    stacks = dict(re.findall(r"^(\S.*) (\d+)$", folded, re.MULTILINE))
    assert {stack.split(";")[0] for stack in stacks} == {name, "<registry entry>"}
    assert sum(map(int, stacks.values())) == PRINTED[release][name][1]
