"""Expressions beyond the frame: the sender, the block, other contracts, maps' keys and labels."""

import re

import pytest
from dap_client import Editor
from debugger import batch, debugging
from harness import fueldbg

ALICE = "0x" + "11" * 32


@pytest.fixture
def in_router(sway):
    """A Debugger in `transfer`, after one deposit and before it calls the vault."""
    with debugging("test", sway / "router", "--name", "transfers_between_accounts") as debugger:
        debugger("break record", "continue", "delete")
        yield debugger


def test_the_sender_is_that_of_the_selected_frame(in_router):
    assert in_router.value("msg_sender().unwrap().is_address()") == "true"
    in_router("break credit if msg_sender().unwrap() == Identity::ContractId(router)", "continue")
    assert in_router.value("account") == "2"
    assert in_router.value("msg_sender()") == (
        f"Ok(Identity::ContractId({in_router.value('router')}))"
    )
    in_router(f"frame {len(in_router.stack()) - 1}")
    assert in_router.value("msg_sender()") == "<not in a contract>"


def test_the_block_is_that_of_forc_test(in_router):
    assert in_router.value("height()") == "1"
    assert in_router.value("timestamp()") == str(2**62 + 20)


def test_another_contracts_storage_is_read_changed_and_watched(in_router):
    assert in_router.value("vault::storage.balances[1]") == "500"
    in_router("set vault::storage.balances[1] += 100")
    assert "New value = 396" in in_router("watch vault::storage.balances[1] + 1", "continue")
    assert in_router.value("router::storage.volume") == "200"
    assert "did you mean `balances`" in in_router("print vault::storage.balance")
    assert "no contract `safe` is known" in in_router("print safe::storage.balances")


def test_a_contract_has_storage_before_it_runs_and_in_conditions(sway):
    with debugging("test", sway / "router", "--name", "spreads_a_deposit") as debugger:
        assert debugger.value("vault::storage.frozen") == "false"
        debugger("break pay_in if !vault::storage.frozen && vault::storage.operations == 2")
        debugger("continue")
        assert debugger.value("account") == "3"


def test_a_proxy_has_its_targets_fields(sway):
    with debugging("test", sway / "proxy", "--name", "adds_on_its_own_storage") as debugger:
        debugger("break main.sw:54", "continue")
        assert debugger.value("proxy::storage.forwarded") == "2"
        assert debugger.value("tally::storage.total") == "50"
        debugger("break add", "reverse-continue")
        assert debugger.value("proxy::storage.total") == "8"


def test_a_map_lists_the_keys_touched_up_to_now(sway):
    def entries():
        text = debugger.value("vault::storage.balances")
        return re.fullmatch(r"StorageMap<u64, u64> \{ (.*)\.\.\. \}", text)[1]

    with debugging("test", sway / "router", "--name", "spreads_a_deposit") as debugger:
        assert entries() == ""
        debugger("break pay_in", "continue", "continue", "continue")
        before = debugger.count("instructions run"), debugger.stack()
        assert entries() == "1: 334, 2: 333, "
        assert (debugger.count("instructions run"), debugger.stack()) == before
        debugger("reverse-continue")
        assert entries() == "1: 334, "
        debugger("delete", "break credit", "continue", "set account = 9")
        debugger("delete", "break pay_in", "continue")
        assert entries() == "1: 334, 9: 333, "


def test_an_editor_opens_a_map_and_evaluates_the_same(sway):
    main = sway / "vault/src/main.sw"
    with Editor() as editor:
        editor.run_to(main, main, 125, test="deposits_then_withdraws")
        balances = editor.children(editor.scopes()["Storage"])["balances"]
        entries = editor.children(balances)
        assert list(entries) == ["[7]", "[8]"]
        assert editor.evaluate(entries["[8]"]["evaluateName"]) == entries["[8]"]["value"] == "50"
        for expression, value in [
            ("vault::storage.balances[8]", "50"),
            ("height()", "1"),
            ("msg_sender().is_ok()", "true"),
            ("U128::from(u64::max()) + 1", str(2**64)),
            ("sha256(1) == keccak256(1)", "false"),
        ]:
            assert editor.evaluate(expression, context="repl") == value


def test_trees_name_packages_and_shorten_other_ids(sway):
    tree = batch("test", sway / "proxy", "--name", "adds_on_its_own_storage", "--trace")
    assert re.search(r"call tally::add\(amount: 50\), gas", tree)
    assert re.search(r"call tally::add\(amount: 8\) on proxy, gas", tree)
    assert re.search(r"loaded tally from contract 0x\w{4}…\w{4}\n", tree)
    assert "\n  proxy: storage.total: <unset> -> 17" in tree
    assert not re.search("[0-9a-f]{64}", tree)


def test_a_reason_in_a_tree_has_short_ids_and_zeros_are_not_the_base_asset(sway):
    tree = batch("test", sway / "vault", "--name", "only_the_admin_freezes", "--trace")
    assert "reverted: require failed: VaultError::NotAdmin(0x0000…0000) (at " in tree


def test_a_label_is_an_argument(sway):
    (sway / "vault/fueldbg-labels.toml").write_text(f'alice = "{ALICE}"')
    tree = fueldbg("call", "set_frozen", "alice", "true", cwd=sway / "vault", status=None).stdout
    assert "set_frozen(key: alice, frozen: true)" in tree
    assert f"Failure: require failed: VaultError::NotAdmin({ALICE})" in tree


def test_labels_name_ids_in_trees_backtraces_and_expressions(sway):
    arguments = ("test", sway / "proxy", "--name", "adds_on_its_own_storage")
    with debugging(*arguments) as debugger:
        tally = debugger.value("tally.bits")
    labels = f'\ufeffalice = "{ALICE}"\r\n[contracts]\r\ncounter = "{tally}"  # mine\r\n'
    (sway / "fueldbg-labels.toml").write_text(labels)
    assert "call tally::add(amount: 50) on counter, gas" in batch(*arguments, "--trace")
    with debugging(*arguments) as debugger:
        assert "forward (target=counter)" in debugger("break forward", "continue", "backtrace")
        assert debugger.value("counter::storage.total") == "50"
        assert debugger.value("alice") == ALICE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('alice = "0x11"', "alice: expected an id, which is 64 hex digits"),
        (f'"a b" = "{ALICE}"', "expected a name like a variable's"),
        (f'[people]\nbob = "{ALICE}"', "people.bob: expected a name"),
        (f'base = "{ALICE}"', "base: this name has a meaning already"),
        (f'bob = "{ALICE}"\n[assets]\nbob = "{ALICE}"', "assets.bob: the name is given twice"),
    ],
)
def test_a_mistake_in_the_labels_is_named(debug_object, tmp_path, monkeypatch, text, message):
    program = debug_object("orders")
    (tmp_path / "mine.toml").write_text(text)
    monkeypatch.setenv("FUELDBG_LABELS", str(tmp_path / "mine.toml"))
    error = fueldbg("run", program, status=1).stderr
    assert "mine.toml: " in error and message in error
