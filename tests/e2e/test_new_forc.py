"""A forc that is newer than fueldbg: its listing may fit, or not, or be refused."""

import re

import pytest
from harness import TOOLS, commands, fueldbg
from projects import take_forc_runs

CHANGES = {
    "none": 'exec {forc} "$@"',
    "comments": "{forc} \"$@\" | sed 's/entry init/begin/; s/fn init/begin/'",
    "instructions": "{forc} \"$@\" | sed 's/^move /copy /'",
    "metadata": "{forc} \"$@\" | sed 's/ = span / = range /'",
    "options": 'case "$*" in *print-md*) echo "error: invalid value" >&2; exit 2;; esac\n'
    '{forc} "$@" --ir | grep -a -e Compiling -e "^forc "',
}
UNFIT = [change for change in CHANGES if change != "none"]


@pytest.fixture
def install(sway, tmp_path, monkeypatch):
    def install(change, version="0.80.0"):
        program = tmp_path / "forc"
        program.write_text(f"#!/bin/sh\n{CHANGES[change].format(forc=TOOLS / 'fake-forc')}\n")
        program.chmod(0o755)
        monkeypatch.setenv("FUELDBG_FORC", str(program))
        monkeypatch.setenv("FAKE_FORC_VERSION", version)

    return install


def verdicts(done):
    return re.findall(r"test (\w+) \.\.\. (\w+) \((\d+) gas\)", done.stdout)


def test_a_listing_that_fits_gives_everything(sway, install):
    install("none")
    done = fueldbg("run", sway / "orders", *commands("break scale", "continue", "backtrace"))
    assert re.search(r"#0 scale \(.+\) at src/money.sw", done.stdout)
    assert "note:" not in done.stderr


@pytest.mark.parametrize(
    ("package", "change"),
    [("vault", change) for change in UNFIT]
    + [(package, "options") for package in ("orders", "router", "mishaps")],
)
def test_tests_run_as_before_with_one_message(sway, install, package, change):
    before = fueldbg("test", sway / package, status=None)
    assert len(verdicts(before)) > 1
    install(change)
    for _ in range(2):
        after = fueldbg("test", sway / package, status=before.returncode)
        assert verdicts(after) == verdicts(before)
        [note] = re.findall("note: .*", after.stderr)
        assert "lines only" in note and "forc 0.80.0" in note and "error" not in after.stderr


def test_lines_are_those_of_the_test(sway, install):
    """The map of a contract's tests also has entries of its build without them."""
    install("metadata")
    source = (sway / "vault/src/main.sw").read_text().splitlines()
    first = 1 + source.index("fn frozen_vault_refuses_deposits() {")
    last = 1 + source.index("}", first)
    run = commands("next", "next")
    done = fueldbg("test", sway / "vault", "--name", "frozen_vault_refuses_deposits", *run)
    lines = [int(line) for line in re.findall(r"^(\d+)\t", done.stdout, re.MULTILINE)]
    assert len(lines) == 2 and all(first <= line <= last for line in lines)


def test_tests_are_not_guessed(sway, install):
    install("options")
    path = sway / "orders/src/money.sw"
    fueldbg("test", sway / "orders", status=None)
    main = path.with_name("main.sw")
    main.write_text(main.read_text().replace("#[test]", "//test ", 1))
    assert "do not tell where its tests start" in fueldbg("test", sway / "orders", status=1).stderr


def test_a_compile_error_is_still_shown(sway, install, monkeypatch):
    install("none")
    monkeypatch.setenv("FAKE_FORC_HOOK", "echo error: no luck >&2; false")
    assert "forc failed: no luck" in fueldbg("build", sway / "gate", status=1).stderr
    assert len(take_forc_runs(sway)) == 2


@pytest.mark.parametrize("release", ["0.66.4", "0.68.7"])
def test_a_known_release_that_does_not_fit_says_why(registry, install, release):
    before = fueldbg("test", registry, status=101)
    install("instructions", release)
    after = fueldbg("test", registry, status=101)
    assert len(verdicts(after)) == 4 and verdicts(after) == verdicts(before)
    assert re.search("note: lines only for registry, .*: .*listing", after.stderr)
