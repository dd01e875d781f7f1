"""The limits of a replay's call tree, under a cap."""

import json

import fuel_asm as asm
import pytest
from caps import KIB, capped
from fuel_asm import CALL_METHOD, CALLEE, HP, ONE, ZERO, method_call, op, word
from harness import RECORDED, fueldbg

pytestmark = capped


def call_tree(folder, script, data, callee, *options):
    tx = asm.script_tx(script, data, [CALLEE], gas=5_000_000)
    files = asm.options(folder, tx=tx, state=asm.state([callee]))[1:]
    return fueldbg("replay", *files, *options, "--calls").stdout


def test_the_depth_of_calls(tmp_path):
    tree = fueldbg("replay", *asm.calling(asm.CALL, tmp_path), "--calls").stdout
    assert tree.count(" call ") == 257
    assert "deeper than the limit of 256" in tree.splitlines()[-2]


def test_the_slots_of_one_write(tmp_path):
    write = op("MOVI", 16, 257 * 32) + op("ALOC", 16) + op("MOVI", 17, 257)
    write += op("SWWQ", HP, 18, HP, 17) + op("RET", ONE)
    tree = fueldbg("replay", *asm.calling(write, tmp_path), "--calls").stdout
    assert "a write of 257 slots" in tree and tree.count("storage slot") == 256


@pytest.mark.parametrize(
    ("size", "shown"), [(64 * KIB, 'say(text: "aaaa'), (64 * KIB + 1, "say(...)")]
)
def test_the_size_of_arguments(tmp_path, size, shown):
    say = {"name": "say", "inputs": [{"name": "text", "type": 0}], "output": {"type": 1}}
    types = [{"typeId": 0, "type": "str"}, {"typeId": 1, "type": "u64"}]
    abi = tmp_path / "abi.json"
    abi.write_text(json.dumps({"encoding": "1", "types": types, "functions": [say]}))
    data = method_call("say", word(size - 8) + b"a" * (size - 8))
    callee = asm.contract(CALLEE, op("RET", ONE))
    tree = call_tree(tmp_path, CALL_METHOD, data, callee, "--abi", f"{CALLEE}:{abi}")
    assert f"call {shown}" in tree and "returned 1" in tree


def hashing_script(count, folder):
    """Hashes that many different values and then calls a method. Returns its code and object."""
    code = op("MOVI", 20, 32) + op("ALOC", 20) + op("MOVI", 21, count)
    code += op("S256", HP, HP, 20) + op("SUBI", 21, 21, 1) + op("JNZB", 21, ZERO, 1)
    # Hashes are followed only in code that has an object and can write.
    code += CALL_METHOD + op("SWW")
    prelude = (RECORDED / "orders/debug/program.bin").read_bytes()[:8] + word(24 + len(code)) * 2
    (folder / "hasher.bin").write_bytes(prelude + code)
    (folder / "a.sw").write_text("x")
    span = {"start": {"line": 1, "col": 1}, "end": {"line": 1, "col": 2}}
    rows = {"paths": [str(folder / "a.sw")], "map": {6: {"path": 0, "range": span}}}
    [_, rows_file] = asm.options(folder, map=rows)
    hasher = folder / "hasher.debug"
    fueldbg("convert", "--bytecode", folder / "hasher.bin", "--map", rows_file, "-o", hasher)
    return prelude + code, hasher


@pytest.mark.parametrize(
    ("count", "shown"), [(100, "storage.balances[7]: <unset> -> 5"), (20_000, "storage slot 0x")]
)
def test_the_keys_that_are_remembered(tmp_path, debug_object, count, shown):
    script, hasher = hashing_script(count, tmp_path)
    slots = json.loads((RECORDED / "vault/storage_slots.json").read_text())
    code = (RECORDED / "vault/debug/program.bin").read_bytes()
    vault = asm.contract(CALLEE, code, [(slot["key"], slot["value"]) for slot in slots])
    data = method_call("deposit", word(7) + word(5))
    tree = call_tree(tmp_path, script, data, vault, "-e", hasher, "-e", debug_object("vault"))
    assert shown in tree and "storage.operations: 0 -> 1" in tree
