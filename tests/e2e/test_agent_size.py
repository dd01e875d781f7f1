"""The agent fits a microcontroller: its size and symbols when built for a Cortex-M4."""

import re
import shutil

import pytest
from harness import ROOT, run

CODE_LIMIT = 5000
STATE_LIMIT = 700
ALLOWED = re.compile(r"pb_\w+|memcpy|memset|memcmp|__aeabi_\w+")
GCC = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-Os", "-std=gnu11", "-ffreestanding"]
GCC += ["-Wall", "-Wextra", "-Werror", '-DPB_SYSTEM_HEADER="agent/freestanding.h"']


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds agent.o: the whole agent with its generated messages, and nothing of nanopb's."""
    folder = tmp_path_factory.mktemp("cortex-m4")
    for header in re.findall(r"^.*/pb\w*\.h$", run("dpkg", "-L", "libnanopb-dev").stdout, re.M):
        shutil.copy(header, folder)
    run("nanopb_generator.py", "-q", "-I", "proto", "-D", folder, "proto/fueldbg.proto", cwd=ROOT)
    sources = [*(ROOT / "agent").glob("*.c"), *(ROOT / "proto").glob("*.c"), "fueldbg.pb.c"]
    compile_for_m4(folder, "-nostdlib", "-r", "-o", "agent.o", *sources)
    return folder


def compile_for_m4(folder, *arguments):
    run(*GCC, "-I", folder, "-I", ROOT, "-I", ROOT / "include", *arguments, cwd=folder)


def sizes(path):
    """Code with constants, initialized data, and zeroed data."""
    return [int(size) for size in run("arm-none-eabi-size", path).stdout.split()[6:9]]


def test_code_is_small_and_has_no_globals(folder):
    code, data, zeroed = sizes(folder / "agent.o")
    assert 1000 < code <= CODE_LIMIT
    assert (data, zeroed) == (0, 0)


def test_state_is_small(folder):
    (folder / "state.c").write_text(
        '#include "agent/state.h"\nstruct fueldbg_agent agent;\nstruct fueldbg_peer peer;\n'
    )
    compile_for_m4(folder, "-c", "state.c")
    assert 100 < sizes(folder / "state.o")[2] < STATE_LIMIT


def test_it_needs_only_nanopb_and_three_functions(folder):
    needed = run("arm-none-eabi-nm", "-u", "-j", folder / "agent.o").stdout.split()
    assert "pb_decode" in needed
    assert [name for name in needed if not ALLOWED.fullmatch(name)] == []


def test_it_defines_only_its_own_names(folder):
    names = run("arm-none-eabi-nm", "-g", "-j", "--defined-only", folder / "agent.o").stdout.split()
    assert "fueldbg_agent_decide" in names
    assert [name for name in names if not name.startswith("fueldbg_")] == []


def test_the_header_numbers_its_enums_as_the_proto_file_does():
    def bodies(path):
        text = re.sub(r"//.*", "", (ROOT / path).read_text())
        return re.findall(r"enum \w+ \{(.*?)\}", text, re.DOTALL)

    in_header = [
        re.findall(r"FUELDBG_(?:ON_|SPACE_|CODE_)?(\w+)", body)
        for body in bodies("include/fueldbg/protocol.h")
    ]
    in_header = [[name for name in enum if not name.endswith("COUNT")] for enum in in_header]
    in_proto = [re.findall(r"(\w+) = (\d+)", body) for body in bodies("proto/fueldbg.proto")]
    assert len(in_proto) == 8
    assert in_proto == [[(name, str(n)) for n, name in enumerate(enum)] for enum in in_header]
