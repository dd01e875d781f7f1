"""What the store keeps, and `fueldbg store`."""

import os
import shutil
from pathlib import Path

import pytest
from harness import RECORDED, TOOLS, fueldbg


@pytest.fixture
def cache(sway):
    return Path(os.environ["XDG_CACHE_HOME"], "fueldbg")


@pytest.fixture
def edit(sway, tmp_path, monkeypatch):
    """Each call changes the vault's source, and a constant in the code that forc then writes."""
    forc, number = tmp_path / "forc", tmp_path / "number"
    forc.write_text(f"""#!/bin/sh
        {TOOLS}/fake-forc "$@" | sed '/TARGET BYTECODE/d'
        [ "$4" = --output-directory ] || exit 0
        cat {number} >> "$5"/vault.bin""")
    forc.chmod(0o755)
    monkeypatch.setenv("FUELDBG_FORC", str(forc))

    def edit(edition):
        number.write_text(f"{edition:8}")
        with (sway / "vault/src/main.sw").open("a") as source:
            source.write("\n")

    edit(0)
    return edit


def listed(*arguments):
    """The hash and the build of each object."""
    *rows, total = fueldbg("store", *arguments).stdout.splitlines()
    assert total.startswith(f"{len(rows)} object")
    return [(row[:12], row[14:27].strip()) for row in rows]


def builds(*arguments):
    return sorted(build for _, build in listed(*arguments))


def test_debug_and_test_builds_are_superseded_and_release_builds_stay(sway, edit, cache):
    for edition in range(3):
        edit(edition)
        for options in (["--tests"], ["--release"], ["--release", "--tests"]):
            fueldbg("build", sway / "vault", *options)
    # This forc gives the same code for the tests of both profiles.
    assert builds() == ["debug", "release", "release", "release", "release tests"]
    assert len(list((cache / "objects").iterdir())) == 5


def test_a_profile_of_the_users_own_may_be_deployed(sway, edit):
    with (sway / "vault/Forc.toml").open("a") as manifest:
        manifest.write("\n[build-profile.small]\noptimization-level = 1\n")
    for edition in range(2):
        edit(edition)
        fueldbg("build", sway / "vault", "--build-profile", "small")
    assert builds("prune") == [] and builds() == ["small"] * 2


@pytest.mark.parametrize("damage", [shutil.rmtree, lambda at: next(at.iterdir()).write_text("[")])
def test_objects_from_before_the_ledger_stay_even_if_built_again(sway, edit, cache, damage):
    stored = Path(fueldbg("build", sway / "vault").stdout.strip()).read_bytes()
    damage(cache / "ledger")
    for edition in range(3):
        edit(edition)
        fueldbg("build", sway / "vault")
    assert builds() == ["debug", "unknown"]
    assert builds("prune") == ["debug"]
    [kept] = (cache / "objects").iterdir()
    assert (RECORDED / "vault/debug/program.bin").read_bytes() + b"       0" in stored
    assert b"       0" in kept.read_bytes()


def test_superseding_outlasts_the_cache_of_builds(sway, edit, cache):
    fueldbg("build", sway / "vault")
    shutil.rmtree(cache / "builds")
    edit(1)
    fueldbg("build", sway / "vault")
    assert builds() == ["debug"]


def test_prune_takes_what_it_is_told_to(sway, cache):
    for package in ("gate", "orders", "vault"):
        for options in ([], ["--release"]):
            fueldbg("build", sway / package, *options)
    assert f"gate  {sway}/gate\n" in fueldbg("store", "list").stdout
    assert len(listed("prune", "--all", "--dry-run")) == len(listed()) == 6
    assert builds("prune", "--all", "--older-than", "1") == []
    assert builds("prune", "--package", "gate") == ["debug"]
    assert builds("prune") == ["debug"] * 2
    assert "kept 3 that may be deployed" in fueldbg("store", "prune").stderr
    [(gate, _)], [(orders, _)] = listed("-p", "gate"), listed("-p", "orders")
    assert listed("prune", f"0x{gate}") == [(gate, "release")]
    os.utime(next(cache.glob(f"objects/{orders}*")), (0, 0))
    assert listed("prune", "--all", "--older-than", "30") == [(orders, "release")]
    (cache / "objects/broken.debug").write_text("no object")
    assert builds("prune", "--all") == ["damaged", "release"]
    assert listed() == [] and not list((cache / "ledger").iterdir())
    fueldbg("build", sway / "gate", "--release")
    assert listed() == [(gate, "release")]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["clear"], 2, "list or prune"),
        (["prune", "0"], 2, "at least its first 6 digits"),
        (["prune", "abcdef"], 1, "no object of the code abcdef"),
    ],
)
def test_refusals(sway, arguments, status, message):
    assert message in fueldbg("store", *arguments, status=status).stderr
