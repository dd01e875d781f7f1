"""What the call tree of each transaction of tests/node/chain.py must show, in this order."""

import hashlib
import re

from harness import commands, fueldbg

SHORT = "log VaultError::InsufficientFunds(Shortfall {{ available: {}, needed: {} }})".format
CALL_TREES = {
    "just_deployed": [
        "in block 1, after 6 others",
        "\n  call vault::deposit(account: 7, amount: 1000)",
        ", 55 coins of base",
        "storage.balances[7]: <unset> -> 1000",
    ],
    "first": ["in block 2\n", "log Deposited { account: 1, amount: 500, balance: 500 }"],
    "reverted": [
        "\n  call router::transfer(from: 1, to: 2, amount: 900)",
        "\n    call vault::withdraw(account: 1, amount: 900)",
        SHORT(500, 922),
        "\n      reverted: require failed",
    ],
    "transfer": [
        "after 2 others",
        "script, gas 28237",
        "storage.volume: 0 -> 200",
        "gas 10389",
        "storage.operations: 2 -> 3",
        "storage.balances[1]: 500 -> 295",
        "storage.totals: Totals { deposited: 1500, withdrawn: 0, fees: 0 } -> "
        "Totals { deposited: 1500, withdrawn: 200, fees: 5 }",
        "returned 295",
        "\n    returned Transfer { amount: 200, sender_balance: 295, receiver_balance: 200 }",
    ],
    "over_limit": [
        "log LimitError::Exceeded(1000200): The balance would exceed the deposit limit.",
        "reverted: panic: LimitError::Exceeded(1000200): The balance would exceed the deposit "
        "limit. (at vault/src/main.sw:64)",
    ],
    "overflow": ["amount: 18446744073709551615", "the VM panicked: ArithmeticOverflow"],
    "out_of_gas": ["script, gas 3000", "the VM panicked: OutOfGas"],
    "not_in_inputs": [
        "the VM panicked: ContractNotInInputs: the contract is not among",
        "inputs: 0x18ea…166d",
    ],
    "no_method": [
        "call vault::steal(...)",
        "reverted: missing method: vault has no method `steal`",
    ],
    "predicate": [
        "predicate gate::main(pin: 4242, claim: Claim { tier: 2, amount: 500 })\n  returned true",
        "call vault::balance_of(account: 2)",
        "returned 200",
    ],
    "loaded_predicate": ["amount: 5000 })\n  loaded gate from blob 0x", "returned true"],
    "loaded_script": ["script orders::main()", "loaded orders from blob", "returned 17366"],
    "proxy_deposit": ["loaded vault from contract", "storage.balances[3]: <unset> -> 100"],
    # Its target's fee rate is configured to 10%.
    "proxy": ["call vault::withdraw(account: 3, amount: 95)", SHORT(100, 104)],
    "block_facts": ["log (3, 46116860", ", 3)\n  log 0xabf4ee6a", "returned 55"],
    "during_upgrade": ["script, gas 4310"],
    "after_upgrade": ["script, gas 5384", "returned 200"],
    "chunked": ["call vault::withdraw(account: 3, amount: 40)", "loaded vault\n", SHORT(0, 41)],
    "unsent": ["not sent, as it would run in block 6", SHORT(1000, 1025)],
    "unsent_block_facts": ["log (6, 46116860", "returned 55"],
    "unsent_without_fee": ["returned 1000"],
    "ecal": ["storage.balances[9]: <unset> -> 11", "EcalError"],
    "after_ecal": ["call vault::balance_of(account: 9)", "returned 0\n"],
    "unsent_false_predicate": [
        "The predicate of input 0 returned false. The node ran no predicates",
        "amount: 1001 })\n  returned false\nscript",
        "returned 1000",
    ],
    "unsent_both_fail": ["returned false\nscript", "reverted: require failed: VaultError::Insuff"],
    "unsent_loaded_predicate": ["loaded gate from blob 0x", "returned true\nscript"],
    "unsent_missing_input": [
        "\nContract 0x18eaf88a",
        " is not among the inputs",
        "returned Transfer { amount: 1,",
    ],
    "unsent_draft": ["match the node's.\n", "returned Transfer { amount: 1,"],
    "unsent_payment": ["transferred 5 coins of"],
}

# Commands in `transfer`, and their results. Its block read none of this state but the last.
UNREAD_STATE = {
    "break deposit": "",
    "continue": "",
    "print storage.balances[7] + 1": "= 1001",
    "print storage.balances[8]": "= <unset>",
    "print this_balance(AssetId::from(0x"
    + hashlib.sha256(b"base asset").hexdigest()
    + "))": "= 55",
    "print storage.balances[1]": "= 295",
}


def object_options(debug_object):
    packages = ("vault", "router", "gate", "orders")
    return [word for package in packages for word in ("-e", debug_object(package))]


def operand(transactions, name, folder):
    """The id of a transaction that was sent, or a file that holds one that was not."""
    if not name.startswith("unsent"):
        return transactions[name]
    path = folder / f"{name}.hex"
    path.write_text(transactions[name])
    return path


def check_unread_state(*arguments):
    output = fueldbg("replay", *arguments, *commands(*UNREAD_STATE)).stdout
    assert re.findall(r"= \S+$", output, re.M) == [v for v in UNREAD_STATE.values() if v], output


def check_call_tree(name, *arguments, with_gas=True):
    output = fueldbg("replay", *arguments, "--calls").stdout
    rest = output
    assert "receipts match the node's" in output
    for part in CALL_TREES[name]:
        if "gas " in part and not with_gas:
            continue
        assert part in rest, output
        rest = rest[rest.index(part) + len(part) :]
