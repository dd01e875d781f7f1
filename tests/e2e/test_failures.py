"""fueldbg test and run: verdicts, and failures that explain themselves."""

import re

import pytest
from debugger import batch, debugging, frames, lines
from harness import commands, fueldbg
from processes import simulators

# From `forc test`.
VERDICTS = {
    "orders": ["ok 4202", "ok 338", "FAILED 4213", "FAILED 4314", "ok 870"],
    "vault": ["ok 36476", "ok 4352", "FAILED 17934", "FAILED 17431", "ok 7575", "ok 4405"],
    "mishaps": [
        "ok 8710",
        *(f"FAILED {gas}" for gas in (738, 1706, 941, 109, 1296, 1277, 77, 144)),
    ],
}
SHORTFALL = (
    "require failed: VaultError::InsufficientFunds(Shortfall { available: 100, needed: 205 })"
)
# The test, the words of its failure, and its frames above the test's own line.
FAILURES = [
    (
        "orders::fails_at_second_assert",
        57,
        [],
        "assert failed: invoice.tax == share(13_895, 825)\n  it compared 1145 with 1146",
    ),
    (
        "orders::overflows_in_inlined_code",
        66,
        ["cost_of money.sw:8", "net_price pricing.sw:56", "price_order pricing.sw:91"],
        "VM panic ArithmeticOverflow: 1152921504606846976 * 20 overflows u64",
    ),
    (
        "vault::panics_over_the_limit",
        186,
        ["check_limit main.sw:64", "credit main.sw:93", "deposit main.sw:110"],
        "panic: LimitError::Exceeded(1200000): The balance would exceed the deposit limit.",
    ),
    (
        "router::fails_inside_the_vault",
        108,
        [
            "subtract_funds main.sw:69",
            "debit main.sw:101",
            "withdraw main.sw:125",
            "pay_out main.sw:45",
            "transfer main.sw:65",
        ],
        f"{SHORTFALL}\n  it compared 100 with 205",
    ),
    ("mishaps::unwraps_none", 41, [], "unwrap failed: the Option is None"),
    ("mishaps::finds_values_equal", 47, [], "assert_ne failed: 4 == 4"),
    (
        "mishaps::fails_at_the_second_call",
        53,
        ["check main.sw:30"],
        'require failed: (11, "is too large")',
    ),
    ("mishaps::divides_by_zero", 59, [], "VM panic ArithmeticError: 7 / 0 is a division by zero"),
    ("mishaps::calls_a_missing_method", 64, [], "missing method: mishaps has no method `refund`"),
    (
        "mishaps::forwards_too_little_gas",
        69,
        [],
        "VM panic OutOfGas: the program ran out of gas\n  the gas forwarded",
    ),
    ("mishaps::reverts_with_another_code", 74, [], "reverted with code 123\n"),
]


@pytest.mark.parametrize("package", VERDICTS)
def test_verdicts_and_gas_are_those_of_forc(sway, package, private_home):
    output = fueldbg("test", sway / package, status=101).stdout
    verdicts = re.findall(r"^test \S+ \.\.\. (\w+) \((\d+) gas\)", output, re.M)
    assert [" ".join(verdict) for verdict in verdicts] == VERDICTS[package]
    assert not simulators(private_home)


@pytest.mark.parametrize(
    ("test", "line", "callees", "words"), FAILURES, ids=[f[0] for f in FAILURES]
)
def test_a_failure_explains_itself(sway, test, line, callees, words):
    package, name = test.split("::")
    output = fueldbg("test", sway / package, "--name", name, status=101).stdout
    assert f"Failure: {words}" in output
    assert frames(output) == [*callees, f"{name} main.sw:{line}"]
    assert lines(output) == [int(frames(output)[0].split(":")[1])]


def test_a_failure_shows_the_variables_of_the_users_frame(sway):
    output = fueldbg(
        "test", sway / "vault", "--name", "fails_withdrawing_everything", status=101
    ).stdout
    assert "Variables of subtract_funds:\n  available = 1000\n  needed = 1025\n" in output


def test_an_expected_revert_is_not_explained(sway):
    output = fueldbg("test", sway / "vault", "--name", "only_the_admin_freezes").stdout
    assert "Failure" not in output and "1 passed; 0 failed" in output


def test_a_wrong_expectation_is_named(sway):
    output = fueldbg("test", sway / "mishaps", status=101).stdout
    assert "it should revert with code 7, not 123" in output
    assert "it should revert, but it returned" in output


def test_commands_with_no_name_run_at_each_failure(sway):
    output = batch("test", sway / "orders", run=["echo at a failure"], status=101)
    assert output.count("at a failure") == 2


def test_a_verdict_follows_detach(sway):
    output = batch(
        "test",
        sway / "orders",
        "--name",
        "fails_at_second_assert",
        run=["next", "detach"],
        status=101,
    )
    assert "FAILED (4213 gas)" in output


def test_quit_leaves_no_process(sway, private_home):
    with debugging("test", sway / "orders", "--name", "shipping_is_capped"):
        assert simulators(private_home)
    assert not simulators(private_home)


def test_going_back_from_a_failure_and_mending_it(sway):
    with debugging("test", sway / "vault", "--name", "fails_withdrawing_everything") as debugger:
        debugger("continue")
        assert "require failed" in debugger("info failure")
        debugger("reverse-finish", "reverse-finish")
        assert debugger.stack()[0] == "withdraw main.sw:125"
        assert "Failure" not in debugger("set fee = 0", "continue")


def test_logs_and_debug_output_are_decoded_in_order(debug_object):
    assert batch("run", debug_object("awkward")).splitlines()[:2] == [
        'log at src/odd dir/unicode.sw:12: "naïve café ☕"',
        "[src/odd dir/main.sw:58:17] Parts { text, merged } = Parts { text: 96, merged: 83 }",
    ]


def test_a_predicate_takes_sway_values_and_says_where_it_refused(sway):
    claim = "Claim { tier: 2, amount: 500 }"
    assert fueldbg("run", sway / "gate", 4242, claim).stdout == "The program returned true.\n"
    output = fueldbg("run", sway / "gate", 1234, claim, status=1).stdout
    assert (
        "the predicate returned false\n  its last statement was at src/main.sw:39: return false;"
        in output
    )


def test_a_false_predicate_stops_at_its_deciding_statement(sway):
    arguments = ["run", sway / "gate", 4242, "Claim { tier: 1, amount: 500 }"]
    output = fueldbg(*arguments, *commands("continue", "print claim.tier"), status=1).stdout
    assert re.search(r"^#0 main \(pin=4242, .* at src/main.sw:42", output, re.M)
    assert "\nclaim.tier = 1\n" in output and output.count("Failure: ") == 1
    assert output.endswith("The program failed: the predicate returned false.\n")

    again = commands("continue", "reverse-next", "continue", "continue", "reverse-continue", "list")
    assert fueldbg(*arguments, *again, status=1).stdout.count("#0 main (pin=4242") == 3


def test_the_operands_of_an_assertion_are_shown_once(sway):
    output = fueldbg("test", sway / "mishaps", "--name", "finds_values_equal", status=101).stdout
    assert re.findall(r"^log.*: (.*)", output, re.M) == ["1"]


def test_tests_that_run_side_by_side_print_as_they_do_alone(sway):
    together = fueldbg("test", sway / "mishaps", status=101).stdout
    names = re.findall(r"^test (\S+) \.\.\.", together, re.M)
    alone = [fueldbg("test", sway / "mishaps", "--name", name, status=None) for name in names]
    expected = [line for done in alone for line in done.stdout.splitlines()[:-1]]
    shown = [line for line in together.splitlines()[:-2] if line and not line.startswith("---- ")]
    assert len(names) == 9 and shown == expected
