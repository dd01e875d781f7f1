"""Where the programs and fixtures are, and how tests run them."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("FUELDBG_BUILD", ROOT / "build"))
FUELDBG = BUILD / "bin/fueldbg"
FUEL_SIM = BUILD / "bin/fuel-sim"
SWAY = ROOT / "examples/sway"
RECORDED = ROOT / "examples/recorded"
TOOLS = ROOT / "tests/tools"
RECORDED_IN = "/home/dev/sway"
PREFIX_MAP = f"{RECORDED_IN}={SWAY}"
SANITIZED = BUILD.name == "sanitize"
TIMEOUT = 120


def run(*command, status=0, **options):
    """Runs a command to its end, and checks its exit status unless `status` is None."""
    options = {"text": True, "timeout": TIMEOUT} | options
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run([str(word) for word in command], capture_output=True, **options)
    assert status in (None, done.returncode), (
        f"exit {done.returncode}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    )
    return done


def fueldbg(*arguments, **options):
    return run(FUELDBG, *arguments, **options)


def convert_arguments(package, profile="debug", sources=SWAY):
    """The inputs of `fueldbg convert` for a recorded build."""
    folder = RECORDED / package / profile
    arguments = ["--bytecode", folder / "program.bin", "--map", folder / "map.json"]
    arguments += ["--abi", folder / "abi.json", "--prefix-map", f"{RECORDED_IN}={sources}"]
    listing = folder / "listing.txt"
    return arguments + (["--listing", listing] if listing.exists() else [])


def commands(*lines):
    """The options that run debugger commands in a batch."""
    return ["--batch", *(word for line in lines for word in ("-ex", line))]
