"""What the benchmarks share: timing, the peers, generated inputs and the table of results.

A bench_AREA.py defines `measure()`, which yields a Row for each figure.
"""

import os
import random
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, SWAY, TOOLS, fueldbg, run

WORK = BUILD / "bench"
# Inputs are generated from this seed. Set another to measure on programs not seen before.
SEED = int(os.environ.get("BENCH_SEED", "1"))
# Functions for make-large: about 1,000, 25,000 and 190,000 instructions. With many more, forc 0.72
# panics, as the data section outgrows its offsets.
SIZES = {"small": 10, "usual": 240, "ten times": 1800}


@dataclass
class Row:
    job: str
    input: str
    ours: float
    unit: str = "s"  # or "MB", or a count
    peer: str = ""
    theirs: float | None = None
    target: str = ""  # as in "5x"


@dataclass
class Cost:
    seconds: float
    megabytes: float


def need(program):
    """The path of a peer. A missing one ends the benchmark."""
    return shutil.which(program) or sys.exit(f"{program} is not on PATH: see docs/performance.md")


def run_once(command, stdin=None, cwd=None, statuses=(0,)):
    with open(stdin or os.devnull, "rb") as source:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        start = time.perf_counter()
        done = subprocess.run([str(word) for word in command], stdin=source, cwd=cwd, **quiet)
        seconds = time.perf_counter() - start
    if done.returncode not in statuses:
        sys.exit(f"exit status {done.returncode}: {command}")
    return seconds


def side_by_side(*commands, runs=9, **options):
    """The median time and peak memory of each whole process, run in turn after one warm-up."""
    WORK.mkdir(parents=True, exist_ok=True)
    peak, megabytes = WORK / "peak", []
    for command in commands:
        run_once([need("time"), "-q", "-f", "%M", "-o", peak, *command], **options)
        megabytes.append(int(peak.read_text()) / 1024)
    times = [[] for _ in commands]
    order = random.Random(SEED)
    for _ in range(runs):
        # In a fixed order, one command would always start in the wake of the heaviest.
        for index in order.sample(range(len(commands)), len(commands)):
            times[index].append(run_once(commands[index], **options))
    medians = map(statistics.median, times)
    return [Cost(*pair) for pair in zip(medians, megabytes, strict=True)]


def generated_package(size):
    """The folder of a generated script package, for a key of SIZES."""
    folder = WORK / f"large-{SIZES[size]}-{SEED}"
    if not folder.exists():
        run(TOOLS / "make-large", SIZES[size], folder, "--seed", SEED)
    return folder


def generated_object(size):
    """That package's debug object, built with the real forc."""
    need("forc")
    path = generated_package(size).with_suffix(".debug")
    fueldbg("build", generated_package(size), "-o", path, timeout=None)
    return path


def example_package(name):
    """A copy of one of the example packages, to build in."""
    shutil.copytree(SWAY, WORK / "sway", dirs_exist_ok=True)
    return Path(WORK / "sway" / name)
