"""Assembles Fuel instructions, and wraps them in the JSON that fuel-sim reads."""

import hashlib
import json
import re

from harness import ROOT

# Mnemonic to (number, register operands, whether an immediate follows).
OPCODES = {
    name: (int(number, 16), int(registers), immediate == "true")
    for name, number, registers, immediate in re.findall(
        r"X\((\w+), (0x\w+), (\d), (\w+)\)", (ROOT / "common/opcode.h").read_text()
    )
}
ZERO, ONE, OF, PC, SSP, SP, FP, HP, ERR, GGAS, CGAS, BAL, IS, RET, RETL, FLAG = range(16)
GTF_SCRIPT_DATA = 0x00A
ZEROS = "00" * 32
POINTER = {"block_height": 0, "tx_index": 0}


def op(name, *operands):
    """The bytes of one instruction. Operands that are left out are 0."""
    number, registers, _ = OPCODES[name]
    word = number << 24
    for index, operand in enumerate(operands):
        word |= operand << (18 - 6 * index) if index < registers else operand
    return word.to_bytes(4, "big")


def coin(amount=1000, asset=ZEROS, index=0, predicate=None, gas=0):
    fields = {
        "utxo_id": {"tx_id": "11" * 32, "output_index": index},
        "owner": "22" * 32,
        "amount": amount,
        "asset_id": asset,
        "tx_pointer": POINTER,
    }
    signed = dict.fromkeys(["predicate_gas_used", "predicate", "predicate_data"])
    if predicate is None:
        return {"CoinSigned": fields | signed | {"witness_index": 0}}
    root = hashlib.sha256(b"\0" + predicate + bytes(-len(predicate) % 8)).digest()
    fields["owner"] = hashlib.sha256(b"FUEL" + root).hexdigest()
    fields |= {"witness_index": None, "predicate_gas_used": gas}
    return {"CoinPredicate": fields | {"predicate": list(predicate), "predicate_data": []}}


def script_tx(script, data=b"", contracts=(), coins=None, outputs=(), gas=1_000_000, max_fee=0):
    inputs, outputs = list(coins or [coin()]), list(outputs)
    roots = {"balance_root": ZEROS, "state_root": ZEROS}
    for contract_id in contracts:
        outputs.append({"Contract": {"input_index": len(inputs)} | roots})
        fields = {"utxo_id": {"tx_id": ZEROS, "output_index": 0}, "tx_pointer": POINTER}
        inputs.append({"Contract": fields | roots | {"contract_id": contract_id}})
    body = {"script_gas_limit": gas, "receipts_root": ZEROS}
    return {
        "Script": {
            "body": body | {"script": list(script), "script_data": list(data)},
            "policies": {"bits": "MaxFee", "values": [0, 0, 0, max_fee]},
            "inputs": inputs,
            "outputs": outputs,
            "witnesses": [{"data": []}],
        }
    }


def contract(contract_id, code, slots=(), balances=()):
    return {
        "contract_id": contract_id,
        "code": code.hex(),
        "tx_id": ZEROS,
        "output_index": 0,
        "tx_pointer_block_height": 0,
        "tx_pointer_tx_idx": 0,
        "states": [{"key": key, "value": value} for key, value in slots],
        "balances": [{"asset_id": asset, "amount": amount} for asset, amount in balances],
    }


def state(contracts=(), blobs=()):
    return {
        "coins": [],
        "messages": [],
        "blobs": [{"blob_id": blob_id, "payload": data.hex()} for blob_id, data in blobs],
        "contracts": list(contracts),
        "last_block": None,
    }


def forc_chain():
    return json.loads((ROOT / "tests/vm/chain_config.json").read_text())


def options(folder, **files):
    """Writes each value as JSON, and returns the options that name those files."""
    words = []
    for name, value in files.items():
        (folder / f"{name}.json").write_text(json.dumps(value))
        words += [f"--{name}", str(folder / f"{name}.json")]
    return words


# Calls the contract that the script data names; as that contract's code, it calls itself.
CALL = op("GTF", 16, ZERO, GTF_SCRIPT_DATA) + op("CALL", 16, ZERO, 16, CGAS) + op("RET", ONE)


CALLEE = "ab" * 32
# Calls the method that `method_call` names, once the two offsets there have become addresses.
CALL_METHOD = b"".join(
    [
        op("GTF", 16, ZERO, GTF_SCRIPT_DATA),
        op("MOVI", 17, 48) + op("ALOC", 17) + op("MCPI", HP, 16, 32),
        *(op("LW", 17, 16, n) + op("ADD", 17, 17, 16) + op("SW", HP, 17, n) for n in (4, 5)),
        op("CALL", HP, ZERO, HP, CGAS) + op("RET", ONE),
    ]
)


def word(number):
    return number.to_bytes(8, "big")


def method_call(name, arguments):
    """The script data for CALL_METHOD."""
    offsets = word(48) + word(56 + len(name))
    return bytes.fromhex(CALLEE) + offsets + word(len(name)) + name.encode() + arguments


def calling(code, folder):
    """The arguments of fueldbg for a transaction that calls a contract with this code."""
    tx = script_tx(CALL, bytes.fromhex(CALLEE) + bytes(16), [CALLEE], gas=5_000_000)
    return options(folder, tx=tx, state=state([contract(CALLEE, code)]))[1:]
