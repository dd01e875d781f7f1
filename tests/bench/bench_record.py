"""How much longer a suite takes under `fueldbg record`."""

import os
import sys

from harness import FUELDBG, ROOT, fueldbg
from measure import WORK, Row, example_package, need, side_by_side

sys.path.append(str(ROOT / "tests/node"))
from suites import rust_suite, typescript_suite


def measure():
    need("fuel-core")
    for package in ("vault", "gate"):
        fueldbg("build", example_package(package))
    for name, (command, options) in {
        "Rust": rust_suite(),
        "TypeScript": typescript_suite("0.103.0"),
    }.items():
        os.environ.update(options.get("env", {}))
        recorded = [FUELDBG, "record", "-o", WORK / "suite.recording", "--", *command]
        ours, alone = side_by_side(recorded, command, cwd=options["cwd"])
        yield Row(
            "suite under record",
            name,
            ours.seconds,
            peer="the suite alone",
            theirs=alone.seconds,
            target="0.91x",
        )
