"""The runs recorded from the real fuel-vm, in tests/vm."""

import functools
import json
import lzma
from pathlib import Path

from fuel_asm import options
from harness import ROOT


@functools.cache
def cases(kind):
    """The recorded "programs" or "vectors", by name. Tests share them, so copy one to change it."""
    with lzma.open(ROOT / f"tests/vm/{kind}.jsonl.xz") as lines:
        return {case["name"]: case for case in map(json.loads, lines)}


def case_options(case, folder):
    """Writes the case's inputs into `folder`, and returns the options that run it."""
    files = {member: case[member] for member in ("tx", "state", "chain") if member in case}
    return options(Path(folder), **files) + (["--entry", case["entry"]] if "entry" in case else [])
