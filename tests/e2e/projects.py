"""The `sway` fixture: the example packages, to build with a forc that replays the recordings."""

import shutil

import pytest
from harness import SWAY, TOOLS


@pytest.fixture
def sway(tmp_path, monkeypatch):
    """A copy of examples/sway. Release builds have no tests, and edits do not change the code."""
    folder = tmp_path.resolve() / "sway"
    shutil.copytree(SWAY, folder)
    monkeypatch.setenv("FUELDBG_FORC", str(TOOLS / "fake-forc"))
    monkeypatch.setenv("FAKE_FORC_SWAY", str(folder))
    monkeypatch.setenv("FAKE_FORC_LOG", str(folder.with_name("forc.log")))
    return folder


def take_forc_runs(sway):
    """The builds since the last call, sorted, as `PACKAGE PROFILE`."""
    log = sway.with_name("forc.log")
    runs = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return sorted(runs)
