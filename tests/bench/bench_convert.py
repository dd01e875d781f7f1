"""fueldbg convert beside the build whose output it reads. The aim is under 5% of its time.

With FORC_IMPLICIT_STD_PATH set, it also converts a small contract on the real standard library.
"""

import os
import time

from bench_build import write_project
from harness import FUELDBG, TOOLS, run
from measure import SEED, SIZES, WORK, Row, example_package, generated_package, need, side_by_side


def huge_package(count):
    folder = WORK / f"huge-{count}-{SEED}"
    run(TOOLS / "make-large", count, folder, "--seed", SEED, "--huge")
    return folder


def rows_for(label, package):
    out = package / "converted"
    out.mkdir(exist_ok=True)
    build = [need("forc"), "build", "--offline", "-p", package, "--output-directory", out]
    start = time.perf_counter()
    run(*build, timeout=None)
    theirs = time.perf_counter() - start

    listed = ["-g", out / "map.json", "--ir", "final", "print-md", "--asm", "final"]
    (out / "listing.txt").write_text(run(*build, *listed, timeout=None).stdout)
    inputs = ["--bytecode", next(out.glob("*.bin")), "--map", out / "map.json"]
    inputs += ["--listing", out / "listing.txt"]
    (ours,) = side_by_side([FUELDBG, "convert", *inputs, "-o", out / "x.debug"], runs=5)
    yield Row("convert", label, ours.seconds, peer="forc build", theirs=theirs, target="20x")
    yield Row("convert, memory", label, ours.megabytes, "MB")


def measure():
    yield from rows_for("vault", example_package("vault"))
    if "FORC_IMPLICIT_STD_PATH" in os.environ:
        yield from rows_for("a contract on the real library", write_project(1)[0])
    for size in SIZES:
        yield from rows_for(size, generated_package(size))
    for count in (20, 200):
        yield from rows_for(f"one function of {3 * count} statements", huge_package(count))
