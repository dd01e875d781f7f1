"""One run of forc serves a contract's two builds, and all the members that are out of date."""

import json
import lzma
import os
import re
import shutil
from pathlib import Path

import pytest
from harness import RECORDED, SWAY, TOOLS, fueldbg, run
from projects import take_forc_runs

DIAL_RELEASES = sorted(path.name.removeprefix("forc-") for path in RECORDED.glob("dial/forc-*"))


@pytest.fixture
def dial(sway, release, monkeypatch):
    folder = sway.with_name("release")
    run(TOOLS / "make-std", release, folder)
    monkeypatch.setenv("FAKE_FORC_VERSION", release)
    monkeypatch.setenv("FAKE_FORC_SWAY", str(folder))
    return shutil.copytree(SWAY / "dial", folder / "dial")


@pytest.fixture
def workspace(sway):
    (sway / "Forc.toml").write_text('[workspace]\nmembers = ["vault", "orders", "mishaps"]\n')
    return sway


def append(path, text="\n"):
    with path.open("a") as file:
        file.write(text)


def verdicts(*arguments):
    return re.findall(r"test (?:\w+::)?(\w+ \.\.\. .*)", fueldbg(*arguments, status=None).stdout)


def plain_object(name):
    [path] = Path(os.environ["XDG_CACHE_HOME"]).glob(f"fueldbg/builds/*/{name}.debug")
    return path


def describe(path, size):
    """Its code's lines, and its configurables."""
    lines = fueldbg("addr2line", "-e", path, "-fi", *map(hex, range(0, size, 4))).stdout
    content = path.read_bytes().decode("latin-1")
    start = re.search(r'"configurables":\s*', content).end()
    return lines, json.JSONDecoder().raw_decode(content, start)[0]


def filter_forc(tmp_path, monkeypatch, script):
    program = tmp_path / "forc"
    program.write_text(f"#!/bin/sh\n{TOOLS}/fake-forc \"$@\" | sed '{script}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("FUELDBG_FORC", str(program))


@pytest.mark.parametrize("release", DIAL_RELEASES)
def test_the_build_without_tests_is_restored_from_the_print(sway, dial, release):
    code = lzma.decompress((RECORDED / f"dial/forc-{release}/debug/program.bin.xz").read_bytes())
    assert "1 passed" in fueldbg("test", dial).stdout
    assert take_forc_runs(sway) == ["dial tests"]
    assert code in plain_object("dial").read_bytes()
    restored = describe(plain_object("dial"), len(code))
    assert describe(Path(fueldbg("build", dial).stdout.strip()), len(code)) == restored
    assert take_forc_runs(sway) == ["dial debug"]


@pytest.mark.parametrize("release", ["0.72.1"])
@pytest.mark.parametrize(
    "script",
    [
        "/TARGET BYTECODE/d",
        "s/word i900000000/word i900000001/;s/bytes as hex (.6C/bytes as hex ([6D/",
        "0,/byte i7,/s/byte i7,/byte i8,/",  # a constant that the tests lack
        "0,/ZONE = config /s/ZONE = config /ZONE = other /",
    ],
)
def test_a_print_in_doubt_costs_a_second_run(sway, dial, script, tmp_path, monkeypatch):
    filter_forc(tmp_path, monkeypatch, script)
    assert "1 passed" in fueldbg("test", dial).stdout
    assert take_forc_runs(sway) == ["dial debug", "dial tests"]


def test_a_workspace_takes_one_run_and_gives_what_its_members_do(workspace):
    together = verdicts("test", workspace)
    assert take_forc_runs(workspace) == ["mishaps orders vault tests"]
    (workspace / "Forc.toml").unlink()
    apart = [verdicts("test", workspace / name) for name in ("vault", "orders", "mishaps")]
    assert all(apart) and together == sum(apart, [])


@pytest.mark.parametrize(
    ("edited", "runs"),
    [
        (["orders/src/money.sw"], ["orders tests"]),
        (["vault-abi/src/lib.sw"], ["vault tests"]),
        (["orders/src/money.sw", "vault/src/main.sw"], ["orders vault tests"]),
        (["lean-std/src/lib.sw"], ["mishaps orders vault tests"]),
        (["gate/src/main.sw"], []),
    ],
)
def test_only_the_members_that_an_edit_affects_are_compiled(workspace, edited, runs):
    before = verdicts("test", workspace)
    take_forc_runs(workspace)
    for path in edited:
        assert (workspace / path).exists()
        append(workspace / path)
    assert verdicts("test", workspace) == before
    assert take_forc_runs(workspace) == runs


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("vault/Forc.toml", "\n[build-profile.debug]\noptimization-level = 0\n"),
        ("Forc.lock", '[[package]]\nname = "rates"\nsource = "git+file:///r?branch=main#1"\n'),
    ],
)
def test_a_profile_or_a_branch_keeps_forc_on_the_users_workspace(workspace, path, text):
    append(workspace / path, text)
    fueldbg("build", "--tests", workspace)
    take_forc_runs(workspace)
    append(workspace / "orders/src/money.sw")
    append(workspace / "mishaps/src/main.sw")
    fueldbg("build", "--tests", workspace)
    assert take_forc_runs(workspace) == ["mishaps orders vault tests"]


@pytest.mark.parametrize(
    ("message", "status", "runs"),
    [
        ("thread panicked", 0, ["mishaps orders debug", "mishaps debug", "orders debug"]),
        ("error\\n --> /src/main.sw:1:1", 1, ["mishaps orders debug"]),
    ],
)
def test_members_that_forc_cannot_take_together_go_apart(workspace, message, status, runs):
    fueldbg("build", workspace, "--package", "vault")
    take_forc_runs(workspace)
    hook = f"case $FAKE_FORC_PACKAGES in *' '*) printf '{message}' >&2; false;; esac"
    done = fueldbg("build", workspace, env=os.environ | {"FAKE_FORC_HOOK": hook}, status=status)
    assert take_forc_runs(workspace) == sorted(runs) and "panicked" not in done.stderr


def test_verdicts_do_not_wait_for_the_last_member(workspace):
    """It cannot be converted, as its source goes while forc runs."""
    environment = os.environ | {"FAKE_FORC_HOOK": "rm mishaps/src/main.sw"}
    done = fueldbg("test", workspace, env=environment, status=1)
    assert set(re.findall(r"test (\w+)::", done.stdout)) == {"vault", "orders"}
    assert "mishaps: " in done.stderr and "test result" not in done.stdout


def test_a_filter_is_sought_in_all_members(workspace):
    done = fueldbg("test", "frozen_vault", cwd=workspace, status=None)
    assert re.findall(r"test (\S+) \.\.\.", done.stdout) == ["frozen_vault_refuses_deposits"]
    assert "no test has it" in fueldbg("test", "thawed", cwd=workspace, status=1).stderr


@pytest.fixture
def warns(tmp_path, monkeypatch):
    """Has forc warn of the vault and of the orders whenever it runs."""
    text = "".join(
        f'warning\n1 | in_{name}\n____\n\n  Compiled script "{name}" with 1 warning.\n'
        for name in ("vault", "orders")
    )
    (tmp_path / "warnings").write_text(text)
    monkeypatch.setenv("FAKE_FORC_HOOK", f"cat {tmp_path}/warnings >&2")


def test_warnings_come_only_for_what_is_built_anew(workspace, warns):
    def warnings():
        return re.findall(r"in_(\w+)", fueldbg("build", "--tests", workspace).stderr)

    assert warnings() == ["vault", "orders"]
    assert warnings() == []
    append(workspace / "orders/src/money.sw")
    assert warnings() == ["orders"]


@pytest.mark.parametrize("command", ["build", "run", "test", "profile", "coverage"])
def test_quiet_hides_warnings_and_progress(sway, warns, command):
    errors = fueldbg(command, sway / "orders", "--quiet", status=None).stderr
    assert take_forc_runs(sway) and "in_orders" not in errors and "Compiling" not in errors


def test_quiet_shows_errors(sway, warns, monkeypatch):
    hook = os.environ["FAKE_FORC_HOOK"] + "; printf 'error\\n2 | typo\\n____\\n' >&2; false"
    monkeypatch.setenv("FAKE_FORC_HOOK", hook)
    errors = fueldbg("build", sway / "orders", "-q", status=1).stderr
    assert "2 | typo" in errors and "in_orders" not in errors
