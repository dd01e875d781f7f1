"""Driving `fueldbg test --watch`."""

import contextlib
import os

import pexpect
from harness import FUELDBG, TIMEOUT


def watching(project, **variables):
    """Starts it on a terminal, where a failure would otherwise open the prompt."""
    options = {"env": os.environ | variables, "encoding": "utf-8", "timeout": TIMEOUT}
    words = ["test", "--watch", str(project)]
    return contextlib.closing(pexpect.spawn(str(FUELDBG), words, **options))


def next_round(process):
    process.expect("Waiting for a file to be saved")
    return process.before


def save(path, text):
    """In one step, as editors do."""
    fresh = path.with_name(".saving")
    fresh.write_text(text)
    fresh.rename(path)
