"""Scenes of calls through an SDK, each on a real node of its own."""

import contextlib
import json
import os
import shutil

from chain import VAULT, binary, slots, started_node, write_snapshot
from harness import BUILD, RECORDED, run
from suites import BUILD_TIMEOUT, SUITES, typescript_suite

PRIVATE_KEY = "0x" + "01" * 32
ADDRESS = "e047c8ffeb69e4f853676b3efb1d59fe8d42bf46234d0277c2faca79628fae24"
ENVIRONMENT = {"PRIVATE_KEY": PRIVATE_KEY}


@contextlib.contextmanager
def edited(path):
    content = json.loads(path.read_text())
    yield content
    path.write_text(json.dumps(content))


def genesis_vault():
    entry = {"contract_id": VAULT.hex(), "code": binary("vault").hex(), "balances": []}
    entry["states"] = [{"key": key.hex(), "value": value.hex()} for key, value in slots("vault")]
    origin = {"output_index": 0, "tx_pointer_block_height": 0, "tx_pointer_tx_idx": 0}
    return entry | origin | {"tx_id": "ee" * 32}


@contextlib.contextmanager
def sdk_node(folder, has_vault=False):
    """It is in memory and makes a block for each transaction, as the SDKs' own do."""
    write_snapshot(folder / "snapshot")
    with edited(folder / "snapshot/chain_config.json") as chain:
        limits = chain["consensus_parameters"]["V1"]["contract_params"]["V1"]
        limits |= {"contract_max_size": 100_000, "max_storage_slots": 1000}
    with edited(folder / "snapshot/state_config.json") as state:
        state["coins"] = [state["coins"][0] | {"owner": ADDRESS}]
        state["contracts"] = [genesis_vault()] * has_vault
    with started_node(folder, "--db-type", "in-memory", is_instant=True) as node:
        yield node


def scene_command(sdk, url, scene):
    """`sdk` is `rust`, or a version of the one for TypeScript."""
    if sdk == "rust":
        target = BUILD / "suites/rust"
        command = ["cargo", "build", "--quiet", "--locked", "--example", "calls"]
        run(*command, "--target-dir", target, cwd=SUITES / "rust", timeout=BUILD_TIMEOUT)
        return [target / "debug/examples/calls", url, RECORDED]
    folder = typescript_suite(sdk)[1]["cwd"]
    shutil.copy(SUITES / "typescript_calls.mjs", folder)
    return ["node", folder / "typescript_calls.mjs", f"{url}/v1/graphql", RECORDED, scene]


def play_scene(sdk, url, scene, *wrapper, **options):
    command = scene_command(sdk, url, scene)
    return run(*wrapper, *command, env=os.environ | ENVIRONMENT, **options)
