"""A transaction as the JSON of a request of the TypeScript SDK."""

import json

import fuel_asm as asm
import pytest
from fuel_asm import ONE, op
from harness import FUEL_SIM, run

OWNER, CONTRACT, BASE = "0x" + "aa" * 32, "c0" * 32, "0x" + "00" * 32
POINTER = {"txPointer": "0x" + "00" * 16}
SIGNED = {"witnessIndex": 0}
# The script logs the transaction's id, which is at address 0.
SCRIPT = op("MOVI", 16, 32) + op("LOGD", 0, 0, 0, 16) + op("RET", ONE)

# What fuels 0.103 gives for JSON.stringify(request), and for request.getTransactionId(0).
REQUEST = {
    "type": 0,
    "tip": "0x2",
    "maturity": 1,
    "expiration": 99,
    "ownerInputIndex": 0,
    "maxFee": "0x7",
    "witnessLimit": "0x1f4",
    "gasLimit": "0x1388",
    "script": "0x" + SCRIPT.hex(),
    "scriptData": "0x0102",
    "inputs": [
        {"type": 0, "id": "0x" + "11" * 32 + "0102", "owner": OWNER, "amount": "0x3e8"}
        | {"assetId": BASE, **POINTER, **SIGNED},
        {"type": 2, "nonce": "0x" + "cc" * 32, "sender": "0x" + "bb" * 32, "recipient": OWNER}
        | {"data": "0x0102030405060708", "amount": "0x9", **SIGNED},
        {"type": 1, "contractId": "0x" + CONTRACT, **POINTER},
    ],
    "outputs": [
        {"type": 2, "to": OWNER, "assetId": BASE},
        {"type": 1, "inputIndex": 2},
        {"type": 0, "to": OWNER, "amount": 4, "assetId": BASE},
        {"type": 3},
    ],
    "witnesses": ["0x" + "00" * 64],
    "flag": {},
}
ID = "df0c49f6f697f669c2e7b9c6e2b0100f07140f3852358f313b90a6b48708088b"


def simulate(request, folder, status=0):
    state = asm.state([asm.contract(CONTRACT, op("RET", ONE))])
    return run(FUEL_SIM, "run", *asm.options(folder, tx=request, state=state), status=status)


def test_it_has_the_id_that_the_sdk_gives_it(tmp_path):
    log = json.loads(simulate(REQUEST, tmp_path).stdout)["receipts"][0]["LogData"]
    assert bytes(log["data"]).hex() == ID


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"type": 1}, "a transaction that runs no script"),
        ({"gasLimit": "lots"}, '"gasLimit" is not a number'),
        ({"inputs": [{"type": 0, "id": "0x11"}]}, 'inputs[0]: "id" is not 34 bytes'),
        ({"outputs": [{"type": 9}]}, 'outputs[0]: its "type" is not known'),
        ({"witnesses": [7]}, "witnesses[0]: it is not hexadecimal"),
    ],
)
def test_a_malformed_one(change, message, tmp_path):
    assert message in simulate(REQUEST | change, tmp_path, status=1).stderr
