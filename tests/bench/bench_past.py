"""Values from the past: how many stay unknown, and what a stop with all of them costs.

BENCH_PROTOCOL="DIR TEST" also measures a test of any package, built by the forc on PATH.
"""

import os
import re
import statistics
import time

from debugger import debugging
from measure import Row, example_package, generated_package

STOPS = 500
VARIABLE = re.compile(r"^ +\w+ = (.)", re.M)


def walk(name, *arguments):
    """Steps through a run, and shows every variable of every frame at each stop."""
    times, initials = [], []
    with debugging(*arguments) as debugger:
        for _ in range(STOPS):
            start = time.perf_counter()
            debugger.send("step\nbacktrace full")
            text = debugger.receive()
            if "error:" in text or "Failure:" in text:
                break
            times.append(time.perf_counter() - start)
            initials += VARIABLE.findall(text)
    yield Row("variables that are not known", name, 100 * initials.count("<") / len(initials), "%")
    yield Row("a stop with all its values", name, statistics.median(times), target="under 5 ms")
    yield Row("the same, 99th percentile", name, statistics.quantiles(times, n=100)[-1])


def measure():
    runs = {
        "orders": ["run", example_package("orders")],
        "usual": ["run", generated_package("usual")],
    }
    if "BENCH_PROTOCOL" in os.environ:
        folder, test = os.environ["BENCH_PROTOCOL"].rsplit(maxsplit=1)
        runs[test] = ["test", folder, "--name", test]
    for name, arguments in runs.items():
        yield from walk(f"{name}, debug", *arguments)
        yield from walk(f"{name}, release", *arguments, "--release")
