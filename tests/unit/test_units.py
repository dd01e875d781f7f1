"""Runs each cmocka program, from the root of the repository."""

from pathlib import Path

import pytest
from harness import BUILD, ROOT, run


@pytest.mark.parametrize("name", sorted(p.stem for p in Path(__file__).parent.glob("test_*.c")))
def test_cmocka(name):
    assert "[  PASSED  ]" in run(BUILD / "tests" / name, cwd=ROOT).stderr
