"""Profile and coverage beside single-stepping fuel-vm, and the views at each size."""

import json
import os

from bench_vm import inputs_of
from harness import FUELDBG, fueldbg, run
from measure import (
    SIZES,
    WORK,
    Row,
    example_package,
    generated_object,
    generated_package,
    need,
    side_by_side,
)
from vm_cases import cases


def count_crunch():
    inputs = inputs_of(cases("programs")["crunch/debug/checksum_matches"])
    theirs = json.loads(run(need("fuelref-bench"), *inputs[1::2], timeout=None).stdout)
    stepping = theirs["stepping"]["seconds"]
    test = [example_package("crunch"), "--name", "checksum_matches"]
    for command in ("profile", "coverage"):
        [ours] = side_by_side([FUELDBG, command, *test])
        yield Row(command, "crunch", ours.seconds, "s", "fuel-vm, stepping", stepping, "10x")


TEST = """
#[test]
fn copy_{0}() {{
    let vault = abi(Vault, CONTRACT_ID);
    assert(vault.deposit({0}, 1000) == 1000);
    assert(vault.withdraw({0}, 400) < 1000);
}}
"""


def count_suites():
    for count in (20, 200):
        vault = example_package("vault")
        with (vault / "src/main.sw").open("a") as source:
            source.writelines(TEST.format(number) for number in range(count))
        fueldbg("build", vault, "--tests", timeout=None)  # or forc's memory would count
        for command in ("profile", "coverage"):
            [cost] = side_by_side([FUELDBG, command, vault, "--filter", "copy_"], runs=3)
            yield Row(command, f"{count} tests", cost.seconds)
            yield Row(f"{command}, memory", f"{count} tests", cost.megabytes, "MB")


def measure():
    yield from count_crunch()
    yield from count_suites()
    page = WORK / "page.html"
    for size in SIZES:
        path, package = generated_object(size), generated_package(size)
        jobs = {
            "show": ["show", path],
            "show main": ["show", path, "main"],
            "show --html": ["show", path, "--html", page],
            "profile --html --folded": ["profile", path, "--html", page, "--folded", os.devnull],
            "coverage --lcov": ["coverage", package, "--lcov", os.devnull],
        }
        costs = side_by_side(*([FUELDBG, *words] for words in jobs.values()), runs=5)
        for job, cost in zip(jobs, costs, strict=True):
            yield Row(job, size, cost.seconds)
