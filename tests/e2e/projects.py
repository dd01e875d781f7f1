"""The `sway` fixture: the example packages, to build with a forc that replays the recordings."""

import shutil

import pytest
from harness import RECORDED, SWAY, TOOLS, run

# The releases of forc that examples/sway/registry is recorded with.
RELEASES = sorted(path.name.removeprefix("forc-") for path in RECORDED.glob("registry/forc-*"))


@pytest.fixture
def sway(tmp_path, monkeypatch):
    """A copy of examples/sway. Release builds have no tests, and edits do not change the code."""
    folder = tmp_path.resolve() / "sway"
    shutil.copytree(SWAY, folder)
    monkeypatch.setenv("FUELDBG_FORC", str(TOOLS / "fake-forc"))
    monkeypatch.setenv("FAKE_FORC_SWAY", str(folder))
    monkeypatch.setenv("FAKE_FORC_LOG", str(folder.with_name("forc.log")))
    return folder


def copy_registry(release, folder, package="registry"):
    """Puts the registry, or another package, in a folder beside the library of that release."""
    run(TOOLS / "make-std", release, folder)
    return shutil.copytree(SWAY / package, folder / package)


def package_of_release(package, release, sway, monkeypatch):
    """The folder of a package that has recordings by release, to build with that forc."""
    monkeypatch.setenv("FAKE_FORC_VERSION", release)
    monkeypatch.setenv("FAKE_FORC_SWAY", str(sway.with_name("release")))
    return copy_registry(release, sway.with_name("release"), package)


@pytest.fixture
def registry(sway, release, monkeypatch):
    """The registry's folder, to build with the `release` of forc that the test is given."""
    return package_of_release("registry", release, sway, monkeypatch)


def take_forc_runs(sway):
    """The builds since the last call, sorted, as `PACKAGE PROFILE`."""
    log = sway.with_name("forc.log")
    runs = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return sorted(runs)
