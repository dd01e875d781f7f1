"""fueldbg addr2line beside three other symbolizers, on the same object; then verify and dump."""

import random
import re

from harness import FUELDBG, fueldbg
from measure import SEED, SIZES, WORK, Row, generated_object, need, side_by_side

PEERS = ("gimli-addr2line", "addr2line", "llvm-addr2line")
QUERIES = 300_000


def against_the_best(job, size, costs, field, unit, target):
    ours, *theirs = (getattr(cost, field) for cost in costs)
    best, peer = min(zip(theirs, PEERS, strict=True))
    return Row(job, size, ours, unit, peer, best, target)


def lookups(path, size, count):
    tools = [[FUELDBG, "addr2line"], *([need(peer)] for peer in PEERS)]
    commands = [[*tool, "-e", path, "-a", "-f", "-i"] for tool in tools]
    draw = random.Random(SEED)
    addresses = [f"{4 * draw.randrange(count):#x}" for _ in range(QUERIES)]
    one = side_by_side(*([*command, addresses[0]] for command in commands), runs=31)
    yield against_the_best("one address, whole process", size, one, "seconds", "s", "2x")

    queries = WORK / "addresses"
    queries.write_text("\n".join(addresses) + "\n")
    many = side_by_side(*commands, runs=5, stdin=queries)
    job = f"{QUERIES:,} addresses with -afi"
    yield against_the_best(job, size, many, "seconds", "s", "5x")
    yield against_the_best(f"{job}: peak memory", size, many, "megabytes", "MB", "1x")


def measure():
    for size in SIZES:
        path = generated_object(size)
        count = int(re.search(r"instructions: (\d+)", fueldbg("verify", path).stdout)[1])
        size = f"{count:,} instructions"
        yield from lookups(path, size, count)
        ours, theirs = side_by_side(
            [FUELDBG, "verify", path], [need("llvm-dwarfdump"), "--verify", path], runs=3
        )
        yield Row("verify", size, ours.seconds, "s", "llvm-dwarfdump --verify", theirs.seconds)
        for view in ("inlines", "lines", "lines --yaml", "callsites", "callsites --yaml"):
            [cost] = side_by_side([FUELDBG, "dump", *view.split(), path], runs=3)
            yield Row(f"dump {view}", size, cost.seconds)
