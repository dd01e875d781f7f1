"""`fueldbg build` on an unchanged project, `replay` of a saved transaction, calls, call trees."""

import shutil

from harness import FUELDBG, ROOT, fueldbg
from measure import SIZES, WORK, Row, example_package, generated_package, need, side_by_side
from mock_node import mock_node, recording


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

    vault = example_package("vault")
    for count in (1, 10, 100):
        calls = ["deposit", 1, 1] + ["--then", "deposit", 1, 1] * (count - 1)
        [cost] = side_by_side([FUELDBG, "call", *calls, "--path", vault, "--batch"])
        yield Row("call, unchanged", f"{count} in a row", cost.seconds)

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
