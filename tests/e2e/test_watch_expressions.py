"""Commands that only look change nothing, and a watchpoint follows its expression."""

import re

import pytest
from debugger import debugging, lines

LOOKING = [
    "whatis {}",
    "ptype {}",
    "x {}",
    "x/2xg {}",
    "memory {}",
    "break *{}",
    "tbreak *{}",
    "until *{}",
    "clear *{}",
    "list *{}",
    "disassemble *{}",
    "display {}",
    "watch {}",
    "watch -l {}",
    "watch goods if {}",
    "break pricing.sw:91 if {}",
    "condition 1 {}",
]


@pytest.fixture
def sieve(debug_object):
    """Stopped in the sieve of `crunch`, with `candidate` 2 and `multiple` 4."""
    with debugging("run", debug_object("crunch")) as debugger:
        debugger("tbreak main.sw:36", "continue")
        yield debugger


def change(text):
    return re.search(r"Old value = (.*)\nNew value = (.*)", text).groups()


def test_no_command_that_looks_assigns(orders):
    orders("break pricing.sw:91", "continue")
    for command in LOOKING:
        for assignment in ("goods=7", "goods+=7"):
            assert "cannot assign" in orders(command.format(assignment)), command
            assert orders.value("goods") == "0", command
    orders("print goods = 7")
    assert orders.value("goods") == "7"


def test_a_watchpoint_follows_its_index(sieve):
    sieve("watch composite[multiple]")
    assert change(sieve("continue")) == ("false", "true")
    moved = sieve("continue")
    assert change(moved) == ("true", "false") and lines(moved) == [37]
    assert change(sieve("continue")) == ("false", "true") and sieve.value("multiple") == "6"
    assert change(sieve("reverse-continue")) == ("true", "false")
    assert change(sieve("reverse-continue")) == ("false", "true") and sieve.value("multiple") == "4"


def test_an_index_that_the_user_sets_is_followed(sieve):
    sieve("watch composite[candidate]", "set candidate = 4")
    assert change(sieve("continue")) == ("false", "true")


def test_an_index_that_leaves_the_bounds_is_a_change(sieve):
    last = int(sieve.value("limit")) - 1
    sieve(f"set multiple = {last}", "watch composite[multiple]", "continue")
    assert change(sieve("continue"))[1].startswith(f"<index {last + 2} is out of bounds")


@pytest.mark.parametrize("multiple", ["multiple", "multiple.as_u256()"], ids=["agent", "host"])
def test_a_followed_watchpoint_takes_a_condition(sieve, multiple):
    sieve(f"watch composite[multiple] if {multiple} == 10")
    assert change(sieve("continue")) == ("true", "false") and sieve.value("multiple") == "10"
    assert "alue = true" in sieve("continue") and sieve.value("multiple") == "10"


def test_the_location_option_keeps_the_place(sieve):
    sieve("watch -l composite[multiple + 2]")
    assert change(sieve("continue")) == ("false", "true") and sieve.value("multiple") == "6"


def test_a_computed_value_is_watched_until_its_frame_ends(sieve):
    sieve("watch found > 3 && candidate > 0")
    assert change(sieve("continue")) == ("false", "true") and sieve.value("candidate") == "7"
    assert "Watchpoint 2 is deleted" in sieve("continue")


def test_the_operands_of_an_equality_are_followed(sieve):
    sieve("watch multiple == 10")
    assert change(sieve("continue")) == ("false", "true") and sieve.value("multiple") == "10"


def test_a_variable_in_a_register_is_followed(debug_object):
    with debugging("run", debug_object("crunch", "release")) as debugger:
        debugger("tbreak main.sw:36", "continue")
        assert "it is in a register" in debugger("watch -l multiple")
        debugger("watch multiple")
        assert [change(debugger("continue")) for _ in range(2)] == [("4", "6"), ("6", "8")]
        debugger("delete", "watch multiple if multiple == 14")
        assert change(debugger("continue")) == ("12", "14")


def test_a_vector_changes_with_its_elements(sieve):
    sieve("watch composite")
    old, new = change(sieve("continue"))
    assert (old.split(", ")[4], new.split(", ")[4]) == ("false", "true")


def test_a_shift_keeps_to_its_type_in_the_agent_too(orders):
    orders("break pricing.sw:91 if line.taxable && 1u8 << line.quantity + 7 == 0", "continue")
    assert orders.value("line.sku") == "1001"


def test_what_cannot_be_followed_is_named(sieve):
    assert "depends on the register $pc" in sieve("watch found + $pc")
    assert "uses the present value of the register $one" in sieve("watch composite[$one]")
    assert "a constant or a computed value" in sieve("watch 1 + 1")


def test_an_entry_is_watched_back_beyond_the_variable_that_named_it(sway):
    with debugging("test", sway / "vault", "--name", "fails_withdrawing_everything") as debugger:
        debugger("continue", "up", "watch storage.balances[account]")
        assert change(debugger("reverse-continue")) == ("1000", "<unset>")
        assert debugger.stack()[0].startswith("credit ")
