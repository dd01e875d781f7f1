"""fuel-sim beside the real fuel-vm, on cases that were not recorded."""

import json
import os
import random
import subprocess

import fuel_asm as asm
from harness import FUEL_SIM, TOOLS, run
from vm_differential import differences

SEED = int(os.environ.get("PEER_SEED", "2"))


def test_vectors_from_a_fresh_seed(tmp_path):
    with open(tmp_path / "cases.jsonl", "wb") as cases:
        command = ["fuelref", "vectors", "--seed", str(SEED), "--count", "1500"]
        subprocess.run(command, stdout=cases, stderr=subprocess.DEVNULL, check=True)
    done = run(TOOLS / "vm-check", tmp_path / "cases.jsonl", "--", FUEL_SIM, "run", timeout=1200)
    assert done.stdout.endswith("1500 passed, 0 failed\n")


def test_random_programs():
    assert list(differences(range(SEED * 1000, SEED * 1000 + 1000))) == []


def random_transaction(rng):
    """One with few enough distinct values that its parts often clash or fall short."""
    ids, amounts = [asm.ZEROS, asm.ZEROS, "a1" * 32], [0, 5, 5, 100, 100, 100, (1 << 64) - 50]

    def message():
        kind = rng.choice(["MessageCoinSigned", "MessageDataSigned"])
        fields = dict.fromkeys(["predicate_gas_used", "predicate", "predicate_data"])
        fields |= {"sender": asm.ZEROS, "recipient": rng.choice(ids), "nonce": rng.choice(ids)}
        fields |= {"amount": rng.choice(amounts), "witness_index": int(rng.random() < 0.05)}
        return {kind: fields | {"data": [1] if "Data" in kind else None}}

    def coin():
        predicate = rng.choice([None, None, asm.op("RET", asm.ONE)])
        return asm.coin(rng.choice(amounts), rng.choice(ids), rng.randrange(9), predicate, 64)

    def output():
        fields = {"to": asm.ZEROS, "amount": rng.choice([0, 0, 7]), "asset_id": rng.choice(ids)}
        return {rng.choice(["Coin", "Change", "Change", "Variable"]): fields}

    script = asm.op("MOVI", 16, 200) + asm.op("LOGD", 0, 0, 0, 16) + asm.op("GM", 17, 8)
    script += asm.op(rng.choice(["RET", "RVRT"]), 17)
    tx = asm.script_tx(
        script,
        contracts=rng.choice([[], [], ids[2:], ids[2:], ids[1:], ids[2:] * 2]),
        coins=[rng.choice([coin, coin, message])() for _ in range(rng.randrange(1, 4))],
        outputs=[output() for _ in range(rng.randrange(3))],
        gas=rng.choice([1000, 1000, rng.randrange(99_975_000, 99_995_000)]),
    )
    limits = {
        "Tip": 3,
        "WitnessLimit": 500,
        "Maturity": 3,
        "MaxFee": 8,
        "Expiration": 3,
        "Owner": 3,
    }
    chosen = [name for name in limits if rng.random() < (0.97 if name == "MaxFee" else 0.2)]
    listed = chosen if {"Expiration", "Owner"} & set(chosen) else list(limits)[:4]
    values = [rng.randrange(limits[name]) if name in chosen else 0 for name in listed]
    tx["Script"]["policies"] = {"bits": " | ".join(chosen), "values": values}
    return tx


def test_the_same_transactions_are_valid(tmp_path):
    rng, valid = random.Random(SEED), 0
    state = asm.state([asm.contract("a1" * 32, b"")])
    for _ in range(600):
        tx = random_transaction(rng)
        inputs = asm.options(tmp_path, tx=tx, state=state)
        theirs, ours = (run(vm, "run", *inputs, status=None) for vm in ("fuelref", FUEL_SIM))
        assert ours.returncode == theirs.returncode, (theirs.stderr[:200], ours.stderr, tx)
        assert json.loads(ours.stdout or "0") == json.loads(theirs.stdout or "0"), tx
        valid += ours.returncode == 0
    assert 60 < valid < 540
