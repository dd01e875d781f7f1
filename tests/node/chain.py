"""A real fuel-core on loopback, and the transactions that the tests replay from it."""

import contextlib
import functools
import json
import shutil
import socket
import subprocess
import time
import urllib.request

import encoding as e
from encoding import op, words
from harness import RECORDED, ROOT, run

BASE_ASSET = e.sha256(b"base asset")
COIN_AMOUNT = 10**12
MAX_FEE = 10**9
GAS_LIMIT = 2_000_000
# Anyone can spend this predicate's coins, so nothing here needs a signature.
WALLET = op("ret", e.ONE)
WALLET_COINS = 40
START_TIMEOUT = 40
PARAMETERS_COLUMN = "17"
EXECUTOR = 15  # as in an SDK's tests, the node is told to take an old number for its own
OTHER_ASSET = e.sha256(b"other asset")


def binary(package, **configurables):
    """A recorded debug build, with some of its one-word configurables changed."""
    folder = RECORDED / package / "debug"
    code = bytearray((folder / "program.bin").read_bytes())
    for entry in json.loads((folder / "abi.json").read_text())["configurables"]:
        if entry["name"] in configurables:
            code[entry["offset"] : entry["offset"] + 8] = words(configurables[entry["name"]])
    return bytes(code)


def slots(package):
    listed = json.loads((RECORDED / package / "storage_slots.json").read_text())
    return sorted((bytes.fromhex(slot["key"]), bytes.fromhex(slot["value"])) for slot in listed)


GATE = binary("gate")
GATE_LOADER = e.loader(binary("gate", BASE_ALLOWANCE=1000))
OWNERS = [GATE, GATE_LOADER] + [WALLET] * WALLET_COINS


def utxo(index):
    return e.sha256(b"coin", words(index))


def node_program():
    program = shutil.which("fuel-core")
    assert program, "fuel-core is not on PATH"
    return program


@functools.cache
def node_series():
    """`0.48` for fuel-core 0.48.2."""
    return run(node_program(), "--version").stdout.split()[1].rsplit(".", 1)[0]


def as_table_v4(costs):
    """The table of the SDKs' test nodes, and of mainnet's first months, with prices of our own."""
    newer = ("ecop", "epar", "niop")
    kept = {name: cost for name, cost in costs.items() if name not in newer}
    kept = {name: cost for name, cost in kept.items() if not name.startswith("storage_")}
    by_slot = {"HeavyOperation": {"base": 40, "gas_per_unit": 7}}
    return kept | {"srw": 31, "sww": 53, "srwq": by_slot, "swwq": by_slot, "scwq": by_slot}


def write_snapshot(folder):
    """A chain unlike forc test's, so that a replay with default parameters would differ."""
    chain = json.loads((ROOT / "tests/vm/chain_config.json").read_text())
    chain["genesis_state_transition_version"] = EXECUTOR
    parameters = chain["consensus_parameters"]["V1"]
    parameters |= {"chain_id": 7, "base_asset_id": BASE_ASSET.hex(), "block_gas_limit": 10**9}
    parameters["privileged_address"] = e.predicate_owner(WALLET).hex()
    parameters["fee_params"]["V1"]["gas_price_factor"] = 1000
    parameters["tx_params"]["V1"] |= {"max_inputs": 20, "max_size": 200_000}
    parameters["gas_costs"]["V7"] |= {"addi": 3, "mod": 5, "move": 2}
    if node_series() != "0.48":
        parameters["gas_costs"] = {"V4": as_table_v4(parameters["gas_costs"]["V7"])}
        lengths = next(iter(parameters["script_params"].values()))
        lengths.pop("max_storage_slot_length", None)
        parameters["script_params"] = {"V1": lengths}
    origin = {"output_index": 0, "tx_pointer_block_height": 0, "tx_pointer_tx_idx": 0}
    coins = [
        origin
        | {"tx_id": utxo(index).hex(), "owner": e.predicate_owner(code).hex()}
        | {"amount": COIN_AMOUNT, "asset_id": BASE_ASSET.hex()}
        for index, code in enumerate(OWNERS)
    ]
    files = {
        "chain_config.json": chain,
        "state_config.json": {"coins": coins, "messages": [], "blobs": [], "contracts": []},
        "metadata.json": {
            "chain_config": "chain_config.json",
            "table_encoding": {"Json": {"filepath": "state_config.json"}},
        },
    }
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "state_transition_bytecode.wasm").write_bytes(b"")


class Node:
    def __init__(self, url):
        self.url = url
        self.next_coin = OWNERS.index(WALLET)

    def post(self, body):
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{self.url}/v1/graphql", body, headers)
        with urllib.request.urlopen(request, timeout=30) as reply:
            return reply.read()

    def ask(self, query):
        reply = json.loads(self.post(json.dumps({"query": query}).encode()))
        assert "errors" not in reply, reply["errors"]
        return reply["data"]

    def build(self, head, body=b"", *, contracts=(), outputs=(), coin=None, tip=0, **more):
        if coin is None:
            coin = e.predicate_coin(utxo(self.next_coin), COIN_AMOUNT, BASE_ASSET, WALLET)
            self.next_coin += 1
        inputs = [coin, *map(e.contract_input, contracts)]
        outputs = [*outputs, *(e.contract_output(1 + index) for index in range(len(contracts)))]
        outputs.append(e.change_output(e.predicate_owner(WALLET), BASE_ASSET))
        more = {"max_fee": MAX_FEE} | more
        return e.transaction(head, body, tip=tip, inputs=inputs, outputs=outputs, **more)

    def script(self, code, data=b"", gas=GAS_LIMIT, **more):
        head = words(0, gas) + e.ZERO + words(len(code), len(data))
        return self.build(head, e.padded(code) + e.padded(data), **more)

    def call(self, contracts, method, *arguments, coins=0, **more):
        """Calls the first of `contracts`."""
        code, data = e.contract_call(contracts[0], method, words(*arguments), BASE_ASSET, coins)
        return self.script(code, data, contracts=contracts, **more)

    def create(self, code, storage):
        head = words(1, 0) + e.ZERO + words(len(storage))
        body = b"".join(key + value for key, value in storage)
        return self.build(
            head, body, outputs=[e.contract_created(code, storage)], witnesses=[code], tip=10**7
        )

    def blob(self, data):
        return self.build(words(5) + e.sha256(data) + words(0), witnesses=[data])

    def raise_gas_cost(self):
        """An upgrade of the consensus parameters in which `addi` costs 9, not 3."""
        reads = self.ask('{ storageReadReplay(height: "1") { column value } }')["storageReadReplay"]
        [stored] = {read["value"] for read in reads if read["column"] == PARAMETERS_COLUMN}
        first_costs = bytes([1, 3, 2, 1])  # add, addi, and, andi
        current = bytes.fromhex(stored.removeprefix("0x"))
        assert current.count(first_costs) == 1
        changed = current.replace(first_costs, bytes([1, 9, 2, 1]))
        return self.build(words(3, 0, 0) + e.sha256(changed), witnesses=[changed], tip=10**7)

    def submit(self, tx):
        query = f'mutation {{ submit(tx: "0x{tx.hex()}", estimatePredicates: true) {{ id }} }}'
        return self.ask(query)["submit"]["id"]

    def block(self, **transactions):
        """Makes one block of them, in the order of their tips. Returns their ids."""
        ids = {name: self.submit(tx) for name, tx in transactions.items()}
        self.ask('mutation { produceBlocks(blocksToProduce: "1") }')
        latest = self.ask("{ chain { latestBlock { transactionIds } } }")["chain"]["latestBlock"]
        assert set(ids.values()) <= set(latest["transactionIds"])
        return ids


VAULT = e.contract_id(binary("vault"), slots("vault"))
ROUTER = e.contract_id(binary("router"), slots("router"))
COSTLY_VAULT = e.contract_id(binary("vault", FEE_RATE=1000), slots("vault"))
PROXY = e.contract_id(e.proxy(COSTLY_VAULT), slots("vault"))
CHUNKS = [binary("vault")[start : start + 6000] for start in (0, 6000, 12000)]
CHUNKED_VAULT = e.contract_id(e.chunk_loader(CHUNKS), slots("vault"))


@contextlib.contextmanager
def started_node(folder, *options, checks_coins=True, is_instant=False):
    if not (folder / "snapshot").exists():
        write_snapshot(folder / "snapshot")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [node_program(), "run", "--db-path", folder / "db", "--snapshot", folder / "snapshot"]
    command += ["--ip", "127.0.0.1", "--port", str(port), "--debug"]
    command += ["--native-executor-version", str(EXECUTOR)] + ["--utxo-validation"] * checks_coins
    command += ["--min-gas-price", "3", "--starting-gas-price", "3"]
    command += ["--poa-instant", str(is_instant).lower()]
    node, log = Node(f"http://127.0.0.1:{port}"), folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen([*command, *options], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_TIMEOUT
        while True:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
            with contextlib.suppress(OSError):
                node.ask("{ health }")
                break
            time.sleep(0.1)
        yield node
    finally:
        process.terminate()
        process.wait()


HISTORY_OPTIONS = ["--historical-execution", "--coinbase-recipient", f"0x{ROUTER.hex()}"]


def block_facts():
    """A script that logs the height, time, gas price, coinbase, an old block and a balance."""
    code = [op("bhei", 16), op("time", 17, 16), op("time", 18, e.ONE)]
    code += [op("gm", 19, imm=e.GM_GAS_PRICE), op("log", 16, 17, 18, 19)]
    code += [op("move", 20, e.SP), op("cfei", imm=64), op("addi", 21, 20, imm=32)]
    code += [op("cb", 20), op("bhsh", 21, e.ONE), op("movi", 22, imm=64), op("logd", 0, 0, 20, 22)]
    code += [op("gtf", 20, 0, imm=e.GTF_SCRIPT_DATA), op("addi", 21, 20, imm=32)]
    return b"".join([*code, op("bal", 22, 20, 21), op("ret", 22)]), BASE_ASSET + VAULT


def claim(index, amount):
    data = words(4242) + b"\2" + words(amount)
    return e.predicate_coin(utxo(index), COIN_AMOUNT, BASE_ASSET, OWNERS[index], data)


def deposit_then_ecal():
    """A script that a node without --allow-syscall fails, after it has changed storage."""
    code, data = e.contract_call(VAULT, "deposit", words(9, 11), BASE_ASSET)
    return code[:-4] + op("ecal") + op("ret", e.ONE), data


def populate(node):
    """Sends the transactions. Returns their ids by name."""
    vault, router, proxy = [VAULT], [ROUTER, VAULT], [PROXY, COSTLY_VAULT]
    ids = node.block(
        deploy=node.create(binary("vault"), slots("vault")),
        deploy_router=node.create(binary("router"), slots("router")),
        deploy_costly=node.create(binary("vault", FEE_RATE=1000), slots("vault")),
        deploy_proxy=node.create(e.proxy(COSTLY_VAULT), slots("vault")),
        gate_blob=node.blob(e.split_for_loader(GATE)[0]),
        orders_blob=node.blob(e.split_for_loader(binary("orders"))[0]),
        just_deployed=node.call(vault, "deposit", 7, 1000, coins=55),
    )
    ids |= node.block(
        first=node.call(vault, "deposit", 1, 500, tip=5_000_000),
        reverted=node.call(router, "transfer", 1, 2, 900, tip=4_000_000),
        transfer=node.call(router, "transfer", 1, 2, 200, tip=3_000_000),
        over_limit=node.call(vault, "deposit", 2, 1_000_000, tip=2_000_000),
    )

    ids |= node.block(
        overflow=node.call(vault, "deposit", 7, 2**64 - 1),
        out_of_gas=node.call(vault, "deposit", 7, 1, gas=3000),
        not_in_inputs=node.call([ROUTER], "transfer", 1, 2, 1),
        no_method=node.call(vault, "steal"),
        predicate=node.call(vault, "balance_of", 2, coin=claim(0, 500)),
        loaded_predicate=node.script(op("ret", e.ONE), coin=claim(1, 5000)),
        loaded_script=node.script(e.loader(binary("orders"))),
        proxy_deposit=node.call(proxy, "deposit", 3, 100, tip=5_000_000),
        proxy=node.call(proxy, "withdraw", 3, 95),
        block_facts=node.script(*block_facts(), contracts=vault),
    )
    ids |= node.block(
        upgrade=node.raise_gas_cost(),
        deploy_chunked=node.create(e.chunk_loader(CHUNKS), slots("vault")),
        **{f"chunk_{index}": node.blob(chunk) for index, chunk in enumerate(CHUNKS)},
        during_upgrade=node.call(vault, "balance_of", 2),
    )
    return ids | node.block(
        after_upgrade=node.call(vault, "balance_of", 2),
        chunked=node.call([CHUNKED_VAULT], "withdraw", 3, 40),
        ecal=node.script(*deposit_then_ecal(), contracts=vault, tip=5_000_000),
        after_ecal=node.call(vault, "balance_of", 9),
    )


def draft(code, data):
    """A script as an SDK first builds it: with no inputs, gas limit or fee."""
    head = words(0, 0) + e.ZERO + words(len(code), len(data))
    body = e.padded(code) + e.padded(data)
    return e.transaction(head, body, tip=0, max_fee=0, inputs=[], outputs=[])


def pay_out():
    """A script that sends 5 coins of another asset to an address, through the first output."""
    code = [op("gtf", 16, 0, imm=e.GTF_SCRIPT_DATA), op("movi", 17, imm=5)]
    return b"".join([*code, op("tro", 16, 0, 17, 16), op("ret", e.ONE)]), OTHER_ASSET


def unsent(node):
    """Transactions for dry runs, by name."""
    return {
        "unsent": node.call([VAULT], "withdraw", 7, 1000),
        "unsent_block_facts": node.script(*block_facts(), contracts=[VAULT]),
        "unsent_without_fee": node.call([VAULT], "balance_of", 7, max_fee=0),
        "unsent_false_predicate": node.call([VAULT], "balance_of", 7, coin=claim(0, 1001)),
        "unsent_both_fail": node.call([VAULT], "withdraw", 7, 1000, coin=claim(0, 1001)),
        "unsent_loaded_predicate": node.call([VAULT], "balance_of", 7, coin=claim(1, 5000)),
        "unsent_missing_input": node.call([ROUTER], "transfer", 1, 2, 1),
        "unsent_draft": draft(*e.contract_call(ROUTER, "transfer", words(1, 2, 1), BASE_ASSET)),
        "unsent_payment": draft(*pay_out()),
    }


@contextlib.contextmanager
def populated_node(folder):
    """A node with history, and by name the ids of sent transactions and the hex of others."""
    with started_node(folder, *HISTORY_OPTIONS) as node:
        sent = populate(node)
        yield node, sent | {name: tx.hex() for name, tx in unsent(node).items()}
