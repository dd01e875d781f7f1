"""The `recorded` fixture: debug objects of the small packages in `variables`."""

import functools
import shutil
import tarfile

import pytest
from harness import ROOT, SWAY, fueldbg

PACKAGES = ROOT / "tests/e2e/variables"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    @functools.cache
    def copy(name, edit):
        folder = tmp_path_factory.mktemp(name)
        shutil.copytree(PACKAGES / name, folder / name)
        (folder / "lean-std").symlink_to(SWAY / "lean-std")
        if edit:
            edit(folder / name / "src")
        return folder

    @functools.cache
    def convert(name, profile, edit=None):
        folder = copy(name, edit)
        with tarfile.open(PACKAGES / name / f"{profile}.tar.xz") as archive:
            for member in archive:
                (folder / member.name).write_bytes(archive.extractfile(member).read())
        inputs = ["--bytecode", f"{name}.bin", "--map", "map.json", "--listing", "listing.txt"]
        inputs += ["--prefix-map", f"/home/dev/sway={folder}"]
        if (folder / f"{name}-abi.json").exists():
            inputs += ["--abi", f"{name}-abi.json"]
        fueldbg("convert", *inputs, "-o", f"{profile}.debug", cwd=folder)
        return folder / f"{profile}.debug"

    return convert
