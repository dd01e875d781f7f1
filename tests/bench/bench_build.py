"""Waiting for the compiler: a cold `test`, `coverage` and `build`, and `test` after an edit.

FORC_IMPLICIT_STD_PATH names the real standard library of the forc on PATH. BENCH_MEMBERS lists the
sizes of the workspaces, and BENCH_RUNS the number of times that each command is run.
"""

import os
import resource
import shutil
import statistics
import sys
import time

from harness import FUELDBG
from measure import WORK, Row, need, run_once
from watching import next_round, save, watching

MEMBERS = [int(count) for count in os.environ.get("BENCH_MEMBERS", "1 4 40").split()]
RUNS = int(os.environ.get("BENCH_RUNS", "3"))
CACHE = WORK / "cold-cache"

MANIFEST = '[project]\nname = "%s"\nlicense = "NOASSERTION"\nentry = "main.sw"\n'
CONTRACT = """contract;

use std::hash::*;

configurable { LIMIT: u64 = %d }
storage { balances: StorageMap<u64, u64> = StorageMap {} }
struct Deposited { account: u64, balance: u64 }

abi Bank {
    #[storage(read, write)]
    fn deposit(account: u64, amount: u64) -> u64;
}

impl Bank for Contract {
    #[storage(read, write)]
    fn deposit(account: u64, amount: u64) -> u64 {
        let balance = storage.balances.get(account).try_read().unwrap_or(0) + amount;
        require(balance <= LIMIT, balance);
        storage.balances.insert(account, balance);
        log(Deposited { account, balance });
        balance
    }
}

#[test]
fn adds_up() {
    let bank = abi(Bank, CONTRACT_ID);
    assert_eq(bank.deposit(1, 20), 20);
    assert_eq(bank.deposit(1, 30), 50);
}

#[test(should_revert)]
fn has_a_limit() {
    let _ = abi(Bank, CONTRACT_ID).deposit(1, 1_000_000);
}
"""


def write_project(count):
    """A contract, or a workspace of so many. Returns its folder and the last source file."""
    root = WORK / f"banks-{count}"
    shutil.rmtree(root, ignore_errors=True)
    names = [f"bank{number}" for number in range(count)]
    for number, name in enumerate(names):
        (root / name / "src").mkdir(parents=True)
        (root / name / "Forc.toml").write_text(MANIFEST % name)
        (root / name / "src/main.sw").write_text(CONTRACT % (100 + number))
    if count > 1:
        (root / "Forc.toml").write_text(f"[workspace]\nmembers = {names}\n")
    return root if count > 1 else root / names[0], root / names[-1] / "src/main.sw"


def cost(command, folder):
    """The CPU time of the command and its children, and the time on the clock."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    wall = run_once(["env", f"XDG_CACHE_HOME={CACHE}", *command], cwd=folder)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, wall


def edit(source):
    save(source, source.read_text().replace("<= LIMIT", "+ 1 <= LIMIT"))


def wait_under_watch(folder, source, thinking):
    """From the save to the last verdict, when the user took so many seconds over the edit."""
    with watching(folder, XDG_CACHE_HOME=str(CACHE)) as process:
        next_round(process)
        time.sleep(thinking)
        start = time.perf_counter()
        edit(source)
        assert "test result: OK" in next_round(process)
        return time.perf_counter() - start


def one_round(forc, folder, source):
    costs = {f"forc {verb}": cost([forc, verb], folder) for verb in ("build", "test")}
    for verb in ("build", "coverage", "test"):
        shutil.rmtree(CACHE, ignore_errors=True)
        costs[f"{verb}, cold"] = cost([FUELDBG, verb], folder)
    edit(source)
    costs["test, after an edit"] = cost([FUELDBG, "test"], folder)
    costs["test, unchanged"] = cost([FUELDBG, "test"], folder)
    thinking = costs["test, after an edit"][1]
    costs["test --watch, after an edit"] = None, wait_under_watch(folder, source, thinking)
    return costs


def measure():
    forc = need("forc")
    if "FORC_IMPLICIT_STD_PATH" not in os.environ:
        sys.exit("FORC_IMPLICIT_STD_PATH is not set: see docs/performance.md")
    for count in MEMBERS:
        project = write_project(count)
        rounds = [one_round(forc, *project) for _ in range(RUNS)]
        size = f"{count} members" if count > 1 else "a contract"
        for job in [name for name in rounds[0] if not name.startswith("forc")]:
            peer = "forc build" if job.startswith("build") else "forc test"
            for index, (clock, goal) in enumerate([("CPU", "0.77x"), ("wall", "0.91x")]):
                if rounds[0][job][index] is None:
                    continue
                ours, theirs = (
                    statistics.median(costs[name][index] for costs in rounds)
                    for name in (job, peer)
                )
                target = goal if job.endswith("cold") else ""
                yield Row(f"{job} ({clock})", size, ours, peer=peer, theirs=theirs, target=target)
