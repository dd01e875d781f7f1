"""Frames are exact in programs that were never recorded, as the real forc compiles them."""

import json
import os

import pytest
from harness import FUELDBG, TOOLS, fueldbg, run

SEED = os.environ.get("BENCH_SEED", "1")


@pytest.mark.parametrize("shape", [[], ["--huge"]], ids=["many functions", "one function"])
@pytest.mark.parametrize("profile", ["debug", "release", "tests"])
def test_a_generated_program_scores_at_least_999_in_1000(tmp_path, profile, shape):
    run(TOOLS / "make-large", 40, tmp_path / "large", "--seed", SEED, *shape)
    run(TOOLS / "record", tmp_path / "large", tmp_path, profile, timeout=None)
    folder = tmp_path / profile
    inputs = ["--bytecode=program.bin", "--map=map.json", "--listing=listing.txt"]
    fueldbg("convert", *inputs, "-o", "x.debug", cwd=folder)
    for symbolizer in ([FUELDBG, "addr2line", "-fi"], ["llvm-symbolizer"]):
        command = [*symbolizer, "-e", "x.debug", "--output-style=JSON"]
        report = run(TOOLS / "score", "truth.jsonl", "--", *command, cwd=folder).stdout
        score = json.loads(report.splitlines()[-1])
        assert score["right"] >= 0.999 * score["judged"] > 0, report
        assert score["located"] == score["all"], report
