"""Each period of forc, on recordings of one contract: frames, steps, variables and reports."""

import functools
import json
import lzma

import pytest
from harness import FUELDBG, RECORDED, RECORDED_IN, TOOLS, fueldbg, run
from projects import RELEASES, copy_registry

PROFILES = ["debug", "release", "tests"]
EACH_RELEASE = pytest.mark.parametrize("release", RELEASES)


def recording(release, profile):
    return RECORDED / f"registry/forc-{release}/{profile}"


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    """converted(release, profile) is the path of an object for which no release was named."""

    @functools.cache
    def sources(release):
        return copy_registry(release, tmp_path_factory.mktemp("sources")).parent

    @functools.cache
    def convert(release, profile):
        folder, recorded = tmp_path_factory.mktemp(profile), recording(release, profile)
        for name in "listing.txt", "map.json":
            (folder / name).write_bytes(lzma.decompress((recorded / f"{name}.xz").read_bytes()))
        inputs = ["--bytecode", recorded / "program.bin", "--abi", recorded / "abi.json"]
        inputs += ["--map", "map.json", "--listing", "listing.txt"]
        inputs += ["--prefix-map", f"{RECORDED_IN}={sources(release)}"]
        assert fueldbg("convert", *inputs, "-o", "object", cwd=folder).stderr == ""
        return folder / "object"

    return convert


@EACH_RELEASE
@pytest.mark.parametrize("profile", PROFILES)
def test_every_instruction_has_its_true_frames(converted, release, profile):
    lookup = [FUELDBG, "addr2line", "-e", converted(release, profile), "-fi", "--output-style=JSON"]
    report = run(TOOLS / "score", recording(release, profile) / "truth.jsonl.xz", "--", *lookup)
    score = json.loads(report.stdout.splitlines()[-1])
    assert score["right"] >= score["judged"] - 2, report.stdout
    assert score["located"] == score["all"], report.stdout
    # Older compilers lose the chains of most instructions, and those cannot be judged.
    assert score["judged"] > score["all"] / 4 > 500
