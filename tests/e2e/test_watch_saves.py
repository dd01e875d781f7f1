"""`fueldbg test --watch`."""

import os
import re
import signal

import pexpect
import pytest
from harness import FUELDBG, TIMEOUT, fueldbg
from projects import take_forc_runs


@pytest.fixture
def watch():
    """Starts it on a terminal, where a failure would otherwise open the prompt."""
    started = []

    def start(*arguments, **variables):
        words = ["test", "--watch", *map(str, arguments)]
        options = {"env": os.environ | variables, "encoding": "utf-8", "timeout": TIMEOUT}
        started.append(pexpect.spawn(str(FUELDBG), words, **options))
        return started[-1]

    yield start
    for process in started:
        process.close(force=True)


def next_round(process):
    process.expect("Waiting for a file to be saved")
    return process.before


def save(path, text):
    """In one step, as editors do."""
    fresh = path.with_name(".saving")
    fresh.write_text(text)
    fresh.rename(path)


def test_runs_again_after_each_save_and_outlasts_errors(sway, watch):
    process = watch(sway / "vault")
    [summary] = re.findall("test result: FAILED.*", next_round(process))
    for path in (sway / "vault/src/main.sw", sway / "vault-abi/src/lib.sw"):
        take_forc_runs(sway)
        save(path, path.read_text() + "\n")
        assert summary in next_round(process) and take_forc_runs(sway) == ["vault tests"]
    manifest = sway / "vault/Forc.toml"
    sound = manifest.read_text()
    save(manifest, '[project]\nname = "vault\n')
    assert "the string does not end" in next_round(process)
    save(manifest, sound)
    assert summary in next_round(process)
    process.sendintr()
    process.expect(pexpect.EOF)
    process.wait()
    assert process.signalstatus == signal.SIGINT


def test_a_save_during_the_build_is_not_missed(sway, watch, tmp_path):
    hook = f"if mkdir {tmp_path}/once 2>/dev/null; then echo >> src/main.sw; fi"
    process = watch(sway / "orders", FAKE_FORC_HOOK=hook)
    assert "test result" in next_round(process) and "test result" in next_round(process)


def test_needs_a_project(debug_object, tmp_path):
    refusal = fueldbg("test", "--watch", debug_object("orders", "tests"), status=2).stderr
    assert "needs a package or a workspace" in refusal
    assert "no Forc.toml" in fueldbg("test", "--watch", cwd=tmp_path, status=1).stderr
