"""A kill in mid-write, a full disk and builds at once lose no file and leave none half written."""

import json
import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import FUELDBG, RECORDED, TIMEOUT, TOOLS, convert_arguments, fueldbg, run
from mock_node import mock_node, recording
from processes import listener, running_daemon, wait_until

# A build writes the listing, its own object, the store's object and the stamp.
BUILD_WRITES = [1, 2, 3, 4]


@pytest.fixture(scope="module")
def faulty_disk(tmp_path_factory):
    """Gives the environment in which a write under a folder stops half way."""
    library = tmp_path_factory.mktemp("preload") / "faulty-disk.so"
    run("cc", "-shared", "-fPIC", TOOLS / "faulty-disk.c", "-o", library)

    def environment(folder, write, fault):
        return os.environ | {
            "LD_PRELOAD": str(library),
            "ASAN_OPTIONS": os.environ["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
            "FAULTY_DISK_FOLDER": str(folder.resolve()),
            "FAULTY_DISK_WRITE": str(write),
            **({"FAULTY_DISK_KILLS": "1"} if fault == "kill" else {}),
        }

    return environment


@pytest.fixture
def cache():
    return Path(os.environ["XDG_CACHE_HOME"])


@pytest.fixture
def forc_on_a_sound_disk(sway, tmp_path, monkeypatch):
    forc = tmp_path / "forc"
    forc.write_text(f'#!/bin/sh\nLD_PRELOAD= exec "{TOOLS}/fake-forc" "$@"\n')
    forc.chmod(0o755)
    monkeypatch.setenv("FUELDBG_FORC", str(forc))


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def check_objects(cache):
    objects = [path for path in files_in(cache) if path.suffix == ".debug"]
    assert len(objects) == 2  # the build's and the store's
    fueldbg("verify", *objects)


def check_failure(done, fault):
    if fault == "kill":
        assert done.returncode == -signal.SIGKILL
    else:
        assert done.returncode == 1 and "No space left on device" in done.stderr, done.stderr


def edit(package):
    with (package / "src/main.sw").open("a") as source:
        source.write("// edited\n")


def leave_forc_output(package):
    (package / "out/debug").mkdir(parents=True)
    shutil.copy(RECORDED / "orders/debug/program.bin", package / "out/debug/orders.bin")


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_each_output_file_stays_as_it_was(faulty_disk, debug_object, tmp_path, fault):
    orders, output = debug_object("orders"), tmp_path / "output"
    output.write_text("older")
    with mock_node() as node:
        for command in [
            ["convert", *convert_arguments("orders"), "-o", output],
            ["show", orders, "--html", output],
            ["profile", orders, "--folded", output],
            ["coverage", orders, "--main", "--lcov", output],
            ["run", orders, "--batch", "-ex", "break main", "-ex", f"save breakpoints {output}"],
            ["replay", recording()["transactions"]["first"], "--node", node.url, "--save", output],
        ]:
            check_failure(
                fueldbg(*command, env=faulty_disk(tmp_path, 1, fault), status=None), fault
            )
            assert files_in(tmp_path) == {output} and output.read_text() == "older", command


@pytest.mark.usefixtures("forc_on_a_sound_disk")
@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("write", BUILD_WRITES)
def test_a_build_keeps_its_objects_and_the_next_succeeds(faulty_disk, sway, cache, write, fault):
    path = Path(fueldbg("build", sway / "orders").stdout.strip())
    files = files_in(cache)
    edit(sway / "orders")
    environment = faulty_disk(cache, write, fault)
    check_failure(fueldbg("build", sway / "orders", env=environment, status=None), fault)
    check_objects(cache)

    fueldbg("build", sway / "orders")
    assert files_in(cache) == files
    listed = fueldbg("run", path, "--batch", "-ex", "list main.sw:1,1000").stdout
    assert "// edited" in listed


@pytest.mark.usefixtures("forc_on_a_sound_disk")
@pytest.mark.parametrize("write", BUILD_WRITES)
def test_a_killed_daemon_keeps_its_objects(faulty_disk, sway, cache, write):
    fueldbg("build", sway / "orders")
    files = files_in(cache)
    edit(sway / "orders")
    with listener(FUELDBG, "daemon", sway / "orders", env=faulty_disk(cache, write, "kill")) as (
        daemon,
        _,
    ):
        leave_forc_output(sway / "orders")
        assert daemon.wait(TIMEOUT) == -signal.SIGKILL
    check_objects(cache)

    with running_daemon(sway / "orders"):
        fueldbg("build", sway / "orders")
    assert files_in(cache) == files


def watched_package():
    [package] = json.loads(fueldbg("daemon", "status", "--json").stdout)["packages"]
    return package


@pytest.mark.usefixtures("forc_on_a_sound_disk")
def test_the_daemon_reports_a_full_disk_and_goes_on(faulty_disk, sway, cache):
    fueldbg("build", sway / "orders")
    edit(sway / "orders")
    with listener(FUELDBG, "daemon", sway / "orders", env=faulty_disk(cache, 3, "full")):
        leave_forc_output(sway / "orders")
        assert "No space left on device" in wait_until(lambda: watched_package().get("failure"))
        found = fueldbg("daemon", "lookup", RECORDED / "orders/debug/program.bin", "0x9d0")
        assert ".sw:" in found.stdout
    check_objects(cache)


def test_builds_of_the_same_code_each_store_a_whole_object(sway, cache, tmp_path):
    """Copies of a package take separate locks, and meet only in the store and at -o."""
    copies = [shutil.copytree(sway, tmp_path.resolve() / f"copy {n}") for n in range(4)]
    output = tmp_path / "orders.debug"

    def build(copy):
        environment = os.environ | {"FAKE_FORC_SWAY": str(copy)}
        own = fueldbg("build", copy / "orders", env=environment).stdout.strip()
        fueldbg("build", copy / "orders", "-o", output, env=environment)
        return Path(own).read_bytes()

    with ThreadPoolExecutor(len(copies)) as pool:
        objects = list(pool.map(build, copies))
    stored = [path.read_bytes() for path in files_in(cache / "fueldbg/objects")]
    assert len(set(objects)) == len(copies)
    assert sorted(stored) == sorted(objects) and output.read_bytes() in objects
