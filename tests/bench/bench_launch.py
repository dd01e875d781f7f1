"""`fueldbg build` on an unchanged project, and `replay` of a saved transaction."""

from harness import FUELDBG, fueldbg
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
