"""fuel-sim beside fuel-vm: running instructions, and a whole process for a small test."""

import json
import os
import shutil
from pathlib import Path

from fuel_asm import forc_chain, options
from harness import FUEL_SIM, ROOT, run
from measure import WORK, Row, example_package, need, side_by_side
from vm_cases import cases, older_chain

OLDER_PEER = "fuelref-bench-0.65"


def churn_cases():
    package = example_package("churn")
    shutil.copytree(ROOT / "tests/bench/churn", package, dirs_exist_ok=True)
    for profile in ([], ["--release"]):
        lines = run(need("fuelref"), "cases", package, *profile, timeout=None).stdout.splitlines()
        yield from map(json.loads, lines)


def inputs_of(case, chain=None):
    folder = WORK / "vm" / case["name"].replace("/", "-")
    folder.mkdir(parents=True, exist_ok=True)
    files = options(folder, tx=case["tx"], state=case["state"], chain=chain or forc_chain())
    return [*files, "--entry", case["entry"]]


def compare_interpreters(name, inputs, peer="fuelref-bench"):
    theirs = json.loads(run(need(peer), *inputs[1::2], timeout=None).stdout)
    ours = json.loads(run(FUEL_SIM, "bench", *inputs, "--runs", 5, timeout=None).stdout)
    assert ours["steps"] == theirs["steps"], name
    first = json.loads(run(FUEL_SIM, "bench", *inputs, "--runs", 1, timeout=None).stdout)
    armed, plain = ours["breakpoints"]["seconds"], ours["plain"]["seconds"]
    job, beside = (
        "run under 1,000 breakpoints",
        ("fuel-vm, no debugger", theirs["plain"]["seconds"]),
    )
    yield Row("run", name, plain, "s", *beside, "10x")
    yield Row(job, name, armed, "s", *beside, "10x")
    yield Row(job, name, armed, "s", "fuel-sim, no host", plain, "0.97x")
    yield Row("first run of a process", name, first["plain"]["seconds"], "s", *beside)


def compare_on_case(case):
    inputs = inputs_of(case)
    assert json.loads(run(FUEL_SIM, "run", *inputs).stdout) == case["expect"], case["name"]
    yield from compare_interpreters(case["name"], inputs)


def compare_on_given_transactions():
    """Each folder that BENCH_TRANSACTIONS lists has a tx.json, a state.json and a chain.json."""
    for folder in map(Path, os.environ.get("BENCH_TRANSACTIONS", "").split()):
        names = ("tx", "state", "chain")
        inputs = [word for name in names for word in (f"--{name}", folder / f"{name}.json")]
        is_latest = '"V7"' in (folder / "chain.json").read_text()
        peer = "fuelref-bench" if is_latest else OLDER_PEER
        yield from compare_interpreters(folder.name, inputs, peer)


def compare_processes(case):
    inputs = inputs_of(case)
    ours, theirs = side_by_side([FUEL_SIM, "run", *inputs], [need("fuelref"), "run", *inputs])
    yield Row("fuel-sim run", case["name"], ours.seconds, "s", "fuelref run", theirs.seconds)
    yield Row("fuel-sim run", case["name"], ours.megabytes, "MB", "fuelref run", theirs.megabytes)


def measure():
    recorded = cases("programs")
    for profile in ("debug", "release"):
        yield from compare_on_case(recorded[f"crunch/{profile}/checksum_matches"])
    for case in churn_cases():
        yield from compare_on_case(case)
        older = inputs_of(case, older_chain(6))
        yield from compare_interpreters(f"{case['name']} on 0.65", older, OLDER_PEER)
    yield from compare_on_given_transactions()
    for name in ("orders/debug/prices_the_sample_order", "router/debug/spreads_a_deposit"):
        yield from compare_processes(recorded[name])
