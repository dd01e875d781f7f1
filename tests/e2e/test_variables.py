"""Variables, storage and expressions, on real runs of recorded builds."""

import re

import pytest
from dap_client import Editor
from harness import commands, fueldbg, run
from packed import PACKAGES
from traced_check import check
from traced_program import Program

PROFILES = pytest.mark.parametrize("profile", ["debug", "release"])
HASH = f"0x{0xAB:064x}"
KINDS = {
    "tiny": ("u8", "200"),
    "wide": ("u256", str(1 << 160)),
    "hash": ("b256", HASH),
    "who": ("Identity", f"Identity::Address(Address({HASH}))"),
    "text": ("str", r'"tab\\tand \\u{1b}[31m"'),  # forc leaves escapes as they are written
    "code": ("str[4]", '"fuel"'),
    "bytes": ("Bytes", "[116, 97, 98]"),
    "string": ("String", '"tab"'),
    "grid": ("[[u8; 2]; 3]", "[[1, 2], [3, 4], [5, 6]]"),
    "light": ("Light", "Light::Green"),
    "outcome": ("Result<Option<bool>, Light>", "Ok(Some(true))"),
    "pair": ("Pair<u8, u32>", "Pair { left: 7, right: 42 }"),
    "rows": ("Vec<(u8, Metres)>", "[(3, Metres { metres: 50 })]"),
    "far": ("Metres", "Metres { metres: 9 }"),
    "long": ("Seconds", "Seconds { seconds: 60 }"),
    "left": ("u8", "7"),
    "pointer": ("&Pair<u8, u32>", "&Pair { left: 7, right: 42 }"),
}


def line_of(text):
    lines = (PACKAGES / "kinds/src/main.sw").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


AT_END = f"break main.sw:{line_of('keep((tiny')}"


def debug(program, *lines, status=0, options=("run",)):
    done = fueldbg(*options, program, *commands(*lines), status=status)
    return done.stdout + done.stderr


def shown(output):
    """Each `NAME = VALUE`, in order."""
    return re.findall(r"^(?!\d+\t)(\S.*) = (.*)$", output, re.M)


def printed(program, before, *expressions, **options):
    output = debug(program, *before, "echo --", *(f"print {e}" for e in expressions), **options)
    return [value for _, value in shown(output.partition("--")[2])]


def test_every_kind_of_value_prints_as_sway(recorded):
    types = [f"whatis {name}" for name in KINDS]
    found = shown(debug(recorded("kinds", "debug"), AT_END, "continue", "info locals", *types))
    assert found[: len(KINDS)] == [(name, value) for name, (_, value) in KINDS.items()]
    assert [kind for _, kind in found[len(KINDS) :]] == [kind for kind, _ in KINDS.values()]


def test_a_release_build_shows_the_same_values_or_none(recorded):
    found = dict(shown(debug(recorded("kinds", "release"), AT_END, "continue", "info locals")))
    known = {name: value for name, value in found.items() if value != "<optimized out>"}
    assert found.keys() == KINDS.keys()
    assert known == {name: KINDS[name][1] for name in known}
    assert len(known) >= len(KINDS) - 3


@PROFILES
def test_constants_and_configurables(recorded, profile):
    program = recorded("kinds", profile)
    assert printed(program, [], "LEVEL", "SIDES") == ["<not yet set>", "3"]
    values = printed(program, [AT_END, "continue"], "AREA", "kinds::SIDES", "LEVEL", "RANGE")
    assert values == ["50", "3", "7", "(300, true)"]


@PROFILES
def test_every_statement_of_a_random_program_shows_true_values(recorded, profile):
    program = Program(seed=1)
    assert program.text == (PACKAGES / "traced/src/main.sw").read_text()
    verdict = check(program, recorded("traced", profile))
    assert (verdict.wrong, verdict.astray) == ([], [])
    assert verdict.stops > 300 and verdict.share_known > 0.9


@PROFILES
def test_finish_in_a_random_program_shows_true_values(recorded, profile):
    pairs = []
    for name, results in Program(seed=1).results.items():
        script = [f"break {name}", *["continue", "finish"] * len(results)]
        output = debug(recorded("traced", profile), *script, status=None)
        if name != "main":
            values = re.findall(r"^Value returned = (.*)", output, re.M)
            pairs += zip(values, results, strict=True)
    known = [pair for pair in pairs if pair[0] != "<optimized out>"]
    assert [(value, truth) for value, truth in known if value != truth] == []
    assert len(known) > len(pairs) / 2


@PROFILES
def test_a_function_merged_for_two_types_claims_the_fields_of_neither(recorded, profile):
    before = [f"tbreak main.sw:{line_of('let long')}", "continue", "break keep", "continue"]
    [value] = printed(recorded("kinds", profile), before, "value")
    assert value in ("(60,)", "Seconds { seconds: 60 }")


def test_a_declaration_that_no_longer_fits_leaves_only_the_layout(recorded):
    def add_field(sources):
        path = sources / "shapes.sw"
        path.write_text(path.read_text().replace("pub metres:", "pub feet: u64, pub metres:"))

    program = recorded("kinds", "debug", add_field)
    assert printed(program, [AT_END, "continue"], "far") == ["(9,)"]


def test_a_variable_before_its_declaration_is_not_yet_set(recorded):
    before = [f"break main.sw:{line_of('let wide')}", "continue"]
    values = printed(recorded("kinds", "debug"), before, "tiny", "wide", "pair.left + 1")
    assert values == ["200", "<not yet set>", "<not yet set>"]


def test_so_it_is_at_a_failure_whose_code_lies_after_the_declaration(recorded):
    output = fueldbg("run", recorded("wide", "release"), 0, 3, *commands("c", "p late"), status=1)
    assert "late = <not yet set>" in output.stdout


def test_a_ref_mut_parameter_is_the_callers_variable(recorded):
    lines = ["break bump", "continue", "set pair.right = 100", "up", "print pair", "continue"]
    output = debug(recorded("kinds", "debug"), *lines)
    assert "pair = Pair { left: 7, right: 100 }" in output and "returned 102" in output


def test_shadowed_and_folded_variables_of_inlined_frames(debug_object):
    lines = ["break bundle_saving", "continue", "info args", "up 2", "info locals"]
    assert shown(debug(debug_object("orders"), *lines)) == [
        *[("unit_price", "399"), ("units", "7"), ("size", "3"), ("free", "1")],
        *[("units", "7"), ("price", "2793")],
    ]


def test_an_editor_tells_a_parameter_from_the_local_that_shadows_it(recorded):
    program = recorded("traced", "debug")
    with Editor() as editor:
        editor.run_to(program, program.parent / "traced/src/main.sw", 106)
        scope = editor.scopes()["Locals"]
        variables = editor.children(scope)
        local, parameter = variables["value"], variables["value (shadowed)"]
        assert (local["type"], parameter["type"]) == ("u64", "Option<Point>")
        (payload,) = editor.children(parameter).values()
        field = editor.children(payload)["y"]
        for variable in local, parameter, field:
            assert editor.evaluate(variable["evaluateName"]) == variable["value"]

        def watched(parent, name):
            named = {"variablesReference": parent["variablesReference"], "name": name}
            return editor.request("dataBreakpointInfo", **named)["description"]

        assert watched(scope, "value (shadowed)") == "args::value"
        assert watched(payload, "y").startswith("args::value.")

        point = "Some(Point { x: 1, tiny: 2, y: 3, on: true })"
        setting = {"variablesReference": scope["variablesReference"]}
        editor.request("setVariable", **setting, name="value (shadowed)", value=point)
        assert (editor.evaluate("args::value"), editor.evaluate("value")) == (point, local["value"])
        editor.request("setVariable", **setting, name="value", value="77")
        assert (editor.evaluate("args::value"), editor.evaluate("value")) == (point, "77")


CONDITIONS = {
    "line.sku == 3300": [3300],
    "line.unit_price * line.quantity > 4000 && line.taxable": [1001, 3300],
    "!line.taxable || goods == 0": [1001, 9001],
    "line.discount == Discount::FullPrice": [9001],
    "line.discount != Discount::Rate(1000)": [2040, 3300, 9001],
    "line.discount == Discount::Bundle((3, 1))": [2040],
    "lines[goods % 4].sku == line.sku": [1001, 9001],
    "lines.get(goods % 4).unwrap().sku == line.sku": [1001, 9001],
    "lines.get(goods).is_some() || line == lines.last().unwrap()": [1001, 9001],
    "line == lines[lines.len() - 2]": [3300],
    "(line.sku >> 3 ^ 5) & 1 == 0 && tax <= TAX_RATE": [1001, 2040],
}


@PROFILES
@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_stops_where_print_says_it_holds(debug_object, profile, condition):
    program = debug_object("orders", profile)
    rounds = ["continue", "print line.sku", f"print {condition}"] * 4
    values = [value for _, value in shown(debug(program, "break pricing.sw:91", *rounds))]
    holding = [
        int(sku) for sku, truth in zip(values[::2], values[1::2], strict=True) if truth == "true"
    ]
    assert holding == CONDITIONS[condition]

    lines = [f"break pricing.sw:91 if {condition}", *["continue", "print line.sku"] * len(holding)]
    output = debug(program, *lines, "continue")
    assert [int(sku) for _, sku in shown(output)] == holding and "returned 17366" in output


@pytest.mark.parametrize(
    ("condition", "mistake"),
    [
        ("goods - 1 == 5", "is negative"),
        ("line.sku * u64::max() == 5", "overflows u64"),
        ("line.sku + u64::max() == 5", "overflows u64"),
        ("lines[goods + 4].sku == 5", "out of bounds"),
        ("line.discount.Coupon == 5", "holds Rate"),
    ],
)
def test_a_condition_that_cannot_be_evaluated_stops(debug_object, condition, mistake):
    lines = [f"break pricing.sw:91 if {condition}", "continue", "print line.sku"]
    output = debug(debug_object("orders"), *lines, f"print {condition}", status=1)
    assert "line.sku = 1001" in output and mistake in output


def test_storage_by_name_and_key(sway):
    before = ["break debit", "continue"]
    expressions = ["storage.totals", "storage.balances[account]", "storage.balances.get(8).read()"]
    expressions += ["storage.balances[9]", "storage.balances[9].try_read()", "storage.frozen"]
    options = ("test", "--name", "deposits_then_withdraws")
    assert printed(sway / "vault", before, *expressions, "FEE_RATE", options=options) == [
        "Totals { deposited: 1050, withdrawn: 0, fees: 0 }",
        *["1000", "50", "<unset>", "None", "false", "250"],
    ]


def test_contract_id_is_that_of_the_frames_own_contract(sway):
    lines = ["tbreak fee_for", "continue", "print CONTRACT_ID", "up 2", "print VAULT"]
    lines += ["print CONTRACT_ID", "print ContractId::this().bits()", "up 9", "print CONTRACT_ID"]
    options = ("test", "--name", "transfers_between_accounts")
    found = shown(debug(sway / "router", *lines, options=options))
    in_vault, vault, in_router, router, in_test = [value for _, value in found]
    assert in_vault == vault != router == in_router == in_test


def test_a_method_is_named_by_its_abi_too(sway):
    options = ("test", "--name", "deposits_then_withdraws")
    output = debug(sway / "vault", "break Vault::withdraw", "continue", options=options)
    assert "Breakpoint 1, withdraw (" in output


@pytest.mark.parametrize("choice", [0, 1, 2])
def test_a_failed_comparison_of_u256_shows_both(recorded, choice):
    def compared(profile):
        output = fueldbg("run", recorded("wide", profile), choice, 3, status=1).stdout
        return re.findall("it compared (.*)", output)

    left, right = (3, 3 << 70) if choice == 1 else (3 << 70, 3)
    assert compared("debug") == [f"{left} with {right}"]
    assert compared("release") in ([], compared("debug"))


def test_the_forms_of_the_standard_library(recorded):
    expected = {
        "who.is_address()": "true",
        "who.as_address()": f"Some(Address({HASH}))",
        "who.bits()": HASH,
        "who.as_address().unwrap() == Address::from(hash)": "true",
        "Identity::Address(Address::from(hash)) == who": "true",
        "Light::Red": "Light::Red",
        "Metres { metres: 2 }": "Metres { metres: 2 }",
        "string.as_str()": '"tab"',
        "rows.get(0).unwrap().1.metres": "50",
    }
    found = printed(recorded("kinds", "debug"), [AT_END, "continue"], *expected)
    assert found == list(expected.values())


def test_a_changed_storage_entry_reaches_the_program(sway):
    lines = ["tbreak withdraw", "continue", "set storage.balances[7] += 1000", "continue"]
    options = ("test", "--name", "fails_withdrawing_everything")
    assert "975" in debug(sway / "vault", *lines, options=options, status=101)


@PROFILES
def test_other_tools_read_the_types_and_locations(recorded, profile):
    program = recorded("kinds", profile)
    assert "No errors" in run("llvm-dwarfdump", "--verify", program).stdout
    layout = run("gdb", "-nx", "--batch", "-ex", "ptype struct Metres", program).stdout
    assert "u64 metres;" in layout
    assert "DW_OP_bregx 0x3b" in run("llvm-dwarfdump", "--name", "pair", program).stdout


def test_a_call_to_a_method_of_impl_contract_has_its_type_and_no_frame_of_its_own(recorded):
    # The object holds no deployed contract, so the call fails where it is made.
    script = ["continue", "whatis span"]
    options = ("test", "--name", "calls_it")
    output = debug(recorded("inherent", "tests"), *script, options=options, status=101)
    assert re.findall(r"^#\d+ (\w+)", output, re.M) == ["calls_it"]
    assert re.search(r"= Span$", output, re.M)


def test_an_abi_handle_shows_its_contract_only_if_every_call_goes_there(recorded):
    names = ["inherent::CONTRACT_ID", "constant.id", "fixed.id", "loose", "shadowed"]
    script = ["continue", *(f"print {name}" for name in names), "whatis fixed"]
    options = ("test", "--name", "keeps_handles")
    output = debug(recorded("inherent", "tests"), *script, options=options, status=101)
    own, *handles = [value for _, value in shown(output)]
    assert re.fullmatch(r"0x[0-9a-f]{64}", own)
    assert handles == [own, own, "<optimized out>", "<optimized out>", "ContractCaller<_>"]


@PROFILES
def test_methods_declared_in_a_body_have_their_own_frames(recorded, profile):
    script = ["break seed", "continue", *["continue", "backtrace"] * 3]
    output = debug(recorded("inner", profile), *script)
    frames = re.findall(r"^#\d+ (\S+) .*main.sw:(\d+)", output, re.M)
    assert [frame for frame in frames if frame[0] != "seed"] == [
        ("main", "31"),
        ("Count::twice", "24"),
        ("main", "32"),
        ("Count::thrice", "28"),
        ("main", "32"),
    ]


def test_items_in_a_body_are_no_stops_and_give_their_types(recorded):
    script = ["break main", "continue", "next", "print side", "break 24", "continue"]
    output = debug(recorded("inner", "debug"), *script, "print doubled", "print self")
    assert re.findall(r"^(\d+)\t", output, re.M) == ["19", "31", "24"]
    assert [value for _, value in shown(output)] == ["Side::Right(5)", "6", "Count { n: 3 }"]
