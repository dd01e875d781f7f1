"""Calls, scripts and tests on the chain of tests/node/chain.py, and what each must show."""

from typing import NamedTuple

from harness import commands, fueldbg
from replay_cases import SHORT

VAULT = "0x18eaf88a4f908f1b86c50b0f57252fc90d455d9676e2a8fff799db12fb61166d"
ROUTER = "0xabf4ee6a17591028b0fd0f4bd56c76c059be26c252be835c1a0b7f4348ef02a6"
PROXY = "0xf39e3870f39ea643ef85aeb1149d99b421ff659eeb3bc1800b23ef07f298f891"
CHUNKED = "0x07d4467eaedc41dbbb2df28439d53861135c48ded58e204eeb92f78202dfae46"


class Case(NamedTuple):
    package: str
    arguments: list
    shown: list  # in this order
    requests: int
    status: int = 0


CASES = {
    "by_id": Case("vault", ["call", VAULT, "balance_of", 7], ["returned 1000"], 5),
    "in_a_row": Case(
        "vault",
        ["call", VAULT, "deposit", 7, 25, "--coins", 5, "--then", "withdraw", 7, 1000],
        ["storage.balances[7]: 1000 -> 1025", "(55 -> 60)", "storage.balances[7]: 1025 -> 0"],
        5,
    ),
    "two_contracts": Case(
        "router/router",
        ["call", ROUTER, "transfer", 1, 2, 1],
        ["storage.balances[1]: 295 -> 294", "storage.balances[2]: 200 -> 201"],
        5,
    ),
    "proxy": Case("vault", ["call", PROXY, "withdraw", 3, 95], [SHORT(100, 104)], 5, status=1),
    "blobs": Case("vault", ["call", CHUNKED, "deposit", 3, 5], ["loaded vault", "returned 5"], 5),
    "old_block": Case("vault", ["call", VAULT, "balance_of", 2, "--block", 1], ["returned 0\n"], 6),
    "future_block": Case("vault", ["call", "totals", "--block", 99], ["its latest is 5"], 2, 1),
    "no_contract": Case("vault", ["call", "0x" + "ab" * 32, "f"], ["there is no contract"], 5, 1),
    "own_contract": Case("tally", ["call", "add", 5, "--then", "add", 6], ["returned 11"], 4),
    "unread_slot": Case(
        "vault",
        ["call", VAULT, "totals", *commands("start", "print storage.balances[2]")],
        ["storage.balances[2] = 200"],
        6,
    ),
    "override": Case(
        "vault",
        ["call", PROXY, "withdraw", 3, 95, "--override", ".", "--release"]
        + ["--storage", "balances[3] += 4"],
        ["WHAT IF", "deployed FEE_RATE = 1000", "104 -> 0", "result: the same", "  gas: "],
        7,
    ),
    "script": Case("orders", ["run"], ["after block 5", "returned 17366"], 3),
    "predicate": Case("gate", ["run", 4242, "Claim { tier: 2, amount: 5 }"], ["returned true"], 3),
    # The chain has the vault under the id that its tests call, with 1000 in account 7.
    "tests": Case(
        "vault",
        ["test", "deposits_then_withdraws"],
        ["assert_eq failed: 2000 != 1000", "0 passed; 1 failed"],
        5,
        status=101,
    ),
}


def check_case(name, sway, url):
    case = CASES[name]
    done = fueldbg(*case.arguments, "--node", url, cwd=sway / case.package, status=case.status)
    rest = output = done.stderr + done.stdout
    for part in case.shown:
        assert part in rest, output
        rest = rest[rest.index(part) + len(part) :]
