"""Runs random programs on fuel-sim and on fuelref, and compares their outcomes and traces.

    PYTHONPATH=tests/e2e python3 tests/peer/vm_differential.py FIRST_SEED COUNT [OPCODE]...

Each operand is either of the kind that its instruction wants or a hostile one, often several at
once, which brings out the order of an instruction's checks.
"""

import json
import random
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

import fuel_asm as asm
from fuel_asm import CGAS, ERR, GGAS, HP, OF, OPCODES, SP, SSP, ZERO, op
from harness import FUEL_SIM, run

MEMORY = 1 << 26
HOST, CALLEE, UNLISTED, BLOB, ASSET, UNKNOWN = (f"{n:02x}" * 32 for n in range(0xA1, 0xA7))
KEYS = ["00" * 31 + "01", "00" * 24 + "ff" * 8, "ff" * 31 + "fe"]
GENERATOR = f"{1:064x}{2:064x}"
EDGES = [0, 1, 2, 7, 8, 31, 32, 33, 63, 64, 255, 4095, 1 << 16, 1 << 20, (1 << 20) + 1]
EDGES += [MEMORY + n for n in (-64, -32, -8, -1, 0, 1)]
EDGES += [(1 << bits) + n for bits in (32, 62, 63) for n in (-1, 0)]
EDGES += [(1 << 64) - n for n in (1, 2, 7, 8, 32)]

# What each register operand should be: d a destination, w writable, r readable, n a small number,
# v any number, z zero, c a contract id, b a blob id, a an asset, k a key, p points, g gas.
SIGNATURES = {
    "wn": "MCL",
    "w": "MCLI CB",
    "wrn": "MCP S256 K256",
    "wr": "MCPI",
    "drrn": "MEQ",
    "n": "ALOC CFE CFS FLAG RET RVRT JMPF",
    "dr": "LB LQW LHW LW",
    "wv": "SB SQW SHW SW",
    "drr": "WDCM WQCM",
    "wrrr": "WDOP WQOP WDML WQML WDDV WQDV WDMD WQMD WDAM WQAM WDMM WQMM ECK1 ECR1",
    "rrrn": "ED19",
    "wznp": "ECOP",
    "dzzp": "EPAR",
    "rn": "RETD",
    "vvrn": "LOGD",
    "vvvv": "LOG",
    "wz": "BHSH",
    "dn": "TIME GTF",
    "cnag": "CALL",
    "wcnn": "CCP",
    "wc": "CROO",
    "dc": "CSIZ",
    "cnn": "LDC",
    "db": "BSIZ",
    "wbnn": "BLDD",
    "dac": "BAL",
    "nr": "MINT BURN",
    "cna": "TR",
    "rnna": "TRO",
    "rrnn": "SMO",
    "ddk": "SRW",
    "wdkn": "SRWQ",
    "kdn": "SWW SCWQ",
    "kdrn": "SWWQ",
    "kn": "SCLR",
    "wknn": "SRDD SRDI",
    "krnn": "SWRD SWRI SUPD SUPI",
    "dk": "SPLD",
    "vzz": "JNZF JNZB",
    "vvz": "JNEF JNEB JNE",
}
SIGNATURE = {name: kinds for kinds, names in SIGNATURES.items() for name in names.split()}
SELECTORS = [base + n for base in (0, 0x100, 0x200, 0x220, 0x240, 0x300, 0x500) for n in range(15)]
DATA, STACK, HEAP = 60, 61, 62  # registers that point to the script data and to two buffers
SCRATCH = range(16, 20)


class Program:
    """Code for one context. Constants go into the script data, which all contexts share."""

    def __init__(self, rng, data, opcodes):
        self.rng, self.data, self.opcodes = rng, data, opcodes
        self.hostility = rng.choice([0.01, 0.05, 0.2, 0.5])
        self.code = op("GTF", DATA, ZERO, asm.GTF_SCRIPT_DATA) + op("MOVE", STACK, SP)
        self.code += op("CFEI", 512) + op("MOVI", HEAP, 512) + op("ALOC", HEAP)
        self.code += op("MOVE", HEAP, HP) + op("MOVI", 16, rng.randrange(4)) + op("FLAG", 16)

    def place(self, value):
        self.data += value
        return len(self.data) - len(value)

    def number(self, register, value):
        self.code += op("LW", register, DATA, self.place(value.to_bytes(8, "big")) // 8)

    def pointer(self, register, value):
        self.code += op("MOVI", register, self.place(value)) + op("ADD", register, register, DATA)

    def hostile(self, register):
        rng = self.rng
        way = rng.randrange(5)
        if way == 4:
            return rng.choice([GGAS, CGAS])
        if way == 0:
            return rng.randrange(16)
        if way == 1:
            base, offset = rng.choice([SSP, SP, SP, HP, asm.IS]), rng.choice([0, 1, 8, 31, 32, 64])
            self.code += op(rng.choice(["ADDI", "SUBI"]), register, base, offset)
        else:
            self.number(register, rng.choice(EDGES))
        return register

    def operand(self, kind, register):
        rng = self.rng
        if rng.random() < self.hostility:
            return self.hostile(register)
        ids = {
            "c": [CALLEE] * 5 + [UNLISTED, UNKNOWN],
            "b": [BLOB] * 5 + [UNKNOWN],
            "a": [asm.ZEROS, ASSET, ASSET, UNKNOWN],
            "k": KEYS,
            "p": [GENERATOR * 2, GENERATOR + UNKNOWN * 2, asm.ZEROS * 12, UNKNOWN * 4],
        }
        if kind in ids:
            self.pointer(register, bytes.fromhex(rng.choice(ids[kind])))
        elif kind == "r" and rng.random() < 0.7:
            self.pointer(register, b"".join(self.value().to_bytes(8, "big") for _ in range(8)))
        elif kind in "wr":
            self.code += op("ADDI", register, rng.choice([STACK, HEAP]), rng.randrange(64))
        else:
            numbers = {"n": [0, 0, 1, 1, 2, 3, 8, 20, 32, 100], "z": [0], "g": [50, 5000, 1 << 40]}
            self.number(register, rng.choice(numbers.get(kind, [self.value()])))
        return register

    def value(self):
        return self.rng.choice([0, self.rng.choice(EDGES), self.rng.getrandbits(64)])

    def immediate(self, name, bits):
        rng = self.rng
        if rng.random() < self.hostility or name[:3] in ("PSH", "POP") or name == "NIOP":
            return rng.getrandbits(bits) >> rng.choice([0, 0, bits // 2])
        if name[:2] in ("WD", "WQ"):
            return rng.choice([32, 32, 0]) | {"ML": 16, "DV": 0}.get(name[2:], rng.randrange(8))
        choices = {"GTF": SELECTORS, "GM": range(10), "LDC": range(3)}
        return rng.choice(choices.get(name, [0, 0, 1, 2, 3, 8, 16, 24, 33]))

    def add_instruction(self, show):
        name = self.rng.choice(self.opcodes)
        _, count, has_immediate = OPCODES[name]
        immediate = [self.immediate(name, 24 - 6 * count)] if has_immediate else []
        kinds = SIGNATURE.get(name, "dvvv")[:count]
        is_load = name == "LDC" and self.rng.random() < 0.9
        if is_load:
            kinds = {1: "bnn", 2: "rnn"}.get(immediate[0], kinds)
        registers = [self.operand(*pair) for pair in zip(kinds, SCRATCH, strict=False)]
        if is_load:
            self.code += op("SUB", 20, SP, SSP) + op("CFS", 20)
        self.code += op(name, *registers, *immediate)
        if show:
            self.code += op("LOG", 16, 17, OF, ERR) + op("LOG", SP, HP, CGAS, GGAS)
        if is_load:
            self.code += op("MOVE", STACK, SP) + op("CFEI", 512)

    def finish(self, count, show=True):
        for _ in range(count):
            self.add_instruction(show)
        if show:
            self.code += op("MOVI", 16, 160) + op("LOGD", ZERO, ZERO, STACK, 16)
            self.code += op("LOGD", ZERO, ZERO, HEAP, 16)
        return self.code + op("RET", asm.ONE)


def random_chain(rng):
    chain = asm.forc_chain()
    parameters = chain["consensus_parameters"]["V1"]
    costs = parameters["gas_costs"]["V7"]
    for name, cost in costs.items():
        if isinstance(cost, int):
            costs[name] = rng.randrange(1, 30)
        elif rng.random() < 0.5 or name == "epar":
            costs[name] = {
                "LightOperation": {"base": 9, "units_per_gas": rng.choice([1, 3, 1 << 62])}
            }
        else:
            costs[name] = {"HeavyOperation": {"base": 5, "gas_per_unit": rng.randrange(3)}}
    # Work that follows a size must not be free, or one hostile count would take minutes.
    costs["storage_clear"] = {"HeavyOperation": {"base": 5, "gas_per_unit": 20}}
    parameters["contract_params"]["V1"]["contract_max_size"] = rng.choice([24, 1 << 63])
    parameters["script_params"]["V2"]["max_storage_slot_length"] = rng.choice([20, 40, 1 << 40])
    parameters["predicate_params"]["V1"]["max_message_data_length"] = rng.choice([20, 1 << 63])
    return chain


def random_case(seed, opcodes):
    rng = random.Random(seed)
    data = bytearray(bytes.fromhex(HOST) + bytes(16) + bytes.fromhex(ASSET))
    where = rng.choice(["script", "script", "contract", "contract", "contract", "predicate"])
    gas = rng.choice([rng.randrange(3000), rng.randrange(20_000), 400_000, 400_000, 400_000])
    code = Program(rng, data, opcodes).finish(rng.randrange(1, 9), show=where != "predicate")
    callee = Program(rng, data, [name for name in opcodes if name != "CALL"] or ["NOOP"]).finish(1)
    caller = op("GTF", DATA, ZERO, asm.GTF_SCRIPT_DATA) + op("ADDI", 16, DATA, 48)
    caller += op("CALL", DATA, asm.ONE, 16, CGAS) + op("LOG", asm.RET, asm.RETL, HP, CGAS)

    coins = [asm.coin(), asm.coin(50, ASSET, 1)]
    if where == "predicate":
        coins.append(asm.coin(index=2, predicate=code, gas=gas))
    owned = {"to": UNKNOWN, "amount": 0, "asset_id": ASSET}
    outputs = [{"Variable": owned}, {"Variable": owned}, {"Change": owned}]
    script = code if where == "script" else caller + op("RET", ZERO)
    slots = [(key, "5a" * rng.choice([0, 5, 32, 32, 32, 40])) for key in KEYS if rng.random() < 0.7]
    balances = [(ASSET, rng.choice([0, 30, (1 << 64) - 3]))]
    contracts = [
        asm.contract(HOST, code, slots, balances),
        asm.contract(CALLEE, callee, slots, balances[: rng.randrange(2)]),
        asm.contract(UNLISTED, op("RET", ZERO)),
    ]
    return {
        "tx": asm.script_tx(script, data, [HOST, CALLEE], coins, outputs, gas),
        "state": asm.state(contracts, [(BLOB, rng.randbytes(rng.choice([0, 21, 300])))]),
    } | ({"chain": random_chain(rng)} if rng.random() < 0.3 else {})


def describe(line):
    names = {number: name for name, (number, _, _) in OPCODES.items()}
    return line and f"{names.get(int(line.split()[2][:2], 16))} {line}"


def difference(case, folder):
    """How the two differ on the case, or None. Only a run without a trace takes the fast path."""
    inputs = asm.options(folder, **case)
    traces = [folder / "theirs", folder / "ours"]
    theirs, ours, fast = (
        json.loads(run(program, "run", *inputs, *more, text=False).stdout)
        for program, *more in (
            ["fuelref", "--trace", traces[0]],
            [FUEL_SIM, "--trace", traces[1]],
            [FUEL_SIM],
        )
    )
    lines = [path.read_text().splitlines() for path in traces]
    steps = [tuple(map(describe, pair)) for pair in zip_longest(*lines) if pair[0] != pair[1]]
    if theirs == ours == fast and not steps:
        return None
    if ours != fast:
        return "the fast path differs from single steps"
    ends = [
        [r["Panic"]["reason"]["reason"] for r in outcome["receipts"] if "Panic" in r]
        + [verdict["error"] for verdict in outcome["predicates"]]
        for outcome in (theirs, ours)
    ]
    return f"{steps[0] if steps else describe(lines[0][-1])}: fuelref {ends[0]}, ours {ends[1]}"


def differences(seeds, opcodes=tuple(OPCODES)):
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            if found := difference(random_case(seed, opcodes), Path(folder)):
                yield f"seed {seed}: {found}"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:3])
    failures = 0
    for failure in differences(range(first, first + count), sys.argv[3:] or tuple(OPCODES)):
        print(failure, flush=True)
        failures += 1
    print(f"{count - failures} passed, {failures} failed")
    sys.exit(failures > 0)
