"""`fueldbg test --watch`."""

import contextlib
import glob
import os
import re
import shutil
import signal

import pexpect
import pytest
from harness import fueldbg
from processes import children_of, is_alive, wait_until
from projects import take_forc_runs
from watching import next_round, save, watching

AHEAD = "$XDG_CACHE_HOME/fueldbg/builds/*-ahead/outputs"


@pytest.fixture
def watch():
    with contextlib.ExitStack() as started:
        yield lambda project, **variables: started.enter_context(watching(project, **variables))


def edit(path):
    save(path, path.read_text() + "\n")


def test_runs_again_after_each_save_and_outlasts_errors(sway, watch):
    process = watch(sway / "vault")
    [summary] = re.findall("test result: FAILED.*", next_round(process))
    for path in (sway / "vault/src/main.sw", sway / "vault-abi/src/lib.sw"):
        edit(path)
        shown = next_round(process)
        assert summary in shown and shown.count("Compiling contract vault") == 1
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


class Ahead:
    """Watches a project of which one package was saved last, and follows what forc compiles."""

    def __init__(self, watch, project, source, last_dependency, at_gate=":"):
        self.source, self.log = source, project.with_name("compiled")
        edit(source)
        # The real forc takes long enough over a package for the gate to be there in time.
        step = f"""
            echo $FAKE_FORC_PACKAGE >> {self.log}
            ! grep -qs BROKEN {source.parents[2]}/$FAKE_FORC_PACKAGE/src/{source.name} ||
                {{ echo 'error: it is broken' >&2; exit 1; }}
            [ $FAKE_FORC_PACKAGE = {last_dependency} ] || exit 0
            for folder in {AHEAD}; do
                [ -d $folder ] || continue
                until [ -p $folder/gate ]; do sleep 0.01; done
                {at_gate}
                echo held >> {self.log}
            done"""
        self.process = watch(project, FAKE_FORC_STEP=step)
        self.round()

    def round(self):
        """What is printed and what is compiled, until forc is held again."""
        shown = next_round(self.process)
        wait_until(lambda: self.log.exists() and "held" in self.log.read_text())
        compiled = self.log.read_text().split()
        self.log.unlink()
        return shown, compiled


@pytest.fixture
def vault(sway, watch):
    return Ahead(watch, sway / "vault", sway / "vault/src/main.sw", "vault-abi")


WARMING_UP = ["std", "vault-abi", "held"]


def test_the_dependencies_are_compiled_before_the_save(sway, vault):
    for _ in range(2):
        edit(vault.source)
        shown, compiled = vault.round()
        assert compiled == ["vault", *WARMING_UP]
        assert re.findall(r"Compiling \w+ (\S+)", shown) == ["vault"] and "test result" in shown
    take_forc_runs(sway)
    fueldbg("test", sway / "vault", status=101)
    assert take_forc_runs(sway) == []


def test_a_compile_error_is_found_once_and_keeps_no_other_build_waiting(sway, vault):
    sound = vault.source.read_text()
    save(vault.source, sound + "BROKEN")
    shown, compiled = vault.round()
    assert compiled == ["vault", *WARMING_UP]
    assert shown.count("forc failed") == 1 and "test result" not in shown
    assert "test result" in fueldbg("test", sway / "vault", status=101).stdout
    save(vault.source, sound)
    assert "test result" in vault.round()[0]


def test_a_save_that_changes_nothing_compiles_nothing(vault):
    save(vault.source, vault.source.read_text())
    shown, compiled = vault.round()
    assert compiled == WARMING_UP and "test result" in shown


@pytest.mark.parametrize("other", ["vault-abi/src/lib.sw", "vault/Forc.toml", "vault/Forc.lock"])
def test_what_forc_read_before_the_save_is_not_used_once_it_has_changed(sway, vault, other):
    vault.process.kill(signal.SIGSTOP)
    with open(sway / other, "a") as file:
        file.write("\n")
    edit(vault.source)
    vault.process.kill(signal.SIGCONT)
    assert vault.round()[1] == ["std", "vault-abi", "vault", *WARMING_UP]


def test_the_cache_may_be_deleted_while_forc_waits(vault):
    shutil.rmtree(os.path.expandvars("$XDG_CACHE_HOME/fueldbg"))
    edit(vault.source)
    shown, compiled = vault.round()
    assert compiled == ["std", "vault-abi", "vault", *WARMING_UP] and "test result" in shown


def test_the_callers_of_a_contract_are_compiled_with_it(sway, watch):
    router = Ahead(watch, sway / "router", sway / "router/vault/src/main.sw", "vault-abi")
    edit(router.source)
    assert router.round()[1] == ["vault", "router", *WARMING_UP]


def test_a_forc_that_was_not_held_in_time_is_not_used(sway, watch):
    late = Ahead(watch, sway / "orders", sway / "orders/src/main.sw", "std", "rm $folder/gate")
    wait_until(lambda: not glob.glob(os.path.expandvars(AHEAD)))
    edit(late.source)
    shown = next_round(late.process)
    assert re.findall(r"Compiling \w+ (\S+)", shown) == ["std", "orders"]


def test_the_waiting_forc_ends_with_the_watch(vault):
    waiting = children_of(vault.process.pid)
    vault.process.kill(signal.SIGKILL)
    assert waiting and wait_until(lambda: not any(map(is_alive, waiting)))


def test_needs_a_project(debug_object, tmp_path):
    refusal = fueldbg("test", "--watch", debug_object("orders", "tests"), status=2).stderr
    assert "needs a package or a workspace" in refusal
    assert "no Forc.toml" in fueldbg("test", "--watch", cwd=tmp_path, status=1).stderr
