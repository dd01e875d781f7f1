"""DAP: breakpoints of every kind, and moving the program."""

import pytest
from dap_client import Refused
from harness import SWAY

MAIN = SWAY / "orders/src/main.sw"
MONEY = SWAY / "orders/src/money.sw"
PRICING = SWAY / "orders/src/pricing.sw"
UNICODE = SWAY / "awkward/src/odd dir/unicode.sw"
CRUNCH = SWAY / "crunch/src/main.sw"


def values_at_stops(editor, expression):
    values = []
    stop = editor.move("configurationDone")
    while stop:
        values.append(editor.evaluate(expression))
        stop = editor.move("continue")
    return values


def test_frames_show_inlined_calls_and_dim_generated_code(editor, debug_object):
    assert editor.run_to(debug_object("orders"), MONEY, 13)["reason"] == "breakpoint"
    *own, generated = editor.frames()
    assert [(it["name"], it["source"]["name"], it["line"]) for it in own] == [
        ("scale", "money.sw", 13),
        ("share", "money.sw", 19),
        ("saving", "pricing.sw", 47),
        ("net_price", "pricing.sw", 57),
        ("price_order", "pricing.sw", 91),
        ("main", "main.sw", 31),
    ]
    assert not any("presentationHint" in it for it in own)
    assert generated["presentationHint"] == "subtle"
    assert generated["source"]["presentationHint"] == "deemphasize"
    text = editor.request("source", sourceReference=generated["source"]["sourceReference"])
    assert "main(" in text["content"].splitlines()[generated["line"] - 1]
    page = editor.request("stackTrace", threadId=1, startFrame=2, levels=2)
    assert page == {"stackFrames": own[2:4], "totalFrames": 7}
    assert str(PRICING) in [it["path"] for it in editor.request("loadedSources")["sources"]]


def test_steps_go_in_over_out_and_back(editor, debug_object):
    editor.run_to(debug_object("orders"), MAIN, 30)
    for command, place in [
        ("next", ("main", 31)),
        ("stepIn", ("price_order", 87)),
        ("next", ("price_order", 88)),
        ("next", ("price_order", 89)),
        ("stepBack", ("price_order", 88)),
        ("stepOut", ("main", 31)),
        ("next", ("main", 32)),
    ]:
        assert editor.move(command)["reason"] == "step"
        assert editor.where() == place
    assert "Value returned = Invoice { goods: 15895," in editor.output()
    assert editor.move("reverseContinue")["reason"] == "breakpoint"
    assert editor.where() == ("main", 30)
    assert editor.move("reverseContinue")["reason"] == "entry"


def test_library_depth_steps_into_the_standard_library(editor, debug_object):
    editor.run_to(debug_object("orders"), MAIN, 21, libraryDepth=True)
    editor.move("stepIn")
    top = editor.frames()[0]
    assert top["source"]["name"] == "vec.sw"
    assert "presentationHint" not in top["source"]


def test_instructions_are_listed_stepped_and_stopped_at(editor, debug_object):
    def counter():
        return int(editor.frames()[0]["instructionPointerReference"], 16)

    editor.run_to(debug_object("orders"), MONEY, 13)
    start = counter()
    listing = editor.request(
        "disassemble", memoryReference=hex(start), instructionOffset=-2, instructionCount=8
    )["instructions"]
    assert [int(it["address"], 16) for it in listing] == list(range(start - 8, start + 24, 4))
    assert any(it["instruction"].startswith("mul ") for it in listing)
    assert (listing[2]["location"]["path"], listing[2]["line"]) == (str(MONEY), 13)
    for command, offset in [("stepIn", 4), ("next", 8), ("stepBack", 4)]:
        editor.move(command, granularity="instruction")
        assert counter() == start + offset

    wanted = [{"instructionReference": hex(start), "offset": 12}, {"instructionReference": "0"}]
    good, bad = editor.request("setInstructionBreakpoints", breakpoints=wanted)["breakpoints"]
    assert (good["verified"], bad["verified"]) == (True, False)
    stop = editor.move("continue")
    assert (stop["reason"], stop["hitBreakpointIds"]) == ("instruction breakpoint", [good["id"]])
    assert counter() == start + 12

    around = editor.request(
        "disassemble", memoryReference=hex(start), instructionOffset=-200, instructionCount=200
    )["instructions"]
    jump = next(it for it in around if it["instruction"].startswith("jnzf"))
    *_, skipped, _, target = jump["instruction"].split()
    assert int(target, 16) == int(jump["address"], 16) + 4 * (int(skipped) + 1)

    outside = editor.request("disassemble", memoryReference="4", offset=-8, instructionCount=3)
    assert [it["presentationHint"] for it in outside["instructions"]] == ["invalid"] * 3
    with pytest.raises(Refused, match="over the limit"):
        editor.request("disassemble", memoryReference="0", instructionCount=10_001)


def test_a_breakpoint_says_where_it_lies_or_why_it_does_not(editor, debug_object):
    editor.launch(debug_object("orders"))
    moved, beyond, mistyped, lineless = editor.set_breakpoints(
        MONEY, 11, 900, {"line": 14, "condition": "prodcut > 1"}, {"line": -1}
    )
    assert (moved["verified"], moved["line"], "column" in moved) == (True, 13, False)
    assert not (beyond["verified"] or mistyped["verified"] or lineless["verified"])
    assert "product" in mistyped["message"]
    assert not editor.set_breakpoints(CRUNCH, 33)[0]["verified"]
    with pytest.raises(Refused, match="over the limit"):
        editor.set_breakpoints(MONEY, *range(10_001))


@pytest.mark.parametrize(
    ("extra", "skus"),
    [
        ({}, ["1001", "2040", "3300", "9001"]),
        ({"condition": "line.unit_price < 1300"}, ["1001", "2040"]),
        ({"hitCondition": "3"}, ["3300"]),
        ({"hitCondition": "%2"}, ["2040", "9001"]),
        ({"hitCondition": ">=2", "condition": "line.taxable"}, ["2040", "3300"]),
        ({"condition": "", "hitCondition": ""}, ["1001", "2040", "3300", "9001"]),
    ],
)
def test_conditions_and_hit_counts(editor, debug_object, extra, skus):
    editor.launch(debug_object("orders"))
    editor.set_breakpoints(PRICING, {"line": 91} | extra)
    assert values_at_stops(editor, "line.sku") == skus


def test_a_breakpoint_that_is_sent_again_keeps_its_id_and_its_count(editor, debug_object):
    third = {"line": 91, "hitCondition": "3"}
    editor.launch(debug_object("orders"))
    before, _ = editor.set_breakpoints(PRICING, third, 92)
    editor.move("configurationDone")
    assert editor.set_breakpoints(PRICING, third) == [before]
    editor.move("continue")
    assert editor.evaluate("line.sku") == "3300"


def test_a_log_point_prints_and_does_not_stop(editor, debug_object):
    point = {"line": 92, "logMessage": "{line.sku} makes {goods} \x1b[2J"}
    assert editor.run_to(debug_object("orders"), PRICING, point) is None
    assert "1001 makes 4500 " in editor.output()
    assert "\x1b" not in editor.output()


def test_function_breakpoints_take_inlined_functions(editor, debug_object):
    editor.launch(debug_object("orders"))
    wanted = [{"name": "bundle_saving"}, {"name": "nothing"}]
    found, missing = editor.request("setFunctionBreakpoints", breakpoints=wanted)["breakpoints"]
    assert (found["verified"], found["line"], missing["verified"]) == (True, 40, False)
    assert editor.move("configurationDone")["reason"] == "function breakpoint"
    assert editor.where() == ("bundle_saving", 40)


@pytest.mark.parametrize("first", [0, 1])
def test_columns_are_utf16_units_from_the_editors_origin(editor, debug_object, first):
    editor.initialize(linesStartAt1=bool(first), columnsStartAt1=bool(first), pathFormat="uri")
    editor.launch(debug_object("awkward"))
    text = UNICODE.read_text().splitlines()[10]
    line = 10 + first

    def units_before(word):
        return len(text[: text.index(word)].encode("utf-16-le")) // 2 + first

    source = {"path": UNICODE.as_uri()}
    places = editor.request("breakpointLocations", source=source, line=line)["breakpoints"]
    call = {"line": line, "column": units_before("twice")}
    assert {place["line"] for place in places} == {line}
    later = editor.request("breakpointLocations", source=source, **call)["breakpoints"]
    assert later == places[places.index(call) :] != places

    (set_there,) = editor.set_breakpoints(UNICODE.as_uri(), call)
    assert set_there["column"] == call["column"]
    editor.move("configurationDone")
    editor.move("stepIn")
    caller = editor.frames()[1]
    assert (caller["line"], caller["column"]) == (line, units_before("twice"))
    assert caller["source"]["path"] == UNICODE.as_uri()


def test_a_running_program_is_paused_and_its_breakpoints_are_changed(editor, debug_object):
    # It logs far more than a pipe holds, so it cannot end before this test has read on.
    chatter = {"line": 36, "logMessage": "{multiple}"}
    editor.launch(debug_object("crunch"))
    editor.set_breakpoints(CRUNCH, chatter)
    editor.request("configurationDone")
    editor.wait("output")
    with pytest.raises(Refused, match="notStopped"):
        editor.frames()
    editor.request("pause", threadId=1)
    assert editor.wait("stopped")["body"]["reason"] == "pause"
    editor.request("continue", threadId=1)
    editor.wait("output")
    (late,) = editor.set_breakpoints(CRUNCH, 159)
    assert editor.wait("stopped")["body"]["hitBreakpointIds"] == [late["id"]]
    assert editor.evaluate("primes") == "1229"


def watch(editor, scope, name, **extra):
    reference = editor.scopes()[scope]["variablesReference"]
    info = editor.request("dataBreakpointInfo", variablesReference=reference, name=name)
    wanted = [{"dataId": info["dataId"], "accessType": "write"} | extra]
    (data,) = editor.request("setDataBreakpoints", breakpoints=wanted)["breakpoints"]
    assert data["verified"]
    return data["id"], wanted


def test_a_data_breakpoint_follows_a_variable_both_ways(editor, debug_object):
    editor.run_to(debug_object("orders"), PRICING, 90)
    editor.set_breakpoints(PRICING, 94)
    identity, wanted = watch(editor, "Locals", "goods", condition="goods > 5000")
    stop = editor.move("continue")
    assert (stop["reason"], stop["hitBreakpointIds"]) == ("data breakpoint", [identity])
    assert editor.evaluate("goods") == "6495"
    editor.request("setDataBreakpoints", breakpoints=[])
    assert editor.move("continue")["reason"] == "breakpoint"
    editor.request("setDataBreakpoints", breakpoints=wanted)
    assert editor.move("reverseContinue")["reason"] == "data breakpoint"
    assert editor.evaluate("line.sku") == "9001"
    assert editor.request("dataBreakpointInfo", name="1 + 2")["dataId"] is None


def test_a_data_breakpoint_follows_storage_across_calls(editor, sway):
    main = sway / "vault/src/main.sw"
    editor.run_to(main, main, 109, test="deposits_then_withdraws")
    editor.set_breakpoints(main)
    watch(editor, "Storage", "operations", hitCondition="3")
    assert editor.move("continue")["reason"] == "data breakpoint"
    assert "withdraw" in " ".join(frame["name"] for frame in editor.frames())


def own_frames(editor):
    return [
        (it["name"].split("::")[-1], it["line"])
        for it in editor.frames()
        if "presentationHint" not in it
    ]


def test_a_failure_two_contracts_down_is_explained_and_can_be_left_backwards(editor, sway):
    editor.launch(sway / "router", test="fails_inside_the_vault")
    stop = editor.move("configurationDone")
    assert stop["reason"] == "exception"
    assert own_frames(editor) == [
        ("subtract_funds", 69),
        ("debit", 101),
        ("withdraw", 125),
        ("pay_out", 45),
        ("transfer", 65),
        ("fails_inside_the_vault", 108),
    ]
    assert editor.frames()[0]["source"]["presentationHint"] == "deemphasize"
    info = editor.request("exceptionInfo", threadId=1)
    assert "InsufficientFunds(Shortfall { available: 100, needed: 205 })" in info["description"]
    assert f"debit at {sway}/router/vault/src/main.sw:101" in info["details"]["stackTrace"]
    assert editor.type("needed") == "205"
    editor.move("stepBack")
    with pytest.raises(Refused, match="not stopped at a failure"):
        editor.request("exceptionInfo", threadId=1)


@pytest.mark.parametrize(
    ("filters", "stops"),
    [
        (None, ["fails_at_second_assert", "overflows_in_inlined_code"]),
        (["revert"], ["fails_at_second_assert"]),
        (["panic"], ["overflows_in_inlined_code"]),
        (["expected"], ["rejects_an_empty_order"]),
    ],
)
def test_filters_choose_the_failures_that_stop(editor, sway, filters, stops):
    editor.launch(sway / "orders/src/main.sw")
    if filters:
        editor.request("setExceptionBreakpoints", filters=filters)
    stopped_in = []
    stop = editor.move("configurationDone")
    while stop:
        stopped_in.append(editor.request("threads")["threads"][0]["name"])
        stop = editor.move("continue")
    assert stopped_in == stops


def test_filters_stop_at_calls_and_logs(editor, sway):
    editor.launch(sway / "vault", test="deposits_then_withdraws")
    body = editor.request("setExceptionBreakpoints", filters=["call", "log", "other"])
    assert [it["verified"] for it in body["breakpoints"]] == [True, True, False]
    assert editor.move("configurationDone")["reason"] == "contract call"
    assert editor.move("continue")["reason"] == "log"
    assert own_frames(editor)[0] == ("deposit", 113)


def test_neovim_gets_the_users_line_on_top_at_a_failure(editor, sway):
    editor.initialize(clientID="neovim")
    editor.launch(sway / "orders", test="fails_at_second_assert")
    editor.move("configurationDone")
    assert editor.where() == ("fails_at_second_assert", 57)
    assert "invoice" in editor.children(editor.scopes()["Locals"])
