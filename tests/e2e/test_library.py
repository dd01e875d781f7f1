"""The standard library's types as compiled code, in the form of each release of forc."""

import hashlib

import pytest
from debugger import debugging
from projects import RELEASES

pytestmark = pytest.mark.parametrize("release", RELEASES)

WALLET = f"Address(0x{0xA11CE:064x})"
BUYER = f"Identity::Address({WALLET})"
AFTER_THE_SALE, AFTER_THE_REFUND = "main.sw:72", "main.sw:81"


def stopped_in(registry):
    return debugging("test", registry, "--name", "sells_and_refunds")


def values(debugger, expected):
    return {expression: debugger.value(expression) for expression in expected}


def owner(name, release):
    """The entry for a name, whose hash counts its letters from forc 0.70 on."""
    length = len(name).to_bytes(8, "big") if release >= "0.70" else b""
    return f"storage.owners[0x{hashlib.sha256(length + name.encode()).hexdigest()}]"


def test_values_in_memory(registry):
    expected = {
        "name": '"fuel"',
        "name.len()": "4",
        "letters": "[102, 117, 101, 108]",
        "letters[3]": "108",
        "buyer": BUYER,
        "buyer.as_address().unwrap()": WALLET,
        "price": "120",
        "PRICE_PER_BYTE": "30",
    }
    with stopped_in(registry) as debugger:
        debugger("break main.sw:69", "continue")
        assert values(debugger, expected) == expected
        debugger("break main.sw:58", "continue")
        assert debugger.value("revenue") == "U128 { upper: 0, lower: 120 }"


def test_storage_by_name(registry, release):
    expected = {
        "storage.revenue": "U128 { upper: 0, lower: 330 }",
        "storage.motto": '"sway.sw"',
        owner("fuel", release): BUYER,
        owner("none", release): "<unset>",
        f"storage.spent[{BUYER}]": "330",
        "storage.spent[Identity::ContractId(ContractId(0xa11ce))]": "<unset>",
        "storage.sales.len()": "2",
        "storage.sales[1]": f"Sale {{ buyer: {BUYER}, price: 210 }}",
        "storage.books.count": "0",
        "storage.books.refunds[[1, 210]]": "true",
        "storage.books.refunds[[0, 210]]": "<unset>",
        "storage.tips[(0xa11ce, 1)]": "5",
    }
    with stopped_in(registry) as debugger:
        debugger(f"break {AFTER_THE_REFUND}", "continue")
        assert values(debugger, expected) == expected


def test_the_program_reads_an_entry_that_was_set(registry):
    with stopped_in(registry) as debugger:
        debugger("tbreak main.sw:69", "continue", "set storage.spent[buyer] = 1000")
        debugger(f"break {AFTER_THE_SALE}", "continue")
        assert debugger.value("storage.spent[buyer]") == "1120"
