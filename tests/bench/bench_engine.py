"""Long steps and whole test runs, timed through the command language over a pipe."""

import json
import statistics
import time

from bench_vm import inputs_of
from debugger import debugging
from harness import FUELDBG, fueldbg, run
from measure import Row, example_package, need, side_by_side
from vm_cases import cases


def seconds(debugger, *commands):
    start = time.perf_counter()
    debugger.send("\n".join(commands))
    output = debugger.receive()
    elapsed = time.perf_counter() - start
    assert "error:" not in output, output
    return elapsed


def fuel_vm_on_crunch():
    inputs = inputs_of(cases("programs")["crunch/debug/checksum_matches"])
    timed = run(need("fuelref-bench"), *inputs[1::2], timeout=None)
    return json.loads(timed.stdout)["plain"]["seconds"]


def crunch():
    package = example_package("crunch")
    fueldbg("build", package, timeout=None)
    theirs = fuel_vm_on_crunch()
    jobs = {
        "next over the longest call": (["next 2"], "next"),
        "reverse-next from the end": (["continue"], "reverse-next"),
        "reverse-next over the longest call": (["next 3"], "reverse-next"),
        "reverse-continue to the first call": (["continue", "break count_primes"], "rc"),
        "run under a false condition": (["break main.sw:52 if parent == 1000000"], "continue"),
        "run under a false watchpoint": (["tbreak 31", "c", "watch found if found == 9999"], "c"),
    }
    for job, (before, command) in jobs.items():
        times = []
        for _ in range(7):
            with debugging("run", package) as debugger:
                debugger(*before)
                times.append(seconds(debugger, command))
        peer = "fuel-vm, whole run"
        yield Row(job, "crunch", statistics.median(times), "s", peer, theirs, "2x")


def tests(name):
    package = example_package(name)
    commands = [FUELDBG, "test"], [need("forc"), "test"]
    ours, theirs = side_by_side(*commands, cwd=package, statuses=(0, 101), runs=5)
    yield Row("test, unchanged project", name, ours.seconds, "s", "forc test", theirs.seconds, "2x")


def measure():
    yield from crunch()
    for name in ("orders", "vault", "crunch"):
        yield from tests(name)
