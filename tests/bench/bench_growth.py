"""Costs that must not grow with what they do not touch: the stack, breakpoints, the program."""

import random
import re
import shutil

from bench_engine import seconds
from debugger import debugging
from harness import ROOT
from measure import SEED, SIZES, Row, example_package, generated_object, generated_package

ROUNDS = 500


def log_points():
    package = example_package("descent")
    shutil.copytree(ROOT / "tests/bench/descent", package, dirs_exist_ok=True)
    for depth in (5, 500, 2000):
        with debugging("test", package, "--name", f"depth_{depth}") as debugger:
            debugger("tbreak main.sw:13", "continue", 'logpoint 15, "{round}"', "tbreak 17")
            each = seconds(debugger, "continue") / ROUNDS
            yield Row("a hit of a log point, in a loop", f"{depth} calls deep", each)
        with debugging("test", package, "--name", f"depth_{depth}") as debugger:
            debugger("tbreak dive", "continue", 'logpoint 11, "{depth}"', "tbreak 13")
            if depth >= ROUNDS:
                each = seconds(debugger, "continue") / depth
                yield Row("a hit of a log point, in each call", f"to {depth} calls deep", each)


def statements(size):
    """The places of a generated program's assignments, in a random order."""
    found = [
        f"{path.name}:{number}"
        for path in sorted(generated_package(size).glob("src/part*.sw"))
        for number, line in enumerate(path.read_text().splitlines(), 1)
        if re.match(r" *(let|acc =|if|while|i\d+ \+=)", line)
    ]
    return random.Random(SEED).sample(found, len(found))


def set_breakpoints(debugger, places):
    """In batches whose output fits a pipe."""
    batches = (places[start : start + 100] for start in range(0, len(places), 100))
    return sum(seconds(debugger, *(f"break {place}" for place in batch)) for batch in batches)


def breakpoints(size):
    program, places = generated_object(size), statements(size)
    with debugging("run", program) as debugger:
        some = places[:ROUNDS]
        yield Row("set a breakpoint", size, set_breakpoints(debugger, some) / len(some))
    for count in (500, 5000) if len(places) >= 5000 else ():
        with debugging("run", program) as debugger:
            debugger("continue")
            set_breakpoints(debugger, places[:count])
            total = sum(seconds(debugger, *["reverse-continue"] * 100) for _ in range(4))
            yield Row("reverse-continue", f"{count} breakpoints", total / 400)


def measure():
    yield from log_points()
    for size in SIZES:
        yield from breakpoints(size)
