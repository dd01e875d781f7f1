"""Runs each cmocka program, from the root of the repository."""

from pathlib import Path

import pytest
from caps import cap, capped  # noqa: F401
from harness import BUILD, ROOT, run


@pytest.mark.parametrize("name", sorted(p.stem for p in Path(__file__).parent.glob("test_*.c")))
@capped
def test_cmocka(name):
    assert "[  PASSED  ]" in run(BUILD / "tests/unit" / name, cwd=ROOT).stderr
