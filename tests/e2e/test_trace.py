"""--trace, the net changes, and `info calls`."""

import hashlib
import re

import fuel_asm as asm
import pytest
from debugger import batch, debugging, frames, script_target
from fuel_asm import CALLEE, HP, ONE, ZERO, ZEROS, op
from harness import fueldbg
from results import results

TEST = "deposits_then_withdraws"
FP = 6


def tree_of(output):
    return re.search(
        r"^(script|predicate).*?^net changes[^\n]*\n(  [^\n]*\n)*", output, re.M | re.S
    )[0]


def net_of(output):
    """The changes, without their holders."""
    lines = tree_of(output).partition("net changes")[2].splitlines()[1:]
    return [line.partition(": ")[2] for line in lines]


def test_a_test_is_traced_to_its_net_changes(sway):
    output = fueldbg("test", sway / "vault", "--name", TEST, "--trace").stdout
    assert output.startswith(f"script vault::{TEST}(), gas ")
    assert "\n  call vault::withdraw(account: 7, amount: 400), gas " in output
    assert "\n    storage.balances[7]: 1000 -> 590\n" in output
    assert net_of(output) == [
        "storage.operations: 0 -> 3",
        "storage.balances[7]: <unset> -> 590",
        "storage.totals: Totals { deposited: 0, withdrawn: 0, fees: 0 } -> "
        "Totals { deposited: 1050, withdrawn: 400, fees: 10 }",
        "storage.balances[8]: <unset> -> 50",
    ]


def test_tracing_changes_no_verdict_or_failure(sway):
    plain = fueldbg("test", sway / "vault", status=101).stdout
    traced = fueldbg("test", sway / "vault", "--trace", status=101).stdout
    kept = [line for line in plain.splitlines() if line and not line.startswith("log")]
    rest = iter(traced.splitlines())
    assert all(line in rest for line in kept)
    assert traced.count("\nnet changes") == 6
    assert traced.count("\nnet changes: none, as the transaction fails\n") == 4


def test_a_script_is_traced_and_then_debugged(debug_object):
    output = batch("run", debug_object("orders"), "--trace", run=["break main", "continue", "bt"])
    assert tree_of(output).endswith("\n  returned 17366\nnet changes: none\n")
    assert "\n\nStopped before the first instruction" in output and len(frames(output)) == 1


def test_the_tree_and_the_failure_give_one_reason(tmp_path):
    tx = asm.script_tx(op("MOVI", 16, 123) + op("RVRT", 16))
    output = fueldbg("replay", *asm.options(tmp_path, tx=tx)[1:], "--batch", status=1).stdout
    assert output.count("reverted with code 123") == 3 and "method" not in output


def test_a_write_that_is_undone_is_no_net_change(tmp_path):
    code = op("MOVI", 16, 32) + op("ALOC", 16) + op("SWW", HP, 17, ONE)
    code += op("SCWQ", HP, 17, ONE) + op("RET", ONE)
    output = fueldbg("run", *asm.calling(code, tmp_path), "--trace").stdout
    assert output.count("storage slot") == 2 and "\nnet changes: none\n" in output


def paying(folder, code, balance):
    """Forwards 7 coins of the base asset to a contract that has some already."""
    script = op("GTF", 16, ZERO, asm.GTF_SCRIPT_DATA) + op("MOVI", 17, 7) + op("ADDI", 18, 16, 48)
    script += op("CALL", 16, 17, 18, asm.CGAS) + op("RET", ONE)
    variable = {"Variable": {"to": ZEROS, "amount": 0, "asset_id": ZEROS}}
    data = bytes.fromhex(CALLEE) + bytes(48)
    tx = asm.script_tx(script, data, [CALLEE], outputs=[variable])
    index = next(i for i, output in enumerate(tx["Script"]["outputs"]) if "Variable" in output)
    state = asm.state([asm.contract(CALLEE, code(index), balances=[(ZEROS, balance)])])
    return asm.options(folder, tx=tx, state=state)[1:]


def test_net_balances(tmp_path):
    def code(output):
        zeros = op("MOVI", 16, 32) + op("ALOC", 16)
        supply = op("MOVI", 16, 100) + op("MINT", 16, HP) + op("MOVI", 16, 30) + op("BURN", 16, HP)
        send = op("MOVI", 16, 2) + op("MOVI", 17, output) + op("TRO", FP, 17, 16, HP)
        return zeros + supply + send + op("RET", ONE)

    arguments = paying(tmp_path, code, 2**63)
    [run] = results("run", *arguments)
    own, base = f"0x{CALLEE}", f"0x{ZEROS}"
    minted = "0x" + hashlib.sha256(bytes.fromhex(CALLEE) + bytes(32)).hexdigest()
    assert [tuple(change.values()) for change in run["changes"]["balances"]] == [
        ("inputs", base, "-7"),
        ("contract", own, base, "5", str(2**63), str(2**63 + 5)),
        ("contract", own, minted, "70", "0", "70"),
        ("address", own, base, "2"),
    ]
    assert [event["kind"] for event in run["calls"][0]["events"]] == ["mint", "burn", "transfer"]
    net = net_of(fueldbg("run", *arguments, "--trace").stdout)
    assert [change.split()[0] for change in net] == ["-7", "+5", "+70", "+2"]
    assert net[2].endswith(" (0 -> 70)")


@pytest.fixture
def vault_test(sway):
    with debugging("test", sway / "vault", "--name", TEST) as debugger:
        yield debugger


def test_info_calls_follows_the_position(vault_test, sway):
    assert vault_test("info calls").endswith("(), gas 0\nnet changes so far: none\n")
    tree = vault_test("break withdraw", "continue", "info calls")
    assert tree.count("call vault::") == 3 and tree.count("returned") == 2
    assert "storage.balances[7]: <unset> -> 1000" in net_of(tree)
    whole = vault_test("delete", "continue", "info calls")
    assert whole == tree_of(fueldbg("test", sway / "vault", "--name", TEST, "--trace").stdout)
    assert vault_test("break withdraw", "reverse-continue", "info calls") == tree


def test_info_calls_leaves_the_session_as_it_was(vault_test):
    vault_test("break deposit", "break credit", "ignore 2 1", "continue", "continue", "up")
    looks = ("info breakpoints", "backtrace full", "frame", "info context")
    before = [vault_test(look) for look in looks]
    assert "log Deposited" in vault_test("info calls")
    assert [vault_test(look) for look in looks] == before
    assert "Breakpoint 2, credit" in vault_test("continue")


def test_info_calls_shows_what_follows_from_a_changed_value(vault_test):
    vault_test("break withdraw", "continue", "set storage.balances[7] = 2000", "delete", "continue")
    assert "storage.balances[7]: 2000 -> 1590" in vault_test("info calls")


def test_info_calls_at_a_failure(sway):
    with debugging("test", sway / "vault", "--name", "fails_withdrawing_everything") as debugger:
        failure = debugger("continue")
        assert "    reverted: require failed: VaultError" in debugger("info calls")
        assert failure.endswith(debugger("info failure"))
        assert "    reverted: require failed: VaultError" in debugger("continue", "info calls")


def test_info_calls_after_attaching(debug_object):
    with script_target("orders") as target:
        output = batch(
            "attach", target.address, "-e", debug_object("orders"), run=["c", "info calls"]
        )
    assert "script orders::main(), gas " in output and "\n  returned 17366\n" in output


def test_info_calls_in_an_editor(editor, sway):
    editor.run_to(sway / "vault", sway / "vault/src/main.sw", 161, test=TEST)
    where = editor.where()
    assert "storage.balances[7]: <unset> -> 590" in editor.type("info calls")
    assert editor.where() == where
