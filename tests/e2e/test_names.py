"""Raw identifiers, which are shown bare and typed with their `r#` or without; and renamed items."""

import re

import pytest
from harness import commands, fueldbg
from lcov import cover


@pytest.mark.parametrize("profile", ["debug", "release"])
def test_functions_have_their_frames_and_counts(recorded, tmp_path, profile):
    program = recorded("keywords", profile)
    fueldbg("verify", program)
    output = fueldbg("run", program, *commands("break r#match", "continue", "backtrace")).stdout
    assert re.findall(r"^#\d+ (\w+) .*:(\d+):\d+$", output, re.M) == [
        ("match", "13"),
        ("main", "21"),
    ]
    assert "returned 41" in output
    _, files = cover(tmp_path, program, "--main")
    assert files["keywords/src/trait.sw"]["functions"] == {"struct::fn": 1}


def test_values_are_printed(recorded):
    names = ["r#type", "type", "r#in.r#let", "r#in", "r#const"]
    script = ["break main.sw:15", "continue", *(f"print {name}" for name in names)]
    output = fueldbg("run", recorded("keywords", "debug"), *commands(*script)).stdout
    values = re.findall(r"^\S+ = (.*)$", output, re.M)
    assert values == ["20", "20", "40", "struct { let: 40 }", "2"]


def test_an_item_is_known_by_the_name_that_it_is_exported_under(recorded, tmp_path):
    program = recorded("renamed", "debug")
    output = fueldbg("run", program, *commands("break room", "continue", "print held")).stdout
    assert "= Box { weight: 5 }" in output
    _, files = cover(tmp_path, program, "--main")
    assert files["renamed/src/parts.sw"]["functions"] == {"limit": 1}
