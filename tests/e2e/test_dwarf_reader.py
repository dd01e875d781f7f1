"""fueldbg-dwarf gives what the fast sections give, and no object makes it take fueldbg down."""

import contextlib
import os
import resource
import signal
import struct
import subprocess
from pathlib import Path

import pytest
from caps import MIB, capped
from debugger import batch
from elf import changed_copy, sections
from harness import FUELDBG, ROOT, SANITIZED, TIMEOUT, fueldbg
from processes import children_of, is_alive, wait_until

INDEX, VARIABLES = ".fueldbg.index", ".fueldbg.variables"


def with_length(content):
    return struct.pack("<I", len(content)) + content


def test_variables_are_the_same_from_the_dwarf(debug_object, tmp_path):
    whole = debug_object("orders")
    lacking = changed_copy(whole, tmp_path / "lacking", without=[VARIABLES])
    look = ["break money.sw:13", "continue", "backtrace full"]
    shown = batch("run", whole, run=look)
    assert "gross = 5000" in shown and shown == batch("run", lacking, run=look)


def test_an_object_from_a_pipe_is_verified_too(debug_object):
    content = debug_object("orders").read_bytes()
    assert b": ok (" in fueldbg("verify", "/dev/stdin", input=content, text=False).stdout


def test_the_first_release_wrote_its_variables_only_as_dwarf():
    path = ROOT / "tests/e2e/objects/version-1.debug"
    assert VARIABLES not in sections(path)
    claim = "Claim { tier: 1, amount: 20 }"
    shown = batch("run", path, "7", claim, run=["break main", "continue", "info args"], status=1)
    assert f"pin = 7\nclaim = {claim}\n" in shown


@contextlib.contextmanager
def slow_read(debug_object, tmp_path):
    """Gives `verify` and its reader, at work on entries that libdwarf passes a thousand times."""
    abbreviations = bytes([1, 0x11, 1, 0, 0, 2, 0x1D, 1, 0, 0, 3, 0x24, 0, 0, 0, 0])
    entries = b"\1" + b"\2" * 1000 + b"\3" * (8 * MIB) + bytes(1001)
    info = with_length(struct.pack("<HBBI", 5, 1, 8, 0) + entries)
    path = changed_copy(
        debug_object("orders"), tmp_path / "slow", [VARIABLES], abbrev=abbreviations, info=info
    )
    command = [FUELDBG, "run", path, "--batch", "-ex", "break scale", "-ex", "c", "-ex", "i locals"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            yield process, wait_until(lambda: confined_reader(process.pid))
        finally:
            process.kill()


def confined_reader(parent):
    for child in children_of(parent):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if resource.prlimit(child, resource.RLIMIT_CPU)[0] == 60:
                return child
    return None


def output_of(process):
    return process.communicate(timeout=TIMEOUT)[0].decode()


def test_the_limit_on_time(debug_object, tmp_path):
    with slow_read(debug_object, tmp_path) as (process, reader):
        resource.prlimit(reader, resource.RLIMIT_CPU, (1, 60))
        assert "takes more than the limit of 60 seconds" in output_of(process)


def test_the_limit_on_memory_is_set(debug_object, tmp_path):
    with slow_read(debug_object, tmp_path) as (_, reader):
        mapped = int(Path(f"/proc/{reader}/statm").read_text().split()[0]) * os.sysconf(
            "SC_PAGESIZE"
        )
        assert 4000 * MIB < resource.prlimit(reader, resource.RLIMIT_AS)[0] - mapped <= 4096 * MIB


@capped
def test_running_out_of_memory_is_an_error(debug_object, tmp_path, monkeypatch):
    if SANITIZED:
        monkeypatch.setenv("ASAN_OPTIONS", os.environ["ASAN_OPTIONS"] + ":hard_rss_limit_mb=768")
    whole = debug_object("orders")
    offset, size = sections(whole)[".debug_line"]
    # Each further byte is a row, of which libdwarf keeps a hundred bytes.
    table = with_length(whole.read_bytes()[offset + 4 : offset + size] + b"\1" * (16 * MIB))
    path = changed_copy(whole, tmp_path / "rows", [INDEX], line=table)
    assert "damaged DWARF" in fueldbg("verify", path, status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGABRT])
def test_a_crash_costs_only_the_variables(debug_object, tmp_path, number):
    with slow_read(debug_object, tmp_path) as (process, reader):
        os.kill(reader, number)
        output = output_of(process)
    assert "libdwarf crashed on it" in output and "money.sw:13" in output


def test_the_reader_ends_with_fueldbg(debug_object, tmp_path):
    with slow_read(debug_object, tmp_path) as (process, reader):
        # Its own limit must not be what ends it.
        resource.prlimit(reader, resource.RLIMIT_CPU, (resource.RLIM_INFINITY,) * 2)
        os.kill(reader, signal.SIGSTOP)
        process.kill()
        wait_until(lambda: not is_alive(reader))
