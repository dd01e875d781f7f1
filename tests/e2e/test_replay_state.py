"""State that a replay's block did not read is fetched, or is shown as not known."""

import json
import lzma
import re

import fuel_asm as asm
import pytest
from harness import ROOT, commands, fueldbg
from mock_node import changing, mock_node, refusing
from replay_cases import UNREAD_STATE, check_unread_state, object_options
from replay_fixtures import IDS, replay


@pytest.fixture
def objects(debug_object):
    return object_options(debug_object)


@pytest.fixture
def saved(node, objects, tmp_path):
    replay("transfer", node, *objects, "--save", tmp_path / "saved")
    return tmp_path / "saved"


def results(done):
    return re.findall(r"= (<.*|\S+)$", done.stdout, re.M)


def test_it_is_fetched_as_of_the_block_and_kept_in_the_cache(node, objects):
    check_unread_state(IDS["transfer"], "--node", node.url, *objects)
    asked = [query for _, _, query in node.requests if "Values(" in query]
    assert len(set(asked)) == len(asked) and all('blockHeight:"1"' in query for query in asked)
    check_unread_state(IDS["transfer"], *objects)


def test_in_a_saved_replay_it_is_not_recorded(saved):
    done = fueldbg("replay", saved, *commands(*UNREAD_STATE))
    assert results(done) == ["<not recorded>"] * 3 + ["295"]


def test_a_saved_replay_asks_a_node_that_is_given(node, saved):
    check_unread_state(saved, "--node", node.url)


def test_in_a_file_of_the_first_release_it_is_not_recorded(tmp_path):
    saved = tmp_path / "saved"
    saved.write_bytes(
        lzma.decompress((ROOT / "tests/e2e/objects/version-1.replay.xz").read_bytes())
    )
    script = ["break withdraw", "continue", "print storage.admin", "print storage.balances[7] + 1"]
    done = fueldbg("replay", saved, *commands(*script, "print storage.balances[1]"), status=1)
    assert results(done)[:3] == ["<not recorded>", "<not recorded>", "500"]


def test_what_a_file_of_version_1_read_and_lacks_is_unset(saved):
    content = json.loads(saved.read_text()) | {"version": 1}
    for holder, key in ((content["state"], "absent"), (content, "vm"), (content, "failed")):
        del holder[key]
    saved.write_text(json.dumps(content))
    script = ["break deposit", "continue", "print storage.balances[2]", "print storage.balances[8]"]
    assert results(fueldbg("replay", saved, *commands(*script))) == ["<unset>", "<not recorded>"]


def test_a_node_that_cannot_tell_says_why(objects):
    answer = changing("contractSlotValues", refusing("`--historical-execution` is required"))
    with mock_node(answer) as server:
        done = replay("transfer", server, *objects, *commands(*UNREAD_STATE))
    assert results(done)[0] == "<not recorded: the node runs without --historical-execution>"


@pytest.mark.parametrize(
    "condition", ["storage.balances[7] == 0", "storage.admin != storage.admin"]
)
def test_a_condition_on_it_is_not_passed_over_in_silence(saved, condition):
    done = fueldbg("replay", saved, *commands(f"break deposit if {condition}", "continue"))
    assert "not recorded" in done.stdout + done.stderr


def test_a_changed_program_that_needs_it_stops(saved):
    script = commands("break deposit", "continue", "set account = 7", "continue")
    assert "not recorded" in fueldbg("replay", saved, *script, status=1).stdout


def test_a_changed_program_goes_on_with_the_node(node, objects):
    script = commands("break deposit", "continue", "set account = 7", "continue")
    assert "balance: 1200" in replay("transfer", node, *objects, *script).stdout


def test_the_call_tree_shows_a_slot_that_is_cleared_unread(tmp_path):
    contract = "ab" * 32
    code = asm.op("NOOP") + asm.op("SCLR", asm.FP, asm.ONE) + asm.op("RET", asm.ONE)
    tx = asm.script_tx(asm.CALL, bytes.fromhex(contract) + bytes(16), [contract])
    state = asm.state([asm.contract(contract, code)]) | {"absent": []}
    tree = fueldbg("replay", *asm.options(tmp_path, tx=tx, state=state)[1:], "--calls").stdout
    assert f"storage slot 0x{contract}: <not recorded> -> <unset>" in tree
