"""What all commands share: help, usage errors, and the doctor."""

import os
import re

import pytest
from harness import FUEL_SIM, FUELDBG, fueldbg, run


@pytest.mark.parametrize("program", [FUELDBG, FUEL_SIM], ids=lambda path: path.name)
def test_every_command_has_help_with_an_example(program):
    names = re.findall(r"^  (\S+) ", run(program, "--help").stdout, re.M)
    assert "run" in names
    for name in names:
        example = run(program, name, "--help").stdout.split("Example:")[1]
        assert name in example


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["atach"], "did you mean attach?"),
        (["show", "x", "--htlm", "y"], "did you mean --html?"),
        (["show", "x", "--html"], "--html needs a value"),
        (["show", "x", "--html", "--library"], "--html needs a value"),
        (["show"], "expected OBJECT"),
        (["show", "a", "b", "c"], "unexpected argument 'c'"),
        (["profile", "--top", "many"], "--top takes a whole number"),
        (["\x1b[2J"], r"\x1b[2J"),
    ],
)
def test_bad_usage_names_the_mistake(arguments, message):
    done = fueldbg(*arguments, status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_output_that_cannot_be_written_is_a_failure(debug_object):
    done = run("sh", "-c", '"$0" show "$1" >/dev/full', FUELDBG, debug_object("orders"), status=1)
    assert "No space left on device" in done.stderr


def with_forc(folder, version):
    if version:
        (folder / "forc").write_text(f"#!/bin/sh\necho forc {version}\n")
        (folder / "forc").chmod(0o755)
    return {"env": os.environ | {"PATH": str(folder)}}


def test_doctor_says_how_to_get_forc(tmp_path):
    assert "install it with fuelup" in fueldbg("doctor", status=1, **with_forc(tmp_path, "")).stdout


@pytest.mark.parametrize(
    "version, is_old", [("0.72.1", False), ("0.61.0", False), ("0.60.0", True)]
)
@pytest.mark.parametrize("command", ["doctor", "--version"])
def test_the_version_of_forc_and_the_daemon_are_told(tmp_path, command, version, is_old):
    output = fueldbg(command, **with_forc(tmp_path, version)).stdout
    assert f"{version} at {tmp_path}/forc" in output
    assert ("lines only" in output) == is_old
    assert "not running" in output
