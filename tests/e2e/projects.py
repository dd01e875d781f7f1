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


def copy_registry(release, folder):
    """Puts the registry in a folder, beside the library in that release's form."""
    run(TOOLS / "make-std", release, folder)
    shutil.copytree(SWAY / "registry", folder / "registry")
    return folder / "registry"


@pytest.fixture
def registry(sway, release, monkeypatch):
    """The registry's folder, to build with the `release` of forc that the test is given."""
    monkeypatch.setenv("FAKE_FORC_VERSION", release)
    monkeypatch.setenv("FAKE_FORC_SWAY", str(sway.with_name("release")))
    return copy_registry(release, sway.with_name("release"))


def take_forc_runs(sway):
    """The builds since the last call, sorted, as `PACKAGE PROFILE`."""
    log = sway.with_name("forc.log")
    runs = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return sorted(runs)
