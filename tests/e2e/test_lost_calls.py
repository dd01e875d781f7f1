"""Calls with no metadata are found in the source, also where it does not run as it is written."""

import re

import pytest
from harness import TOOLS, fueldbg, run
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


def use_old_library(sources):
    (sources.parents[1] / "lean-std").unlink()
    run(TOOLS / "make-std", "0.66.4", sources.parents[1])


def test_a_method_that_only_forwards_keeps_its_frame(recorded):
    forwards = recorded("forwards", "release", use_old_library)
    shown = fueldbg("show", forwards, "__entry").stdout
    [jump] = re.findall(r"(0x\w+) +jmp.* -> halves\b", shown)
    frames = fueldbg("addr2line", "-e", forwards, "-fips", jump).stdout.splitlines()
    assert frames[0].startswith("halves at main.sw:16") and "__entry" in frames[1]
