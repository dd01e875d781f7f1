"""`fueldbg call`, and `call` at the prompt and in an editor."""

import random
import re

import pytest
from dap_client import Editor
from debugger import debugging, frames
from harness import commands, fueldbg
from projects import RELEASES
from results import parse_results

ALICE, BOB, GOLD = ("0x" + digit * 64 for digit in "123")


@pytest.fixture
def call(sway):
    def run(*arguments, package="vault", status=0):
        return fueldbg("call", *arguments, cwd=sway / package, status=status)

    return run


def results(output):
    return re.findall(r"^  returned ?(.*)$", output, re.M)


def test_a_call_prints_its_tree(call):
    lines = call("deposit", 7, "1_000").stdout.splitlines()
    assert lines[0].startswith("call vault::deposit(account: 7, amount: 1000)")
    assert "  storage.balances[7]: <unset> -> 1000" in lines and "  returned 1000" in lines
    assert "net changes:" in lines


def test_a_failure_is_explained_in_the_users_frames(call):
    output = call("withdraw(7, 40)", status=1).stdout
    assert "Failure: require failed: VaultError::InsufficientFunds" in output
    assert frames(output) == [
        "subtract_funds main.sw:69",
        "debit main.sw:101",
        "withdraw main.sw:125",
    ]
    assert "#3" not in output


def test_each_call_starts_from_what_the_last_one_left(call):
    words = ["deposit", 7, 500, "--then", "withdraw", 7, 9999, "--then", "withdraw 7 200"]
    output = call(*words, "--then", "balance_of(7)", "--then", "totals", status=1).stdout
    assert results(output) == [
        "500",
        "295",
        "295",
        "Totals { deposited: 500, withdrawn: 200, fees: 5 }",
    ]
    assert "storage.operations: 1 -> 2" in output.split("call vault::withdraw")[2]


def test_coins_are_made_up_and_stay_with_the_contract(call):
    words = ["totals", "--coins", 2**63, "--then", "totals", "--coins", 1, "--then", "totals"]
    done = call(*words, "--then", "totals", "--coins", f"6:{GOLD}", "--json")
    runs = parse_results(done.stdout)
    assert [run["calls"][0]["coins"] for run in runs] == [str(2**63), "1", "0", "6"]
    assert runs[1]["changes"]["balances"][-1]["after"] == str(2**63 + 1)
    assert runs[3]["calls"][0]["asset"] == GOLD
    assert "totals is not #[payable]" in done.stderr


def test_json_has_one_object_for_each_call(call):
    output = call("deposit", 7, 5, "--then", "withdraw", 7, 6, "--json", status=1).stdout
    first, second = parse_results(output)
    assert (first["name"], first["passed"], first["outcome"]) == ("deposit", True, "returned 5")
    assert [inner["method"] for inner in first["calls"]] == ["deposit"]
    assert second["failure"]["frames"][-1]["function"] == "withdraw"


def test_the_contracts_that_it_calls_become_inputs(call):
    words = ["vault::deposit", 1, 500, "--then", "router::transfer", 1, 2, 200]
    output = call(*words, package="router/router").stdout
    assert "\n  call vault::withdraw(account: 1, amount: 200)" in output
    assert results(output)[1].startswith("Transfer { amount: 200, sender_balance: 295")


def test_a_member_of_a_workspace_is_chosen_by_its_name(call):
    assert "as in " in call("totals", package="router", status=1).stderr
    assert results(call("balance_of", 1, "-p", "vault", package="router").stdout) == ["0"]
    assert results(call("vault::balance_of", 1, package="router").stdout) == ["0"]


def test_a_contract_that_is_not_there_is_named_where_it_is_called(call):
    done = call("add", 1, "--storage", f"target = {BOB}", package="proxy", status=1)
    assert f"contract {BOB}, which is not here" in done.stderr
    assert frames(done.stdout)[0].startswith("forward ")


def test_the_methods_behind_a_proxy_can_be_called(call):
    output = call("add", 8, "--then", "add", 9, "--then", "tally::add", 1, package="proxy").stdout
    assert results(output) == ["8", "17", "1"]


@pytest.mark.parametrize("release", RELEASES)
def test_every_compiler_takes_arguments_configurables_and_storage(registry, release):
    words = ["register", "ada", ALICE, "--configurable", "PRICE_PER_BYTE=7"]
    words += ["--storage", f"spent[Identity::Address(Address({ALICE}))] = 100"]
    output = fueldbg("call", *words, "--then", 'owner_of("ada")', cwd=registry).stdout
    assert results(output) == ["21", "Address(0x1111…1111)"]
    assert ": 100 -> 121" in output


def test_the_sender_and_the_block_stay_until_others_are_named(sway):
    words = [
        "totals",
        "--from",
        ALICE,
        "--height",
        40,
        "--time",
        "1970-01-02",
        "--path",
        sway / "vault",
    ]
    with debugging("call", *words) as debugger:
        debugger("break totals", "call totals --height +2 --time=+1h")
        assert f"sender: Address({ALICE})" in debugger("info context")
        assert debugger.value("height()") == "42"
        assert debugger.value("timestamp()") == str(2**62 + 10 + 25 * 3600)
        debugger(f"call totals --from {BOB}")
        assert f"sender: Address({BOB})" in debugger("info context")


def test_the_prompt_keeps_breakpoints_and_what_was_set(sway):
    with debugging("call", "deposit", 7, 10, "--path", sway / "vault") as debugger:
        debugger("start", "set storage.balances[7] = 500", "break debit if amount > 150")
        debugger("watch storage.frozen", "display storage.operations")
        assert "withdraw returned 408 (" in debugger("call withdraw 7 100")
        output = debugger("call withdraw(7, 200)")
        assert "Breakpoint 1, debit" in output and "storage.operations = 3" in output
        assert "did you mean deposit?" in debugger("call depsit 1 2")
        assert debugger.stack()[0] == "debit main.sw:101"
        assert "New value = true" in debugger(f"call set_frozen 0x{0xAD314:064x} true")


def test_commands_run_on_into_the_later_calls(call):
    script = commands("break debit", "continue", "print storage.balances[7]")
    words = ["deposit", 7, 10, "--then", "withdraw", 7, 1, "--then", "withdraw", 7, 99]
    output = call(*words, *script, status=1).stdout
    assert "storage.balances[7] = 10\n" in output and "available: 9, needed: 101" in output


def test_a_call_can_follow_a_test(sway):
    script = commands("call balance_of 7")
    output = fueldbg("test", sway / "vault", "--name", "deposits_then_withdraws", *script).stdout
    assert "balance_of returned 590" in output and "deposits_then_withdraws ... ok" in output


MISTAKES = [
    (["depsit", 1], 1, "vault has no method depsit; did you mean deposit?"),
    (["fly"], 1, "it has "),
    (["deposit", 1], 1, "deposit(account: u64, amount: u64)"),
    (["totals", "--then", "deposit", 1, "true"], 1, "call 2: "),
    (["deposit(1, 2"], 1, "is not closed"),
    (["totals", "--from", "0x12"], 2, "is not an address"),
    (["totals", "--coins", "1.5"], 2, "--coins takes a whole number"),
    (["totals", "--coins", "1:gold"], 2, "the asset gold is not an id"),
    (["totals", "--configurable", "FEE=1"], 1, "--configurable FEE=1: the contract does not"),
    (["totals", "--configurable", "FEE_RATE=x"], 1, "--configurable FEE_RATE=x: "),
    (["totals", "--storage", "frozen"], 1, "write FIELD=VALUE"),
    (["totals", "--storage", "frozn=true"], 1, "does not declare it"),
    (["totals", "--time", "noon"], 2, "--time takes"),
    (["totals", "--height", 2**32], 2, "--height takes"),
    (["bank::totals"], 1, "no contract here is called bank"),
    ([ALICE, "totals"], 1, "give its chain with --node URL"),
    ([ALICE], 2, "needs the name of a method"),
    (["totals", "--path", "../orders"], 1, "orders is not a contract"),
]


def test_each_mistake_is_named_before_anything_runs(call):
    for words, status, message in MISTAKES:
        done = call(*words, status=status)
        assert message in done.stderr and done.stdout == "", done.stderr


def test_any_line_is_a_call_or_an_error(sway):
    pieces = ["totals", "deposit", "(", ")", "{", "}", "[", "'", '"', "\\", ",", " ", " ", "7"]
    pieces += ["--", "--from", "--storage", "--time", "=", "::", "0x", ALICE, "é"]
    generator = random.Random(19)
    with debugging("call", "deposit", 7, 10, "--path", sway / "vault") as debugger:
        for _ in range(60):
            line = "".join(generator.choices(pieces, k=generator.randint(1, 6)))
            assert re.search(r"error: | = |totals returned", debugger(f"call {line}")), line
        assert "balance_of returned 10" in debugger("call balance_of 7")


def test_an_editor_launches_calls_and_its_console_makes_more(sway):
    main = sway / "vault/src/main.sw"
    launch = {"call": ["deposit", "withdraw(7, 100)"], "args": [7, 500], "from": ALICE}
    with Editor() as editor:
        editor.run_to(main, main, 101, configurable={"FEE_RATE": 0}, **launch)
        assert editor.where() == ("debit", 101)
        assert editor.evaluate("amount") == "100"
        assert f"sender: Address({ALICE})" in editor.type("info context")
        editor.type("call withdraw 7 401")
        editor.wait("stopped")
        assert editor.evaluate("storage.balances[7]") == "400"
        assert editor.move("continue")["reason"] == "exception"
        assert editor.move("continue") is None
    assert "deposit returned 500" in editor.output()
    assert "call vault::withdraw(account: 7, amount: 401)" in editor.output()
    assert editor.events("exited") == [{"exitCode": 1}]


def test_an_editor_stops_on_entry_in_the_method(sway):
    with Editor() as editor:
        editor.launch(sway / "vault", call="balance_of 7", stopOnEntry=True)
        assert editor.move("configurationDone")["reason"] == "entry"
        assert editor.where()[0] == "balance_of"


def test_a_bare_line_number_is_in_the_contract_that_is_called(call):
    output = call("deposit", 7, 1, *commands("break 109", "continue")).stdout
    assert "Breakpoint 1, deposit (account=7, amount=1)" in output
    output = call(
        "transfer", 1, 2, 0, *commands("break 1"), package="router/router", status=None
    ).stdout
    assert "Breakpoint 1 at router/src/main.sw" in output


@pytest.mark.parametrize("release", RELEASES[-1:])
def test_a_long_vector_changes_by_its_elements(registry):
    words = [word for n in range(35) for word in ("--then", "register", f"name{n}", ALICE)]
    trees = fueldbg("call", *words[1:], cwd=registry).stdout.split("\n\n")
    assert "  storage.sales: [Sale {" in trees[31]
    for index in (32, 33, 34):
        for part in trees[index].split("net changes:"):
            element, length = re.findall(r"storage\.sales.*", part)
            assert element.startswith(f"storage.sales[{index}]: ")
            assert " -> Sale { buyer: Address(0x1111…1111), price: " in element
            assert length == f"storage.sales.len(): {index} -> {index + 1}"
