"""Calls with no metadata are found in the source, also where it does not run as it is written."""

import re

import pytest
from harness import fueldbg
from packed import PACKAGES

SOURCE = (PACKAGES / "unordered/src/main.sw").read_text().splitlines()


@pytest.mark.parametrize(
    ("function", "expected"),
    [
        # `refund` calls `stamp` too, but it is not inlined.
        ("leaves_through_a_caller", [["let stamped = stamp(claim);"]]),
        # The arm that returns comes first in the code, and last in the IR.
        (
            "leaves_through_the_same",
            [["let refused = stamp(claim);"], ["let stamped = stamp(claim);"]],
        ),
        ("fills_out_of_order", [["first: stamp(one),"], ["second: stamp(other),"]]),
        (
            "wraps_then_calls",
            [["stamp(claim)", "first: restamp(claim),"], ["second: stamp(doubled(claim)),"]],
        ),
    ],
)
def test_each_call_has_the_lines_that_make_it(recorded, function, expected):
    unordered = recorded("unordered", "release")
    shown = fueldbg("show", unordered, function).stdout
    stacks = [
        fueldbg("addr2line", "-e", unordered, "-i", jump).stdout
        for jump in re.findall(r"(0x\w+) +jal.* -> stamp\b", shown)
    ]
    lines = [re.findall(r"main.sw:(\d+)", stack) for stack in stacks]
    assert [[SOURCE[int(line) - 1].strip() for line in stack] for stack in lines] == expected
