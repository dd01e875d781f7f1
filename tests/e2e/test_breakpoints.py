"""Breakpoints, log points and watchpoints."""

import json
import re
import shutil

import pytest
from debugger import batch, debugging, frames, lines
from harness import PREFIX_MAP, RECORDED, RECORDED_IN, SWAY, commands, convert_arguments, fueldbg


@pytest.fixture
def vault(sway):
    with debugging("test", sway / "vault", "--name", "deposits_then_withdraws") as debugger:
        yield debugger


def at_each_stop(debugger, look):
    seen = []
    while "The program returned" not in debugger("continue"):
        seen.append(look())
    return seen


@pytest.mark.parametrize(
    "location",
    ["money.sw:8", "src/money.sw:8", "cost_of", "money::cost_of", "money.sw:cost_of", "cost_of+1"],
)
def test_every_inlined_copy_is_armed(orders, location):
    assert "src/money.sw:8 in cost_of (4 copies)" in orders(f"break {location}")
    callers = set(at_each_stop(orders, lambda: orders.stack()[1]))
    assert callers == {
        "net_price pricing.sw:56",
        "bundle_saving pricing.sw:41",
        "shipping_cost pricing.sw:78",
    }


def test_a_line_with_no_code_moves_and_says_so(orders):
    assert "line 52 has no code; moved to line 54" in orders("break pricing.sw:52")
    assert lines(orders("continue")) == [54]


def test_a_line_inside_a_statement_stops_at_its_start(orders):
    assert "moved" not in orders("break main.sw:15")
    orders("continue")
    assert orders.stack()[0] == "item main.sw:15"


def test_a_column_picks_one_place_in_a_line(orders):
    orders("break main.sw:34:47", "continue")
    assert re.match(r"#0 main \(\) at src/main.sw:34:(4[7-9]|[5-7]\d)", orders("frame"))


def test_a_stop_has_the_frame_of_its_line_on_top(orders):
    orders("break pricing.sw:47", "break share", "break scale")
    tops = [orders("continue") and orders.stack()[0] for _ in range(3)]
    assert tops == ["saving pricing.sw:47", "share money.sw:19", "scale money.sw:13"]


def test_a_call_site_names_one_copy(orders):
    orders("tbreak bundle_saving", "continue", "next", "step")
    site = re.search(r"inlined as INL\d+ at (.*)", orders("info frame"))[1]
    assert "copies" not in orders("start", f"break {site}")
    assert set(at_each_stop(orders, lambda: orders.stack()[1])) == {"bundle_saving pricing.sw:41"}


def test_conditions_run_in_the_agent(debug_object):
    with debugging("run", debug_object("crunch")) as debugger:
        debugger("break main.sw:36 if multiple == 9991")
        before = debugger.count("round trips")
        debugger("continue")
        assert debugger.count("round trips") - before < 10
        assert debugger.value("candidate") == "97"


def test_a_condition_can_be_changed_and_removed(orders):
    orders("break pricing.sw:91 if line.sku > 3000 && line.taxable", "continue")
    assert orders.value("line.sku") == "3300"
    orders("condition 1 line.quantity == 4", "reverse-continue")
    assert orders.value("line.sku") == "1001"
    orders("condition 1", "continue")
    assert orders.value("line.sku") == "2040"


def test_a_bad_condition_sets_no_breakpoint(orders):
    assert "did you mean `goods`" in orders("break pricing.sw:91 if gods > 1")
    assert "cannot assign" in orders("break pricing.sw:91 if goods = 1")
    assert orders("info breakpoints") == "No breakpoints or watchpoints.\n"


def test_a_condition_that_faults_stops_and_says_why(orders):
    output = orders("break pricing.sw:91 if 1 / goods == 5", "continue")
    assert "cannot evaluate the condition of breakpoint 1" in output and lines(output) == [91]


def test_hits_are_counted_and_ignored(orders):
    orders("break pricing.sw:91", "ignore 1 1", "continue")
    assert orders.value("line.sku") == "2040"
    orders("continue 2")
    assert orders.value("line.sku") == "9001"
    assert "hit 4 times" in orders("info breakpoints")


def test_disable_enable_delete_and_clear(orders):
    orders("break main.sw:31", "break main.sw:33", "break scale", "break main.sw:35")
    orders("disable", "enable 2 4", "clear main.sw:33")
    assert lines(orders("continue")) == [35]
    assert "disabled" in orders("delete 3 4", "info breakpoints")
    assert "there is no breakpoint 3" in orders("delete 3")


def test_a_log_point_prints_and_goes_on(debug_object):
    run = ['logpoint pricing.sw:91 if line.taxable, "{{{line.sku}}} after {goods}, {nope}"']
    output = batch("run", debug_object("orders"), run=run)
    assert re.findall(r"^\{(\d+)\} after (\d+), <no variable", output, re.M) == [
        ("1001", "0"),
        ("2040", "4500"),
        ("3300", "6495"),
    ]


def test_a_log_point_changes_nothing(debug_object):
    output = batch("run", debug_object("orders"), run=['logpoint pricing.sw:91, "{goods = 1}"'])
    assert "<this cannot assign" in output and "returned 17366" in output


def test_a_watchpoint_follows_a_variable_both_ways(orders):
    orders("tbreak pricing.sw:90", "continue", "watch goods")
    assert "Old value = 0\nNew value = 4500" in orders("continue")
    assert "Old value = 4500\nNew value = 6495" in orders("continue")
    assert lines(orders("reverse-continue")) == [91]
    assert orders.value("goods") == "4500"


@pytest.mark.parametrize("goods", ["goods", "goods.as_u256()"], ids=["in-agent", "in-host"])
def test_a_watchpoint_takes_a_condition(orders, goods):
    orders("tbreak pricing.sw:90", "continue", f"watch goods if {goods} > 10000", "continue")
    assert orders.value("goods") == "13895"
    assert "just before the write" in orders("next 2", "reverse-continue")
    assert orders.value("goods") == "6495"


def test_a_watchpoint_ends_with_its_frame(sway):
    with debugging("test", sway / "orders", "--name", "shipping_is_capped") as debugger:
        debugger("tbreak pricing.sw:82", "continue", "watch cost")
        assert "Watchpoint 2 is deleted" in debugger("continue")
        assert debugger.stack() == ["shipping_is_capped main.sw:49"]


def test_a_watchpoint_in_main_lets_the_program_end(orders):
    output = orders("tbreak main.sw:34", "continue", "watch invoice.tax", "continue")
    assert "Watchpoint 2 is deleted" in output and "The program returned" in output


def test_a_plain_line_table_stops_once_on_a_line(tmp_path):
    inputs = ["--bytecode", RECORDED / "orders/debug/program.bin", "--prefix-map", PREFIX_MAP]
    fueldbg("convert", *inputs, "--map", RECORDED / "orders/debug/map.json", "-o", tmp_path / "o")
    with debugging("run", tmp_path / "o") as debugger:
        debugger("break pricing.sw:95")
        assert at_each_stop(debugger, debugger.stack) == [["?? pricing.sw:95"]]


def test_a_storage_field_is_watched_from_the_test(vault):
    vault("step", "watch storage.totals.fees", "watch storage.balances[8]")
    assert "Old value = " in vault("continue") and vault.stack()[0] == "credit main.sw:94"
    # Both deposits write the slot of `fees` too, but leave the field as it is.
    assert "Old value = 0\nNew value = 10" in vault("continue")
    assert vault.stack()[0] == "withdraw main.sw:129"


def test_a_storage_condition(vault):
    vault("break credit if storage.operations == 2", "continue")
    assert vault.value("account") == "8"


def test_a_changed_value_is_part_of_history(orders):
    orders("break pricing.sw:94", "continue", "set var goods = 100", "next")
    assert orders.value("goods") == "100"
    orders("tbreak pricing.sw:92", "reverse-continue", "reverse-continue")
    assert orders.value("goods") == "15895"
    assert "goods: 100," in orders("delete", "continue")


def test_catching_calls_and_logs(vault):
    assert "Stopped at a contract call" in vault("catch call", "continue")
    assert "Stopped after a log" in vault("catch call off", "catch log", "continue")
    assert vault.stack()[0] == "deposit main.sw:113"


def shifted_orders(sway):
    """The object of orders as forc would build it with two more lines at the top of pricing.sw."""
    source = sway / "orders/src/pricing.sw"
    source.write_text(source.read_text().replace("//! From order", "\n\n//! From ord", 1))
    source_map = json.loads((RECORDED / "orders/debug/map.json").read_text())
    for entry in source_map["map"].values():
        if source_map["paths"][entry["path"]].endswith("pricing.sw"):
            for end in entry["range"].values():
                end["line"] += 2
    (sway / "map.json").write_text(json.dumps(source_map))
    inputs = ["--prefix-map", f"/home/dev/sway={sway}", "--map", sway / "map.json"]
    inputs += ["--bytecode", RECORDED / "orders/debug/program.bin"]
    inputs += ["--listing", RECORDED / "orders/debug/listing.txt"]
    fueldbg("convert", *inputs, "-o", sway / "shifted.debug")
    return sway / "shifted.debug"


def test_saved_breakpoints_survive_an_edit(sway, tmp_path):
    saved = tmp_path / "saved"
    run = [
        "break pricing.sw:57 if units > 5",
        "break scale",
        "disable 2",
        f"save breakpoints {saved}",
    ]
    batch("run", sway / "orders", run=run)
    assert saved.read_text().splitlines() == [
        "break -pending src/pricing.sw:net_price+4 if units > 5",
        "break -pending scale",
        "disable $bpnum",
    ]
    output = batch("run", shifted_orders(sway), "-x", saved, run=["continue", "backtrace 1"])
    assert frames(output) == ["net_price pricing.sw:59"]


def test_a_git_dependency_goes_by_its_name_and_not_its_commit(tmp_path):
    checkout = tmp_path / ".forc/git/checkouts/lean-std-8a8d9af54cfa12ea" / ("0e" * 20)
    shutil.copytree(SWAY / "lean-std", checkout)
    inputs = [*convert_arguments("orders"), "--prefix-map", f"{RECORDED_IN}/lean-std={checkout}"]
    fueldbg("convert", *inputs, "-o", tmp_path / "object")
    done = fueldbg("run", tmp_path / "object", *commands("break lean-std/src/vec.sw:74", "c"))
    assert re.search(r"^Breakpoint 1, .* at lean-std/src/vec.sw:74:", done.stdout, re.M)
    assert "0e0e" not in done.stdout
    sources = fueldbg(
        "run", tmp_path / "object", *commands("set library on", "info sources")
    ).stdout
    assert f"{checkout}/src/vec.sw" in sources


@pytest.mark.parametrize("change", ["delete", "disable"])
def test_a_change_to_all_breakpoints_keeps_logs_failures_and_new_code(sway, change):
    with debugging("test", sway / "vault", "--name", "fails_withdrawing_everything") as debugger:
        debugger("step", "break credit", "break debit", change, "tbreak subtract_funds")
        shown = debugger("continue")
        assert "log at src/main.sw" in shown
        assert debugger.stack()[0].startswith("subtract_funds")
        assert "Failure: require failed" in debugger("break credit", change, "continue")


def test_many_breakpoints_go_to_the_agent_together(orders):
    trips = orders.count("round trips")
    orders(*["break pricing.sw:91"] * 50, "disable", "enable", "delete 7")
    assert orders.count("round trips") == trips
    assert lines(orders("continue")) == [91]


def test_run_counts_the_hits_to_pass_over_from_the_start(orders):
    orders("break pricing.sw:91", "ignore 1 1", "continue")
    second = orders.value("line.sku")
    orders("continue", "run")
    assert orders.value("line.sku") == second


def test_a_slot_is_read_once_at_a_stop(vault):
    vault("tbreak main.sw:163", "continue", "print storage.totals.deposited")
    trips = vault.count("round trips")
    assert "withdrawn: " in vault.value("storage.totals")
    assert vault.count("round trips") == trips
    vault("set storage.totals.fees = 9")
    assert vault.value("storage.totals.fees") == "9"


@pytest.mark.parametrize("rearming", [[], ["disable 1", "enable 1"], ["disable", "enable"]])
def test_at_one_place_the_oldest_is_named_and_a_temporary_one_is_spent(orders, rearming):
    orders("break net_price", "tbreak net_price", *rearming)
    assert "Breakpoint 1, net_price" in orders("continue")
    assert "Temporary" not in orders("info breakpoints")
