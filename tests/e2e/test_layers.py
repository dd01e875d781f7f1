"""The shape of the code. Dependencies point up the table of folders in docs/architecture.md."""

import re

from harness import ROOT

LAYERS = re.findall(r"^\| `(\S+/)` \|", (ROOT / "docs/architecture.md").read_text(), re.M)


def layer_of(path):
    """A subfolder with no row of its own counts as the folder above."""
    holders = [folder for folder in LAYERS if path.startswith(folder)]
    return LAYERS.index(max(holders, key=len)) if holders else None


def includes(folder):
    for source in sorted((ROOT / folder).rglob("*.[ch]")):
        for header in re.findall(r'^#include "(.*)"', source.read_text(), re.M):
            if (ROOT / header).exists():
                yield str(source.relative_to(ROOT)), header


def test_no_folder_uses_one_below_it():
    for folder in ("include", "proto", "agent", "common", "firmware-sim", "host"):
        for source, header in includes(folder):
            assert layer_of(source) is not None, f"the table lacks the folder of {source}"
            assert layer_of(header) <= layer_of(source), f"{source} includes {header}"


def test_the_host_uses_neither_the_interpreter_nor_the_agent():
    used = {header.split("/")[0] for _, header in includes("host")}
    assert used == {"common", "host", "proto"}


def test_a_struct_or_an_enum_has_a_name_of_its_own():
    """So that a search for the name finds one thing. Each system's file may define its own."""
    homes = {}
    for folder in ("include", "proto", "agent", "common", "firmware-sim", "host"):
        for source in (ROOT / folder).rglob("*.[ch]"):
            home = source.parent if source.parent == ROOT / "common/os" else source
            for tag in re.findall(r"\b(?:struct|enum|union) (\w+) \{", source.read_text()):
                homes.setdefault(tag, set()).add(str(home.relative_to(ROOT)))
    assert homes["place"] == {"host/value/internal.h"}
    assert {tag: sorted(files) for tag, files in homes.items() if len(files) > 1} == {}
