"""The recorded package `bygone`, whose values are gone from its registers soon after their use."""

import pytest
from debugger import debugging
from packed import PACKAGES

TEXT = (PACKAGES / "bygone/src/main.sw").read_text().splitlines()
PROFILES = pytest.mark.parametrize("profile", ["debug", "release"])


def line_of(text):
    [line] = [number for number, line in enumerate(TEXT, 1) if text in line]
    return line


def bygone(recorded, profile, owed=70, rounds=3):
    """With 70 owed it fails at the end, in `settle`."""
    return debugging("run", recorded("bygone", profile), owed, rounds)
