"""A replay with other code, storage, time, height or sender, and the account of what changed."""

import shutil

import fuel_asm as asm
import pytest
from dap_client import Editor
from debugger import frames
from fork_cases import PROXY, VAULT
from fuel_asm import HP, ONE, ZERO, op
from harness import RECORDED, commands, fueldbg
from projects import RELEASES
from replay_fixtures import IDS, replay
from results import parse_results

ALICE = "0x" + "1" * 64
SAME = {name: "the same" for name in ("result", "logs", "storage", "balances")}


def account(output):
    """By aspect, what follows its name in the account that the output ends with."""
    assert "WHAT IF: this is not what " in output
    aspects = {}
    for line in output.split("\nWhat changed")[1].splitlines()[1:]:
        if line.startswith("    "):
            aspects[list(aspects)[-1]] += line.strip() + "\n"
        else:
            name, _, rest = line.partition(":")
            aspects[name.strip()] = rest.strip()
    assert list(aspects) == ["result", "gas", "logs", "storage", "balances"]
    return aspects


@pytest.mark.parametrize("given", ["object", "abi", "nothing"])
def test_another_build_of_the_same_source_changes_only_the_gas(sway, node, debug_object, given):
    known = {
        "object": ["-e", debug_object("vault")],
        "abi": ["--abi", f"{VAULT}:{RECORDED}/vault/debug/abi.json"],
        "nothing": [],
    }[given]
    output = replay("transfer", node, "--override", sway / "vault", "--release", *known).stdout
    assert "Contract 0x18ea…166d runs the release build of vault" in output
    changed = account(output)
    assert changed.pop("gas").startswith("28237 -> ") and changed == SAME


@pytest.mark.parametrize("prefix", ["", f"{PROXY}="])
def test_a_proxys_target_keeps_its_deployed_configurables(sway, node, prefix):
    options = ["--override", f"{prefix}{sway}/vault", "--release"]
    output = replay("proxy", node, *options, status=1).stdout
    assert "with the deployed FEE_RATE = 1000" in output and "needed: 104" in output
    assert account(output)["result"] == "the same"


@pytest.mark.parametrize("release", RELEASES[-1:])
def test_other_configurables_need_the_abi_of_the_deployed_code(registry, node):
    options = ["--override", f"{PROXY}={registry}"]
    assert "give that with --abi ID:FILE" in replay("proxy", node, *options, status=1).stderr

    out = registry / "out/debug"
    out.mkdir(parents=True)
    shutil.copy(RECORDED / "vault/debug/program.bin", out / "registry.bin")
    shutil.copy(RECORDED / "vault/debug/abi.json", out / "registry-abi.json")
    output = replay("proxy", node, *options, status=1).stdout
    assert "the deployed code has no such PRICE_PER_BYTE, so the source's holds" in output


def test_code_from_blobs_is_swapped_as_a_whole(sway, node):
    output = replay("chunked", node, "--override", sway / "vault", "--release", status=1).stdout
    assert frames(output)[0] == "subtract_funds main.sw:69" and "loaded" not in output
    assert account(output)["logs"] == "the same"


def test_a_failure_that_a_change_mends(node, debug_object):
    options = ["-e", debug_object("vault"), "--configurable", "FEE_RATE=0"]
    changed = account(replay("proxy", node, *options).stdout)
    assert changed["result"].startswith("- failed: require failed: VaultError::InsufficientFunds")
    assert changed["result"].endswith("\n+ withdraw returned 5\n")
    assert "Withdrawn { account: 3, amount: 95, fee: 0 }" in changed["logs"].splitlines()[1]
    assert "storage.balances[3]: 100 -> 5" in changed["storage"]


def test_another_reason_is_another_result(node, debug_object):
    options = ["-e", debug_object("vault"), "--storage", "balances[3] = 1"]
    changed = account(replay("proxy", node, *options, status=1).stdout)
    assert "available: 1, needed: 104" in changed["result"].splitlines()[1]


def test_coins_that_no_longer_move(node, debug_object):
    options = ["-e", debug_object("vault"), "--storage", "vault::storage.frozen = true"]
    changed = account(replay("just_deployed", node, *options, status=1).stdout)
    assert "The vault is frozen." in changed["result"]
    assert "+55 coins" in changed["balances"] and "\n+" not in changed["balances"]


def test_the_sender_the_time_and_the_height(node, debug_object):
    script = commands("break balance_of", "continue", "info context", "p height()", "p timestamp()")
    options = ["--from", ALICE, "--time", 1_800_000_000, "--height", "+7"]
    output = replay("predicate", node, "-e", debug_object("vault"), *options, *script).stdout
    assert f"sender: Address({ALICE})" in output and "height() = 10" in output
    assert f"timestamp() = {2**62 + 10 + 1_800_000_000}" in output
    assert "(2027-01-15T08:00:00Z)" in output and "predicate" not in output


def test_an_override_gets_gas_past_the_limit_and_says_so(sway, node):
    options = ["--override", sway / "vault", "--storage", "balances[7] = 1_000_000"]
    changed = account(replay("out_of_gas", node, *options, status=1).stdout)
    assert "OutOfGas" in changed["result"] and "+ failed: panic: Limit" in changed["result"]
    assert changed["gas"].endswith(
        "past the transaction's limit of 3000: on a chain it would run out"
    )


def test_state_that_is_not_known_leaves_the_account_open(node, debug_object):
    options = ["-e", debug_object("vault"), "--storage", "balances[3] = 100"]
    done = replay("chunked", node, *options, status=1)
    assert "note: the run needs a slot of contract 0x" in done.stderr
    assert all(text.startswith("not known") for text in account(done.stdout).values())


def test_json_has_both_runs(sway, node):
    output = replay("first", node, "--override", sway / "vault", "--release", "--json").stdout
    run = parse_results(output)[-1]
    what_if = run["what_if"]
    assert what_if["differs"] == ["gas"] and not what_if["over_gas_limit"]
    assert "release build of vault" in what_if["premises"][0]
    assert what_if["unchanged"]["gas"] > run["gas"]


@pytest.mark.parametrize("release", RELEASES)
def test_the_configurables_of_every_compiler_are_kept(registry, release):
    words = ["register", "ada", ALICE, "--configurable", "PRICE_PER_BYTE=7"]
    words += ["--then", "register", "bo", ALICE, "--override", "."]
    output = fueldbg("call", *words, "--release", cwd=registry).stdout
    assert "with the deployed PRICE_PER_BYTE = 7" in output and "  returned 14\n" in output
    assert account(output)["storage"] == "the same"


def test_both_sides_of_a_series_keep_their_own_state(sway):
    words = ["deposit", 7, 9, "--then", "add", 5, "--override", f"vault={sway}/tally"]
    output = fueldbg("call", *words, "--then", "add", 1, cwd=sway / "vault").stdout
    last = output.rsplit("\nWhat changed", 1)[1]
    assert "- failed: missing method" in last and "+ add returned 6" in last


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--override", "tally"], 1, f"say which with --override ID=tally. These run: {VAULT}"),
        (["--override", "orders"], 1, "orders is not a contract"),
        (["--override", "router"], 1, "it is a workspace"),
        (["--override", "nowhere"], 1, "there is no such folder"),
        (["--override", "0x12=vault"], 1, "0x12 is not a contract id"),
        (["--storage", "frozen=true"], 1, "as far as the source is known"),
        (["--height", "5", "--save", "x.replay"], 2, "--save keeps what happened"),
        (["--from", "me"], 2, "the sender me is not an address"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(sway, node, options, status, message):
    done = replay("first", node, *options, cwd=sway, status=status)
    assert message in done.stderr and done.stdout == ""


def test_an_editor_debugs_the_override(sway, node):
    main = sway / "vault/src/main.sw"
    with Editor() as editor:
        changes = {"override": str(sway / "vault"), "storage": ["balances[3] = 200"], "height": 9}
        editor.run_to(IDS["proxy"], main, 101, node=node.url, **changes)
        assert editor.evaluate("amount") == "104"
        assert editor.move("continue") is None
    assert "The height is 9, not 3." in editor.output()
    assert "+ withdraw returned 96" in editor.output()


def paying_from(height, folder):
    """A transaction with no output, whose script pays an address from that height on."""
    check = op("BHEI", 16) + op("MOVI", 17, height) + op("LT", 18, 16, 17)
    pay = op("MOVI", 19, 32) + op("ALOC", 19) + op("TRO", HP, ZERO, ONE, HP)
    script = check + op("JNZF", 18, ZERO, 3) + pay + op("RET", ONE)
    return asm.options(folder, tx=asm.script_tx(script, gas=100 if height else 100_000))[1:]


def test_a_changed_run_gets_the_gas_and_the_outputs_that_it_needs(tmp_path):
    output = fueldbg("replay", *paying_from(50, tmp_path), "--height", 50).stdout
    assert "The transaction gains 1 variable output, as" in output
    changed = account(output)
    assert "past the transaction's limit of 100" in changed["gas"]
    assert "+1 coins of" in changed["balances"]


def test_an_output_that_was_missing_stays_missing(tmp_path):
    output = fueldbg("replay", *paying_from(0, tmp_path), "--height", 50, status=1).stdout
    assert "OutputNotFound" in output and account(output)["result"] == "the same"
