"""fuel-sim beside fuel-vm: running instructions, and a whole process for a small test."""

import json
import shutil

from fuel_asm import forc_chain, options
from harness import FUEL_SIM, ROOT, run
from measure import WORK, Row, example_package, need, side_by_side
from vm_cases import cases


def churn_cases():
    package = example_package("churn")
    shutil.copytree(ROOT / "tests/bench/churn", package, dirs_exist_ok=True)
    for profile in ([], ["--release"]):
        lines = run(need("fuelref"), "cases", package, *profile, timeout=None).stdout.splitlines()
        yield from map(json.loads, lines)


def inputs_of(case):
    folder = WORK / "vm" / case["name"].replace("/", "-")
    folder.mkdir(parents=True, exist_ok=True)
    files = options(folder, tx=case["tx"], state=case["state"], chain=forc_chain())
    return [*files, "--entry", case["entry"]]


def compare_interpreters(case, target):
    inputs = inputs_of(case)
    assert json.loads(run(FUEL_SIM, "run", *inputs).stdout) == case["expect"], case["name"]
    theirs = json.loads(run(need("fuelref-bench"), *inputs[1::2], timeout=None).stdout)
    ours = json.loads(run(FUEL_SIM, "bench", *inputs, "--runs", 9, timeout=None).stdout)
    armed, name = ours["breakpoints"]["seconds"], case["name"]
    job = "run under 1,000 breakpoints"
    yield Row(job, name, armed, "s", "fuel-vm, no debugger", theirs["plain"]["seconds"], target)
    yield Row(job, name, armed, "s", "fuel-sim, no host", ours["plain"]["seconds"], "0.97x")


def compare_processes(case):
    inputs = inputs_of(case)
    ours, theirs = side_by_side([FUEL_SIM, "run", *inputs], [need("fuelref"), "run", *inputs])
    yield Row("fuel-sim run", case["name"], ours.seconds, "s", "fuelref run", theirs.seconds)
    yield Row("fuel-sim run", case["name"], ours.megabytes, "MB", "fuelref run", theirs.megabytes)


def measure():
    recorded = cases("programs")
    for profile in ("debug", "release"):
        yield from compare_interpreters(recorded[f"crunch/{profile}/checksum_matches"], "8x")
    for case in churn_cases():
        yield from compare_interpreters(case, "3x")
    for name in ("orders/debug/prices_the_sample_order", "router/debug/spreads_a_deposit"):
        yield from compare_processes(recorded[name])
