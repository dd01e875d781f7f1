"""`origin` goes back to the statement that last gave something its value."""

import pytest
from bygone import PROFILES, bygone, line_of
from dap_client import Editor
from debugger import debugging, lines

AT_END = line_of("keep(nothing +")


@PROFILES
def test_the_origins_of_a_frames_values(recorded, profile):
    # In the second call each slot has its value from the first already, so nothing seems to change.
    origins = {
        "nothing": line_of("let nothing"),
        "spot.y": line_of("spot.y = keep(9)"),
        "spot.x": line_of("spot.x = keep(start)"),
        "list[0]": line_of("list.push(keep(0))"),
        "list[list.len() - 2]": line_of("list.push(keep(4))"),
        "list": line_of("list.push(keep(5))"),
        "start": line_of("let c = history"),
    }
    with bygone(recorded, profile) as debugger:
        debugger(f"break {AT_END}", "continue", "continue")
        end = debugger.count("instructions run")
        for expression, line in origins.items():
            value = debugger.value(expression)
            text = debugger(f"origin {expression}")
            assert lines(text) == [line], expression
            assert f"{expression} got its value" in text and text.endswith(f": {value}\n")
            debugger("continue")
            if expression == "start":  # the statement makes both calls
                debugger("continue")
            assert debugger.count("instructions run") == end


@PROFILES
def test_it_goes_on_from_write_to_write(recorded, profile):
    with bygone(recorded, profile) as debugger:
        debugger(f"tbreak {AT_END}", "continue", "origin level")
        assert debugger.stack()[:2] == ["lift tools.sw:22", f"history main.sw:{line_of('lift(')}"]
        debugger("up")
        assert lines(debugger("origin level")) == [line_of("level = keep(6)")]
        assert lines(debugger("origin level")) == [line_of("let mut level")]
        assert "it is <not yet set>" in debugger("origin level")


@PROFILES
def test_in_a_loop_it_is_the_last_round(recorded, profile):
    with bygone(recorded, profile, rounds=5) as debugger:
        debugger(f"break {line_of('let square')}", f"tbreak {line_of('    keep(sum)')}")
        debugger("ignore 1 100", "continue")
        assert lines(debugger("origin sum")) == [line_of("sum = keep(keep(sum")]
        assert debugger.value("i") == "4"
        assert lines(debugger("origin seed")) == [line_of("let seed")]


@PROFILES
def test_from_a_failure_which_can_be_reached_again(recorded, profile):
    with bygone(recorded, profile) as debugger:
        assert lines(debugger("continue", "origin spot.y")) == [line_of("let spot = Spot")]
        assert "not stopped at a failure" in debugger("info failure")
        assert "Failure: assert failed" in debugger("continue")


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("due + 1", "name a variable"),
        ("$pc", "name a variable"),
        ("dew", "no variable `dew`"),
        ("due = 4", "cannot assign"),
    ],
)
def test_what_has_no_origin_leaves_the_program_where_it_is(recorded, expression, message):
    with bygone(recorded, "debug") as debugger:
        debugger("continue")
        assert message in debugger(f"origin {expression}")
        assert "assert failed" in debugger("info failure")


def test_storage_across_contract_calls(sway):
    with debugging("test", sway / "vault", "--name", "deposits_then_withdraws") as debugger:
        debugger("tbreak main.sw:163", "continue")
        assert "it was false at the start" in debugger("origin storage.frozen")
        assert debugger.stack() == ["deposits_then_withdraws main.sw:163"]
        # The later call changed only the other fields of this slot.
        debugger("origin storage.totals.deposited")
        assert debugger.stack() == ["deposit main.sw:112", "deposits_then_withdraws main.sw:159"]
        assert "in this statement: 50" in debugger("origin storage.balances[account]")
        assert debugger.stack()[0] == "credit main.sw:94"
        debugger("origin storage.balances[7]")
        assert debugger.stack()[-1] == "deposits_then_withdraws main.sw:158"
        debugger("up", "origin amount")
        assert debugger.stack() == ["deposits_then_withdraws main.sw:158"]


def test_a_watchpoint_on_a_frame_that_is_left_ends(recorded):
    with bygone(recorded, "debug") as debugger:
        debugger(f"tbreak {AT_END}", "continue", "watch level")
        assert "watchpoint 2 is deleted" in debugger("origin start")


def test_in_an_editor(recorded):
    program = recorded("bygone", "debug")
    with Editor() as editor:
        editor.run_to(program, program.parent / "bygone/src/main.sw", AT_END, args=[70, 3])
        editor.type("origin spot.y")
        editor.wait("stopped")
        assert editor.where() == ("history", line_of("spot.y = keep(9)"))
        assert editor.evaluate("spot.y") == "2"


def test_a_value_that_was_set_is_not_laid_to_a_statement_alone(sway):
    with debugging("test", sway / "vault", "--name", "deposits_then_withdraws") as debugger:
        debugger("tbreak main.sw:94", "continue")
        assert "in this statement: 1000" in debugger("origin balance")
        debugger("tbreak main.sw:94", "continue", "set storage.frozen = true")
        assert "true since the start, or since a `set`" in debugger("origin storage.frozen")
        assert "nothing in this run has changed" in debugger("origin storage.admin")
        debugger("set storage.frozen = false", "tbreak main.sw:163", "continue")
        debugger("set storage.balances[7] = 5")
        assert "or from a later `set`: 5" in debugger("origin storage.balances[7]")


def test_a_set_elsewhere_in_storage_is_not_mentioned(sway):
    with debugging("test", sway / "vault", "--name", "deposits_then_withdraws") as debugger:
        debugger("tbreak main.sw:163", "continue", "set storage.balances[8] = 5")
        assert "in this statement: 590" in debugger("origin storage.balances[7]")


@pytest.mark.parametrize(
    ("part", "told"), [("quantity", ", or from a later `set`: 9"), ("sku", "statement: 2040")]
)
def test_a_set_on_the_heap_counts_for_that_part_alone(orders, part, told):
    orders("break price_order", "continue", "set lines[1].quantity = 9")
    assert told in orders(f"origin lines[1].{part}")


def test_nor_is_a_variable_that_was_set(orders):
    orders("break pricing.sw:91", "continue 1", "continue", "set goods = 7")
    assert "or from a later `set`: 7" in orders("origin goods")
