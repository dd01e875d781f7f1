"""DAP: variables, expressions, memory and the debug console."""

import base64

import pytest
from caps import capped
from dap_client import Editor, Refused
from fuel_asm import ZERO, op, options, script_tx
from harness import SWAY

MAIN = SWAY / "orders/src/main.sw"
PRICING = SWAY / "orders/src/pricing.sw"
CRUNCH = SWAY / "crunch/src/main.sw"


@pytest.fixture
def editor(editor, debug_object):
    """Stopped in the first round of the loop over the order's lines."""
    editor.run_to(debug_object("orders"), PRICING, 92)
    editor.set_breakpoints(PRICING)
    return editor


def test_variables_open_into_their_parts(editor):
    variables = editor.children(editor.scopes()["Locals"])
    assert list(variables) == ["lines", "express", "goods", "tax", "line"]
    assert (variables["goods"]["value"], variables["goods"]["type"]) == ("4500", "u64")
    assert variables["lines"]["indexedVariables"] == 4
    second = editor.children(variables["lines"], filter="indexed", start=1, count=1)
    assert list(second) == ["[1]"]
    assert editor.children(variables["lines"], filter="named") == {}
    discount = editor.children(second["[1]"])["discount"]
    assert discount["value"].endswith("Bundle((3, 1))")
    assert editor.evaluate(discount["evaluateName"]) == discount["value"]
    assert editor.values(variables["line"], format={"hex": True})["sku"] == "0x3e9"
    assert "lines" in editor.children(editor.scopes(frame=1)["Locals"])
    constants = editor.values(editor.scopes()["Constants"])
    assert constants == {"pricing::MAX_QUANTITY": "50", "pricing::TAX_RATE": "825"}

    editor.move("next")
    with pytest.raises(Refused, match="no variables"):
        editor.children(variables["line"])
    with pytest.raises(Refused, match="no frame"):
        editor.request("scopes", frameId=99)


@capped
def test_a_long_list_comes_in_pages_or_in_ranges(debug_object):
    with Editor() as editor:
        editor.run_to(debug_object("crunch"), CRUNCH, 42)
        sieve = editor.children(editor.scopes()["Locals"])["composite"]
        assert (sieve["indexedVariables"], len(sieve["value"]) < 300) == (10_000, True)
        page = editor.values(sieve, filter="indexed", start=9_972, count=2)
        assert page == {"[9972]": "true", "[9973]": "false"}

        editor.type("composite.len = 10_001")
        ranges = editor.children(editor.children(editor.scopes()["Locals"])["composite"])
        assert list(ranges)[-2:] == ["[9000..10000]", "[10000..10001]"]
        assert editor.values(ranges["[9000..10000]"], start=973, count=1) == {"[9973]": "false"}


def test_receipts_come_in_pages_or_in_ranges(tmp_path):
    turn = op("LOG", 16) + op("ADDI", 16, 16, 1) + op("EQ", 18, 16, 17) + op("JNZF", 18, ZERO, 1)
    script = op("MOVI", 17, 60_000) + turn + op("JMPB", ZERO, 3) + op("RVRT", ZERO)
    with Editor(checked=False) as editor:
        editor.launch(options(tmp_path, tx=script_tx(script, gas=90_000_000))[1])
        editor.move("configurationDone")
        receipts = editor.children(editor.scopes()["Transaction"])["receipts"]
        assert receipts["indexedVariables"] == 60_000
        ranges = editor.children(receipts)
        assert len(ranges) == 60
        last = editor.values(ranges["[59000..60000]"])
        assert (len(last), last["59999 Log"]) == (1000, "(59999, 0, 0, 0)")
        assert list(editor.values(receipts, start=41_000, count=2)) == ["41000 Log", "41001 Log"]
        assert list(editor.children(receipts, start=45_500))[0] == "[45500..46500]"


def test_a_contracts_frame_has_storage_configurables_and_its_transaction(sway):
    main = sway / "vault/src/main.sw"
    with Editor() as editor:
        editor.run_to(main, main, 125, test="deposits_then_withdraws")
        scopes = editor.scopes()
        storage = editor.children(scopes["Storage"])
        assert storage["operations"]["value"] == "3"
        assert editor.values(storage["totals"])["deposited"] == "1050"
        assert editor.values(scopes["Configurables"])["FEE_RATE"] == "250"
        assert editor.evaluate("storage.balances[8]", context="hover") == "50"

        transaction = editor.children(scopes["Transaction"])
        assert any("gas" in name for name in transaction)
        assert any("Deposited" in it for it in editor.values(transaction["receipts"]).values())
        registers = editor.values(scopes["Registers"])
        assert (len(registers), registers["$one"]) == (64, "1")
        assert hex(int(registers["$pc"], 0)) == editor.frames()[0]["instructionPointerReference"]

        reference = storage["totals"]["variablesReference"]
        editor.request("setVariable", variablesReference=reference, name="fees", value="7")
        assert editor.evaluate("storage.totals.fees") == "7"


def test_set_values_change_the_result(editor):
    scope = editor.scopes()["Locals"]
    reference = scope["variablesReference"]
    body = editor.request("setVariable", variablesReference=reference, name="tax", value="9 + 1")
    assert body["value"] == "10"
    assert editor.wait("invalidated") and editor.wait("memory")["body"]["count"] == 8
    assert (
        editor.request("setExpression", expression="lines[3].unit_price", value="1")["value"] == "1"
    )
    with pytest.raises(Refused, match="u64"):
        editor.request("setVariable", variablesReference=reference, name="tax", value="true")
    with pytest.raises(Refused, match="not a variable"):
        editor.request("setVariable", variablesReference=reference, name="other", value="1")
    editor.move("continue")
    assert "goods: 13896, tax: 1155" in editor.output()


@pytest.mark.parametrize("context", ["hover", "watch"])
def test_hovers_and_watches_never_assign_and_fail_in_one_line(editor, context):
    with pytest.raises(Refused, match="only the debug console"):
        editor.evaluate("goods = 1", context)
    with pytest.raises(Refused, match=r"^[^\n]*goods[^\n]*\Z"):
        editor.evaluate("godos", context)
    assert editor.evaluate("goods + 1", context) == "4501"


@capped
def test_memory_is_read_and_written(editor):
    address = editor.children(editor.scopes()["Locals"])["goods"]["memoryReference"]
    body = editor.request("readMemory", memoryReference=address, offset=6, count=2)
    assert int(body["address"], 16) == int(address, 16) + 6
    assert base64.b64decode(body["data"]) == (4500).to_bytes(2, "big")
    editor.request("writeMemory", memoryReference=address, offset=6, data="AAE=")
    assert editor.evaluate("goods") == "1"

    below_heap = int(editor.evaluate("$hp"), 0) - 10
    gap = editor.request("readMemory", memoryReference=hex(below_heap), count=64)
    assert (gap["data"], gap["unreadableBytes"]) == ("", 10)
    for command, arguments, reason in [
        ("readMemory", {"memoryReference": address, "count": (1 << 20) + 1}, "over the limit"),
        ("readMemory", {"memoryReference": "here", "count": 1}, "not an address"),
        ("writeMemory", {"memoryReference": address, "data": "A*E="}, "not base64"),
    ]:
        with pytest.raises(Refused, match=reason):
            editor.request(command, **arguments)


def test_the_console_takes_commands_and_expressions(editor):
    assert editor.type("backtrace").startswith("#0 price_order (")
    assert editor.type("print line.sku").endswith("= 1001")
    assert editor.type("line.sku * 2") == "2002"
    assert "lines = " in editor.evaluate("info locals", context="repl", frame=1)
    with pytest.raises(Refused, match="backtrace"):
        editor.type("backtarce")
    with pytest.raises(Refused, match=r"goods(.|\n)*\^"):
        editor.type("1 + godos")

    editor.type("finish")
    editor.wait("continued")
    editor.wait("stopped")
    assert editor.where() == ("main", 31)
    editor.type("quit")
    editor.wait("terminated")


def test_a_variable_wins_over_a_command_of_its_name(debug_object):
    with Editor() as editor:
        editor.run_to(debug_object("awkward"), SWAY / "awkward/src/odd dir/tabs.sw", 9)
        assert editor.type("n") == "6"
        assert editor.type("n + 1") == "7"


def test_breakpoints_of_the_console_reach_the_editor_and_outlive_the_run(editor):
    editor.type("break main.sw:33")
    made = editor.wait("breakpoint")["body"]
    assert (made["reason"], made["breakpoint"]["source"]["path"]) == ("new", str(MAIN))
    editor.type("break shipping_cost")
    editor.move("restart")
    assert editor.where()[0] == "shipping_cost"
    assert editor.move("continue")["hitBreakpointIds"] == [made["breakpoint"]["id"]]
    editor.type("delete")
    removed = editor.wait("breakpoint")["body"]
    assert (removed["reason"], removed["breakpoint"]["id"]) == ("removed", made["breakpoint"]["id"])
    assert editor.move("restart") is None


@pytest.mark.parametrize(
    ("text", "label", "inserted"),
    [
        ("backt", "backtrace", "backtrace"),
        ("goo", "goods", "goods"),
        ("print line.un", "unit_price", "unit_price"),
        ('"🦀" == line.sk', "sku", "sku"),
        ("reverse-ne", "reverse-next", "next"),
    ],
)
def test_completion_replaces_the_name_before_the_cursor(editor, text, label, inserted):
    column = len(text.encode("utf-16-le")) // 2 + 1
    targets = editor.request("completions", text=text + "xx", column=column)["targets"]
    assert {it["label"]: it.get("text", it["label"]) for it in targets}[label] == inserted


def test_the_constants_of_a_packages_first_file(sway):
    main = sway / "vault/src/main.sw"
    with Editor() as editor:
        editor.run_to(main, main, 59)
        assert list(editor.values(editor.scopes()["Constants"])) == ["vault::ADMIN_KEY"]


def test_the_start_of_a_commands_name_runs_it(editor):
    assert editor.type("backt").startswith("#0 price_order (")
    with pytest.raises(Refused, match="nothing needs recording"):
        editor.type("record")
    editor.type("fini")
    assert editor.wait("continued") and editor.wait("stopped")
