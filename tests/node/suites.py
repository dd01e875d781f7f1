"""Our suites in TypeScript and Rust, made ready to run. Their packages are kept in the build."""

import json
import os
import shutil

from chain import node_series
from harness import BUILD, RECORDED, ROOT, run

SUITES = ROOT / "tests/node"
BUILD_TIMEOUT = 3600


def typescript_suite(sdk):
    """The command, and the options to run it with."""
    folder = BUILD / f"suites/fuels-{sdk}"
    shutil.copytree(SUITES / "typescript", folder, dirs_exist_ok=True)
    if not (folder / "node_modules/.bin/vitest").exists():
        packages = [f"fuels@{sdk}", "vitest@3"]
        run(
            "npm",
            "install",
            "--prefix",
            folder,
            "--ignore-scripts",
            *packages,
            timeout=BUILD_TIMEOUT,
        )
    command = [folder / "node_modules/.bin/vitest", "run", "--testTimeout", "0"]
    environment = os.environ | {"RECORDED": str(RECORDED), "NO_COLOR": "1"}
    if node_series() == "0.48":  # it finds no price for storage in the SDK's own table
        chain = json.loads((ROOT / "tests/vm/chain_config.json").read_text())
        environment["GAS_COSTS"] = json.dumps(chain["consensus_parameters"]["V1"]["gas_costs"])
    return command, {"cwd": folder, "env": environment}


def rust_suite():
    command = ["cargo", "test", "--quiet", "--locked", "--target-dir", BUILD / "suites/rust"]
    run(*command, "--no-run", cwd=SUITES / "rust", timeout=BUILD_TIMEOUT)
    return command, {"cwd": SUITES / "rust"}
