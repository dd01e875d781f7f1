"""Variables that have no slot of their own are found wherever their values lie."""

import re

import pytest
from debugger import debugging
from harness import fueldbg
from packed import PACKAGES
from projects import RELEASES
from traced_check import check, wrong_in_callers
from traced_program import Program


@pytest.fixture
def dropped(recorded):
    with debugging("run", recorded("dropped", "debug")) as debugger:
        yield debugger


@pytest.mark.parametrize(
    ("name", "profile", "options", "share_known"),
    [
        ("traced_wide", "debug", {"seed": 4, "wide": True}, 0.88),
        ("traced_wide", "release", {"seed": 4, "wide": True}, 0.8),
        # Here both branches of an inlined `if` write the slot of one variable.
        ("traced_branches", "release", {"seed": 6}, 0.8),
    ],
)
def test_a_random_program_shows_true_values(recorded, name, profile, options, share_known):
    program = Program(**options)
    assert program.text == (PACKAGES / name / "src/main.sw").read_text()
    verdict = check(program, recorded(name, profile))
    assert (verdict.wrong, verdict.astray) == ([], [])
    assert verdict.stops > 150 and verdict.share_known > share_known
    count, wrong = wrong_in_callers(program, recorded(name, profile))
    assert count > 100 and wrong == []


@pytest.mark.parametrize(
    ("line", "values"),
    [
        (16, {"side": 3, "height": 4, "wide": 300, "tall": 400, "floor": 900, "wall": 2800}),
        (25, {"rest": 3, "shifted": 56, "flipped": 2**256 - 8, "sum": 59}),
        (27, {"n": 7, "sum": 318}),
        (34, {"last": 381, "chosen": 5_040_000}),
        (56, {"till": f"ContractCaller {{ id: 0x{0xAB:064x} }}"}),
    ],
)
def test_a_variable_is_where_it_would_be_copied_from(dropped, line, values):
    dropped(f"break main.sw:{line}", "continue")
    assert [dropped.value(name) for name in values] == list(map(str, values.values()))


def test_a_parameter_is_in_the_frame_that_passed_it(dropped):
    dropped("break grow", "continue")
    for total in 5_040_000, 381:
        dropped("continue 2")
        for _ in "total", "hand_on":
            dropped("up")
            assert dropped.value("ledger") == f"Ledger {{ count: 1, sum: {total} }}"


def test_a_condition_takes_such_a_parameter(dropped):
    dropped("break main.sw:41 if ledger.sum == 381", "continue")
    assert dropped.value("grown") == "382"


@pytest.mark.parametrize("name", ["dropped", "traced_wide"])
def test_the_dwarf_says_the_same(recorded, name):
    assert ": ok" in fueldbg("verify", recorded(name, "debug")).stdout


def test_a_watchpoint_follows_a_variable_from_place_to_place(dropped):
    dropped("tbreak main.sw:25", "continue", "watch sum")
    output = "".join(map(dropped, ["continue", "continue", "rc", "rc"]))
    changes = re.findall(r"Old value = (.*)\nNew value = (.*)", output)
    assert changes == [("59", "159"), ("159", "318"), ("318", "159"), ("159", "59")]


@pytest.mark.parametrize("release", RELEASES)
def test_a_method_keeps_its_arguments_to_its_end(registry):
    with debugging("test", registry, "--name", "sells_and_refunds") as debugger:
        debugger("break main.sw:81", "continue")
        assert debugger.value("index") == "1"
        assert debugger.value("wallet") == f"Address(0x{0xA11CE:064x})"
        debugger("delete", "break main.sw:60", "run", "set library on", "step 3", "set library off")
        assert "book (buyer=Address(0x0000…11ce), price=120)" in debugger("backtrace")
