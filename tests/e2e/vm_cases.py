"""The runs recorded from the real fuel-vm, in tests/vm."""

import functools
import json
import lzma
from pathlib import Path

from fuel_asm import forc_chain, options
from harness import ROOT


@functools.cache
def cases(kind):
    """The "programs", "vectors" or "releases/0.58", by name. Copy one to change it."""
    with lzma.open(ROOT / f"tests/vm/{kind}.jsonl.xz") as lines:
        return {case["name"]: case for case in map(json.loads, lines)}


def older_chain(version):
    """The parameters of forc test with a gas table from V4 to V6, whose storage prices differ."""
    chain = forc_chain()
    parameters = chain["consensus_parameters"]["V1"]
    parameters["script_params"] = {"V1": parameters["script_params"]["V2"]}
    runs = {"HeavyOperation": {"base": 200, "gas_per_unit": 100}}
    storage = {"srw": 200, "sww": 500} | dict.fromkeys(["srwq", "swwq", "scwq"], runs)
    parameters["gas_costs"] = {f"V{version}": parameters["gas_costs"]["V7"] | storage}
    return chain


def case_options(case, folder):
    """Writes the case's inputs into `folder`, and returns the options that run it."""
    files = {member: case[member] for member in ("tx", "state", "chain") if member in case}
    return options(Path(folder), **files) + (["--entry", case["entry"]] if "entry" in case else [])
