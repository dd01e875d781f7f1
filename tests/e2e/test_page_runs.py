"""The page of tests and transactions: their calls, changes and failures."""

import json

import pytest
from harness import RECORDED, fueldbg
from replay_cases import object_options
from replay_fixtures import IDS
from sdk_traffic import entries, record, scene
from selenium.webdriver import Keys

pytestmark = pytest.mark.xdist_group("browser")

VAULT = "0x18eaf88a4f908f1b86c50b0f57252fc90d455d9676e2a8fff799db12fb61166d"


@pytest.fixture
def open_replay(open_page, node, debug_object):
    def replay(name, *options):
        options = options or object_options(debug_object)
        return open_page("replay", IDS[name], "--node", node.url, "--calls", *options)

    return replay


def test_a_transaction_has_its_calls_and_changes(open_replay):
    page = open_replay("transfer")
    calls = page.texts("summary:has(.tag.call) .what")
    assert [call.partition(" on ")[0] for call in calls] == [
        "router::transfer(from: 1, to: 2, amount: 200)",
        "vault::withdraw(account: 1, amount: 200)",
        "vault::deposit(account: 2, amount: 200)",
    ]
    assert page.texts("summary:has(.tag.call) .gas")[1] == "10,389"
    assert "Withdrawn { account: 1, amount: 200, fee: 5 }" in page.texts(".tag.log + .what")
    changes = [row[1:] for row in page.table("Changes to storage")]
    assert ["storage.balances[1]", "500", "295"] in changes
    assert ["storage.operations", "2", "4"] in changes
    page.with_text("summary .abridged", "vault").click()
    assert page.texts("summary:has(.tag.call) .what")[1].endswith(VAULT)


def test_each_call_leads_to_its_method_and_to_its_site(open_replay):
    page = open_replay("transfer")
    page.with_text("summary .link", "vault::withdraw").click()
    assert page.place()[0] == "vault/src/main.sw"
    assert "fn withdraw(" in page.text("#source .current .text")
    assert page.text("#program option:checked") == "vault"
    page.browser.back()
    page.wait(lambda: page.one("#report").is_displayed())
    page.one(".site .link").click()
    assert page.place()[0] == "router/src/main.sw"
    assert ".withdraw(" in page.text("#source .current .text")


def test_coins_are_in_the_call_and_in_the_balances(open_replay):
    page = open_replay("just_deployed")
    assert " with 55 coins of " in page.text("summary:has(.tag.call) .what")
    assert ["+55", "0", "55"] in [row[2:] for row in page.table("Changes to balances")]


def test_a_failure_has_frames_with_source_and_variables(open_replay):
    page = open_replay("reverted")
    assert page.text("p.reason").startswith("require failed: VaultError::InsufficientFunds")
    assert page.is_in_view(".excerpt .here .number")
    assert page.texts(".variables > *") == ["available", "500", "needed", "922"]
    assert page.texts(".frames summary b")[:3] == ["subtract_funds", "debit", "withdraw"]
    page.with_text(".frames summary b", "withdraw").click()
    page.wait(lambda: "amount" in page.texts(".variables dt"))
    assert "a run that fails is undone" in page.text("#report")
    page.one(".frames .link").click()
    assert page.place() == ("vault/src/main.sw", 69)
    assert page.range().startswith("require(available >= needed,")


def test_code_with_no_object_has_a_page_too_and_its_text_stays_text(open_replay, tmp_path):
    abi = (RECORDED / "vault/debug/abi.json").read_text()
    (tmp_path / "abi.json").write_text(abi.replace('"account"', '"</script><img src=x>"'))
    page = open_replay("first", "--abi", f"{VAULT}:{tmp_path}/abi.json")
    assert "deposit(</script><img src=x>: 1" in page.text("summary:has(.tag.call) .what")
    assert page.texts("img") == []
    assert not page.one("#tabs").is_displayed()


def test_each_of_several_calls_is_on_the_page(open_page, sway):
    calls = ["deposit", 7, 1000, "--then", "withdraw", 7, 4000]
    page = open_page("call", *calls, "--batch", "-ex", "continue", cwd=sway / "vault", status=1)
    rows = page.table("All calls")
    assert [row[1] for row in rows] == ["succeeded", "failed"]
    assert rows[0][4:] == ["vault::deposit", "returned 1000"]


def test_a_changed_run_says_that_it_is_not_what_happened(open_replay, debug_object):
    page = open_replay("first", "-e", debug_object("vault"), "--storage", "balances[1] = 7")
    assert page.text("pre.reason").startswith("WHAT IF: this is not what happened.")
    assert page.is_in_view("pre.reason")
    assert "507" in page.with_text("h2", "What the changes did").find_element("xpath", "..").text


def test_the_list_of_tests_leads_to_each_by_keyboard(open_page, sway):
    printed = fueldbg("test", sway / "vault", "--json", status=101).stdout.splitlines()
    runs = [json.loads(line) for line in printed[:-1]]
    page = open_page("test", sway / "vault", status=101)
    assert [row[1:4] for row in page.table("All tests")] == [
        ["passed" if run["passed"] else "failed", f"{run['gas']:,}", run["name"]] for run in runs
    ]
    failed = [run["name"] for run in runs if not run["passed"]]
    assert [row[3] for row in page.table("Failed")] == failed
    page.press(Keys.TAB * 7, Keys.ENTER)
    assert page.text(".run-heading h2") == failed[0]
    page.press("1")
    assert page.text("td .link:focus") == failed[0]
    page.press(Keys.ENTER, Keys.RIGHT)
    assert page.text(".run-heading h2") == failed[1]
    page.visit(page.browser.current_url)
    assert page.text(".run-heading h2") == failed[1]
    page.search("set_frozen")
    assert page.text(".run-heading h2") == "frozen_vault_refuses_deposits"
    assert page.is_in_view(".tree mark.match")


def test_the_list_of_a_recording_leads_to_each_entry(open_page, debug_object, tmp_path):
    record(tmp_path / "suite.rec", scene("late"))
    replay = ["replay", tmp_path / "suite.rec", "-e", debug_object("vault")]
    page = open_page(*replay, cwd=tmp_path)
    words = {"ok": "succeeded", "failed": "failed", "refused": "refused on the node"}
    assert [row[:3] for row in page.table("All transactions")] == [
        [str(entry["entry"]), words[entry["result"]], f"{entry['gas']:,}" if "gas" in entry else ""]
        for entry in entries(tmp_path / "suite.rec")
    ]
    page.one("td .link").click()
    assert page.texts(".frames summary b")[0] == "subtract_funds"
    assert "Entry 3 (withdraw, sent): transaction 0x" in page.text("#report")
    page.press(Keys.RIGHT * 3)
    assert "Transaction id already exists" in page.text("p.reason")
    page = open_page(*replay, "--tx", 1, cwd=tmp_path)
    assert page.texts("#tabs button") == ["Details", "Source"]
