"""A short seeded run of each fuzz target."""

from pathlib import Path

import pytest
from harness import run

HERE = Path(__file__).parent
TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in HERE.glob("fuzz_*.c"))


@pytest.mark.parametrize("name", TARGETS)
def test_short_run(name):
    assert "DONE" in run(HERE / "run", name, 10, "-seed=1", "-runs=5000").stderr
