"""Transactions and small programs as bytes, written from the Fuel specification."""

import hashlib

ZERO = bytes(32)
LEAF_SIZE = 16 * 1024
ONE, PC, SP, CGAS, IS = 1, 3, 5, 10, 12
OPCODES = {
    "move": 0x1A, "sub": 0x20, "div": 0x12, "ret": 0x24, "bhsh": 0x2A, "bhei": 0x2B, "call": 0x2D,
    "csiz": 0x30, "cb": 0x31, "ldc": 0x32, "log": 0x33, "logd": 0x34, "time": 0x43, "bal": 0x49,
    "jmp": 0x4A, "addi": 0x50, "divi": 0x52, "sw": 0x5F, "mcpi": 0x60, "gtf": 0x61, "gm": 0x71,
    "movi": 0x72, "cfei": 0x91, "bsiz": 0xBA, "tro": 0x3D, "ecal": 0xB0,
}  # fmt: skip
GTF_SCRIPT_DATA = 0x00A
GM_GAS_PRICE = 7


def sha256(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def words(*numbers):
    return b"".join(number.to_bytes(8, "big") for number in numbers)


def padded(data):
    return data + bytes(-len(data) % 8)


def op(name, *registers, imm=0):
    operands = sum(register << 18 - 6 * index for index, register in enumerate(registers))
    return (OPCODES[name] << 24 | operands | imm).to_bytes(4, "big")


def code_root(code):
    leaves = [padded(code[at : at + LEAF_SIZE]) for at in range(0, len(code), LEAF_SIZE)]
    level = [sha256(b"\0", leaf) for leaf in leaves]
    while len(level) > 1:
        pairs = [level[at : at + 2] for at in range(0, len(level), 2)]
        level = [sha256(b"\1", *pair) if len(pair) == 2 else pair[0] for pair in pairs]
    return level[0]


def state_root(slots):
    def subtree(leaves, depth):
        if len(leaves) <= 1:
            return sha256(b"\0", *leaves[0]) if leaves else ZERO
        sides = [[], []]
        for leaf in leaves:
            sides[leaf[0][depth // 8] >> 7 - depth % 8 & 1].append(leaf)
        return sha256(b"\1", *(subtree(side, depth + 1) for side in sides))

    return subtree([(sha256(key), sha256(value)) for key, value in slots], 0)


def contract_id(code, slots):
    return sha256(b"FUEL", ZERO, code_root(code), state_root(slots))


def predicate_owner(code):
    return sha256(b"FUEL", code_root(code))


def predicate_coin(utxo, amount, asset, code, data=b""):
    head = words(0) + utxo + words(0) + predicate_owner(code) + words(amount) + asset
    return head + words(0, 0, 0, 0, len(code), len(data)) + padded(code) + padded(data)


def contract_input(contract):
    return words(1) + ZERO + words(0) + ZERO + ZERO + words(0, 0) + contract


def contract_output(input_index):
    return words(1, input_index) + ZERO + ZERO


def change_output(owner, asset):
    return words(2) + owner + words(0) + asset


def contract_created(code, slots):
    return words(4) + contract_id(code, slots) + state_root(slots)


def transaction(head, body, *, tip, max_fee, inputs, outputs, witnesses=()):
    """`head` and `body` are the fixed and the variable part of what is particular to its kind."""
    tip_and_max_fee = 0b1001
    counts = words(tip_and_max_fee, len(inputs), len(outputs), len(witnesses))
    tail = [*inputs, *outputs, *(words(len(witness)) + padded(witness) for witness in witnesses)]
    return head + counts + body + words(tip, max_fee) + b"".join(tail)


def contract_call(contract, method, arguments, asset, coins=0):
    """A script that makes one call, and its data."""
    name = padded(words(len(method)) + method.encode())
    script = [
        op("gtf", 16, 0, imm=GTF_SCRIPT_DATA),
        op("move", 17, SP),
        op("cfei", imm=48),
        op("mcpi", 17, 16, imm=32),
        op("addi", 18, 16, imm=64),
        op("sw", 17, 18, imm=4),
        op("addi", 18, 18, imm=len(name)),
        op("sw", 17, 18, imm=5),
        op("addi", 18, 16, imm=32),
        op("movi", 19, imm=coins),
        op("call", 17, 19, 18, CGAS),
        op("ret", ONE),
    ]
    return b"".join(script), contract + asset + name + arguments


def jump_to_loaded(setup, appendix):
    """Runs `setup` with r16 at `appendix`, then jumps to the code that it loaded."""
    jump = [op("sub", 17, 17, IS), op("divi", 17, 17, imm=4), op("jmp", 17)]
    size = len(padded(bytes(4 * (3 + len(setup) + len(jump)))))
    start = [op("move", 16, PC), op("addi", 16, 16, imm=size), op("move", 17, SP)]
    return padded(b"".join(start + setup + jump)) + appendix


def proxy(target):
    """A contract that answers with the code of another."""
    return jump_to_loaded([op("csiz", 18, 16), op("ldc", 16, 0, 18, imm=0)], target)


def chunk_loader(chunks):
    """A contract that loads its code from several blobs, as the SDKs deploy a large one."""
    each = [op("bsiz", 18, 16), op("ldc", 16, 0, 18, imm=1), op("addi", 16, 16, imm=32)]
    return jump_to_loaded(each * len(chunks), b"".join(map(sha256, chunks)))


def split_for_loader(binary):
    """The part of a program that goes in a blob, and its configurables."""
    offset = int.from_bytes(binary[16:24], "big")
    return binary[:offset], binary[offset:]


def loader(binary):
    """A script or predicate that loads the program's blob and adds its configurables."""
    blob, configurables = split_for_loader(binary)
    setup = [op("bsiz", 18, 16), op("ldc", 16, 0, 18, imm=1), op("addi", 16, 16, imm=32)]
    setup += [op("movi", 18, imm=len(configurables)), op("ldc", 16, 0, 18, imm=2)]
    return jump_to_loaded(setup, sha256(blob) + configurables)
