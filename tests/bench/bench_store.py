"""`fueldbg store` on many release builds of one package."""

import json
import os
import shutil

from harness import FUELDBG, run
from measure import WORK, Row, generated_package, need, run_once, side_by_side

CACHE = WORK / "store-cache"
FUELDBG_THERE = ["env", f"XDG_CACHE_HOME={CACHE}", FUELDBG]


def fill_store(count):
    """Builds once, and gives that object and its entry in the ledger other names."""
    need("forc")
    shutil.rmtree(CACHE, ignore_errors=True)
    run(*FUELDBG_THERE, "build", generated_package("usual"), "--release", timeout=None)
    [built], [page] = CACHE.glob("fueldbg/objects/*"), CACHE.glob("fueldbg/ledger/*")
    entries = json.loads(page.read_text())
    for number in range(1, count):
        name = f"{number:064x}.debug"
        os.link(built, built.with_name(name))
        entries.append(entries[0] | {"object": name})
    page.write_text(json.dumps(entries))


def measure():
    for count in (200, 2000):
        fill_store(count)
        size = f"{count:,} objects"
        [listing] = side_by_side([*FUELDBG_THERE, "store"], runs=3)
        yield Row("store list", size, listing.seconds)
        yield Row("store prune --all", size, run_once([*FUELDBG_THERE, "store", "prune", "--all"]))
