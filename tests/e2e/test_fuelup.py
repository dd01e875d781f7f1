"""Builds through a stand-in for fuelup, and with build profiles."""

import os
import shutil
import subprocess
import tomllib

import pytest
from harness import FUELDBG, TIMEOUT, TOOLS, fueldbg, run
from projects import take_forc_runs

DEFAULT = "latest-x86_64-unknown-linux-gnu"
TESTNET = "testnet-x86_64-unknown-linux-gnu"


@pytest.fixture
def forc(sway, tmp_path, monkeypatch):
    """fuelup's forc, whose default is 0.72.0. Each build adds `PACKAGE VERSION` to the log."""
    program = tmp_path / "home/.fuelup/bin/forc"
    program.parent.mkdir(parents=True)
    program.symlink_to(TOOLS / "fake-fuelup")
    (tmp_path / "home/.fuelup/settings.toml").write_text(f'default_toolchain = "{DEFAULT}"\n')
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("FUELDBG_FORC", str(program))
    log = os.environ["FAKE_FORC_LOG"]
    monkeypatch.delenv("FAKE_FORC_LOG")
    monkeypatch.setenv("FAKE_FORC_HOOK", f'echo "$FAKE_FORC_PACKAGES $FAKE_FORC_VERSION" >> {log}')
    run(program, "add", "0.72.0", DEFAULT)
    return program


def pin(folder, compiler=None):
    components = f'[components]\nforc = "{compiler}"\n' if compiler else ""
    (folder / "fuel-toolchain.toml").write_text(f'[toolchain]\nchannel = "testnet"\n{components}')


def build_twice(*arguments):
    fueldbg("build", *arguments)
    fueldbg("build", *arguments)


def test_the_first_build_with_a_pinned_version(sway, forc):
    pin(sway / "gate", "0.72.1")
    assert "Adding component forc v0.72.1" in fueldbg("build", sway / "gate").stderr
    assert fueldbg("build", sway / "gate").stderr == ""
    assert take_forc_runs(sway) == ["gate 0.72.1"]


def test_an_error_of_fuelup_is_shown(sway, forc):
    pin(sway / "gate", "0.9.9")
    assert "there is no such release" in fueldbg("build", sway / "gate", status=1).stderr
    assert "there is no such release" in fueldbg("doctor", cwd=sway / "gate", status=1).stdout


@pytest.mark.parametrize("package", ["gate", "vault-abi"])
def test_an_error_of_fuelup_in_place_of_the_build_is_shown(sway, tmp_path, monkeypatch, package):
    script = tmp_path / "forc"
    script.write_text('#!/bin/sh\n[ "$1" = --version ] && echo forc 0.72.1 || echo No link\n')
    script.chmod(0o755)
    monkeypatch.setenv("FUELDBG_FORC", str(script))
    assert "forc failed: No link" in fueldbg("test", sway / package, status=1).stderr


@pytest.mark.parametrize("toolchain", [DEFAULT, TESTNET])
def test_a_switch_to_a_stored_version_is_noticed(sway, forc, toolchain):
    if toolchain == TESTNET:
        pin(sway / "gate")
    run(forc, "add", "0.72.1", toolchain)
    build_twice(sway / "gate")
    run(forc, "add", "0.72.0", toolchain)
    build_twice(sway / "gate")
    assert take_forc_runs(sway) == ["gate 0.72.0", "gate 0.72.1"]


def test_a_change_to_a_local_compiler_is_noticed(sway, forc):
    pin(sway / "gate", "../own-forc")
    for version in ("0.72.1", "0.72.10"):
        run(forc, "add", version, "spare")
        shutil.copy(forc.parent.parent / "toolchains/spare/bin/forc", sway / "own-forc")
        build_twice(sway / "gate")
    assert take_forc_runs(sway) == ["gate 0.72.1", "gate 0.72.10"]


def test_projects_with_other_pins_do_not_make_each_other_stale(sway, forc):
    pin(sway / "gate", "0.72.1")
    pin(sway / "orders", "0.72.2")
    for package in ("gate", "orders", "crunch") * 2:
        fueldbg("build", sway / package)
    assert take_forc_runs(sway) == ["crunch 0.72.0", "gate 0.72.1", "orders 0.72.2"]


def test_a_contract_dependency_gets_the_compiler_of_the_root(sway, forc):
    pin(sway / "router/router", "0.72.1")
    pin(sway / "router/vault", "0.72.2")
    for package in ("vault", "router") * 2:
        fueldbg("build", sway / "router" / package)
    assert take_forc_runs(sway) == ["router vault 0.72.1", "vault 0.72.2"]


def test_builds_at_once_each_get_their_own_compiler(sway, forc):
    versions = {"gate": "0.72.3", "orders": "0.72.2", "router": "0.72.1"}
    for package, version in versions.items():
        pin(sway / package, version)
    builds = [
        subprocess.Popen([FUELDBG, "build", "--tests", sway / package], stdout=subprocess.DEVNULL)
        for package in versions
    ]
    assert [build.wait(TIMEOUT) for build in builds] == [0, 0, 0]
    assert take_forc_runs(sway) == ["gate 0.72.3", "orders 0.72.2", "router vault 0.72.1"]


def add_profile(package, name, level=1):
    with (package / "Forc.toml").open("a") as manifest:
        manifest.write(f"\n[build-profile.{name}]\noptimization-level = {level}\n")


@pytest.mark.parametrize("command", ["build", "run", "test", "profile", "coverage"])
def test_a_build_profile_reaches_forc(sway, command):
    add_profile(sway / "orders", "small")
    fueldbg(command, sway / "orders", "--build-profile", "small", status=None)
    assert take_forc_runs(sway) == ["orders small"]


def test_profiles_are_kept_apart_and_named_rightly(sway):
    add_profile(sway / "gate", "small")
    for options in (
        ["--release"],
        [],
        *(["--build-profile", name] for name in ("small", "release")),
    ):
        build_twice(sway / "gate", *options)
    assert take_forc_runs(sway) == ["gate debug", "gate release", "gate small"]
    wrong = fueldbg("build", sway / "gate", "--build-profile", "smal", status=1)
    assert "no build profile named smal, only release, debug, small" in wrong.stderr
    fueldbg("build", sway / "gate", "--build-profile", "small", "--release", status=2)


def test_a_profile_of_another_member_counts(sway):
    for level in (0, 1):
        shutil.copy(TOOLS / "../../examples/sway/router/router/Forc.toml", sway / "router/router")
        add_profile(sway / "router/router", "small", level)
        build_twice(sway / "router/vault", "--build-profile", "small")
    assert take_forc_runs(sway) == ["vault small"] * 2


def test_a_contract_dependency_gets_the_profile_of_the_root(sway, tmp_path, monkeypatch):
    (sway / "router/Forc.toml").unlink()
    add_profile(sway / "router/router", "small")
    add_profile(sway / "router/vault", "small", level=0)
    kept = f"{tmp_path}/${{PWD##*/}}"
    monkeypatch.setenv("FAKE_FORC_HOOK", f"cp Forc.toml {kept}.toml; cp src/main.sw {kept}.sw")
    build_twice(sway / "router/router", "--build-profile", "small")
    assert take_forc_runs(sway) == ["router small", "vault small"]
    manifest = tomllib.loads((tmp_path / "vault.toml").read_text())
    assert manifest["build-profile"] == {"small": {"optimization-level": 1}}
    assert (tmp_path / "vault.sw").read_text() == (sway / "router/vault/src/main.sw").read_text()
    assert os.path.samefile(manifest["dependencies"]["std"]["path"], sway / "lean-std")
