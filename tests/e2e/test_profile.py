"""`fueldbg profile`, against the gas and steps that the real fuel-vm gave."""

import copy
import json
import re

import pytest
from harness import ROOT, fueldbg
from vm_cases import cases

CASES = cases("programs")


def expected(name):
    outcome = CASES[name]["expect"]
    return outcome["receipts"][-1]["ScriptResult"]["gas_used"], outcome["steps"]


def profile(*arguments, folded):
    """The printed text, and the gas of each stack."""
    text = fueldbg("profile", *arguments, "--top", 0, "--folded", folded).stdout
    pairs = (line.rsplit(" ", 1) for line in folded.read_text().splitlines())
    return text, {stack: int(gas) for stack, gas in pairs}


def rows(text, subject):
    body = text.split(f"total  {subject}\n")[1].split("\n\n")[0]
    return [line.split(None, 6) for line in body.splitlines()]


def table(text, subject):
    """Self and total gas, by the function's name or the line's position."""
    return {row[6].split("  ")[0]: (int(row[0]), int(row[2])) for row in rows(text, subject)}


@pytest.mark.parametrize("depth", [[], ["--library"]])
@pytest.mark.parametrize(
    "name",
    [
        "orders/debug/prices_the_sample_order",
        "orders/debug/overflows_in_inlined_code",
        "vault/debug/deposits_then_withdraws",
        "router/debug/transfers_between_accounts",
        "router/debug/fails_inside_the_vault",
    ],
)
def test_every_view_adds_up_to_the_receipt(sway, tmp_path, name, depth):
    package, _, test = name.split("/")
    text, stacks = profile(sway / package, "--name", test, *depth, folded=tmp_path / "folded")
    gas, steps = expected(name)
    assert text.startswith(f"{test}: {gas} gas in {steps} instructions\n")
    assert sum(stacks.values()) == gas
    assert sum(int(row[0]) for row in rows(text, "Function")) == gas
    assert any("u64::" in stack for stack in stacks) == bool(depth)


def test_stacks_run_through_inlined_and_contract_calls(sway, tmp_path):
    test = "transfers_between_accounts"
    text, stacks = profile(sway / "router", "--name", test, folded=tmp_path / "folded")
    assert stacks[f"{test};transfer;pay_out;withdraw;debit;subtract_funds"] > 0
    for name, (own, total) in table(text, "Function").items():
        assert own == sum(gas for stack, gas in stacks.items() if stack.split(";")[-1] == name)
        assert total == sum(gas for stack, gas in stacks.items() if name in stack.split(";"))


def test_a_line_is_charged_with_what_it_calls(debug_object, tmp_path):
    text, stacks = profile(debug_object("orders"), folded=tmp_path / "folded")
    lines = table(text, "Line")
    callee = sum(gas for stack, gas in stacks.items() if stack.startswith("main;price_order;net_p"))
    own, total = lines["src/pricing.sw:91"]
    assert total == own + callee
    assert max(lines, key=lambda line: lines[line][0] * ("main.sw" in line)) == "src/main.sw:32"


def test_a_transaction_file_is_counted_with_or_without_objects(debug_object, tmp_path):
    name = "vault/debug/unknown_account_is_empty"
    script = (ROOT / "examples/recorded/orders/debug/program.bin").read_bytes()
    transaction = copy.deepcopy(CASES[name]["tx"]["Script"])
    transaction = transaction | {"body": transaction["body"] | {"script": list(script)}}
    (tmp_path / "tx.json").write_text(json.dumps({"Script": transaction}))
    (tmp_path / "state.json").write_text(json.dumps(CASES[name]["state"]))
    inputs = [tmp_path / "tx.json", "--state", tmp_path / "state.json"]
    _, bare = profile(*inputs, folded=tmp_path / "folded")
    _, named = profile(*inputs, "-e", debug_object("orders"), folded=tmp_path / "folded")
    assert bare == {"<script>": sum(named.values())}
    assert "main;price_order;tax_on;share;scale" in named


def test_two_runs_are_compared(debug_object, tmp_path):
    saved = tmp_path / "before"
    _, before = profile(debug_object("orders"), folded=saved)
    saved.write_text("\ufeff" + saved.read_text(), newline="\r\n")
    text, after = profile(debug_object("orders", "release"), "--compare", saved, folded=saved)
    assert f"Change: {sum(after.values()) - sum(before.values()):+} gas" in text
    old, new = before["main;price_order"], after["main;price_order"]
    assert re.search(rf"^ +{old} +{new} +{new - old} .* price_order$", text, re.M)


@pytest.mark.parametrize(
    "content, message",
    [("a;b 1\nnonsense\n", "line 2 is not a folded stack"), ("", "no stacks"), ("a\0 1", "UTF-8")],
)
def test_a_bad_saved_run_is_refused(debug_object, tmp_path, content, message):
    (tmp_path / "bad").write_text(content)
    done = fueldbg("profile", debug_object("orders"), "--compare", tmp_path / "bad", status=1)
    assert message in done.stderr
