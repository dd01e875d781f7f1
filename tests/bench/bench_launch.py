"""`fueldbg build` on an unchanged project, `replay` of a saved transaction, calls, call trees."""

import hashlib
import json
import shutil

from harness import FUELDBG, ROOT, fueldbg
from measure import SIZES, WORK, Row, example_package, generated_package, need, side_by_side
from mock_node import mock_node, recording


def state_file(slots):
    """A state with so many slots, of a contract that nothing calls."""
    keys = (hashlib.sha256(b"%d" % number).hexdigest() for number in range(slots))
    states = [{"key": key, "value": key} for key in keys]
    path = WORK / "state.json"
    contract = {"contract_id": "77" * 32, "code": "24040000", "states": states}
    path.write_text(json.dumps({"contracts": [contract]}))
    return path


def deposits(count, *options):
    """The cost of so many calls, each of which adds a slot."""
    calls = [word for account in range(count) for word in ("--then", "deposit", account, 1)]
    words = ["call", *calls[1:], "--path", example_package("vault"), "--batch", *options]
    return side_by_side([FUELDBG, *words], runs=3)[0]


def series():
    for count in (1, 10, 100, 1000):
        cost = deposits(count)
        yield Row("call, unchanged", f"{count:,} in a row", cost.seconds)
    yield Row("its memory", f"{count:,} in a row", cost.megabytes, "MB")
    for slots in (10_000, 100_000):
        state = ["--state", state_file(slots)]
        more = deposits(101, *state).seconds - deposits(1, *state).seconds
        yield Row("each further call", f"{slots:,} slots", more / 100)


def measure():
    forc = need("forc")
    for size in SIZES:
        package = generated_package(size)
        [ours] = side_by_side([FUELDBG, "build", package])
        yield Row("build, unchanged", size, ours.seconds)

    router = example_package("router")
    ours, theirs = side_by_side([FUELDBG, "build", router], [forc, "build", "-p", router], runs=3)
    yield Row("build, unchanged", "router", ours.seconds, peer="forc build", theirs=theirs.seconds)

    transaction, saved = recording()["transactions"]["transfer"], WORK / "transfer.replay"
    with mock_node() as node:
        fetch = ["replay", transaction, "--node", node.url]
        fueldbg(*fetch, "--save", saved)
        costs = side_by_side([FUELDBG, *fetch, "--calls"], [FUELDBG, "replay", saved, "--calls"])
    for source, cost in zip(("cached block", "saved file"), costs, strict=True):
        yield Row("replay with call tree", source, cost.seconds)

    failed = WORK / "reverted.replay"
    with mock_node() as node:
        reverted = recording()["transactions"]["reverted"]
        fueldbg("replay", reverted, "--node", node.url, "--save", failed)
    [cost] = side_by_side([FUELDBG, "replay", failed, "--calls"])
    yield Row("replay with call tree", "saved file, failing", cost.seconds)

    yield from series()

    churn = example_package("churn")
    shutil.copytree(ROOT / "tests/bench/churn", churn, dirs_exist_ok=True)
    test = [churn, "--name", "call_heavy"]
    commands = {
        "test": ["test", *test, "--batch"],
        "test --trace": ["test", *test, "--batch", "--trace"],
        "profile, with methods": ["profile", *test],
    }
    costs = side_by_side(*([FUELDBG, *words] for words in commands.values()), runs=3)
    for name, cost in zip(commands, costs, strict=True):
        yield Row(name, "10,000 contract calls", cost.seconds)
