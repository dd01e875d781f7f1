"""A proxy loads other code over its own stack and jumps there. It keeps its frames and storage."""

import json
import re

import fuel_asm as asm
import pytest
from debugger import batch, debugging, frames
from harness import RECORDED, fueldbg

THROUGH_PROXY = ["forward main.sw:32", "fallback main.sw:46"]


@pytest.fixture
def behind_proxy(sway):
    """A Debugger in the first call that goes through the proxy."""
    with debugging("test", sway / "proxy", "--name", "adds_on_its_own_storage") as debugger:
        debugger("break add", "continue")
        assert debugger.stack() == ["add main.sw:16", "adds_on_its_own_storage main.sw:51"]
        debugger("continue", "delete")
        yield debugger


def test_a_failure_shows_the_way_through_the_proxy(sway):
    text = batch("test", sway / "proxy", "--name", "fails_behind_the_proxy", status=101)
    assert frames(text) == ["add main.sw:16", *THROUGH_PROXY, "fails_behind_the_proxy main.sw:59"]


def test_each_frame_has_the_storage_that_it_declares(behind_proxy):
    behind_proxy("next", "next", "next")
    assert behind_proxy.value("storage.total") == "8"
    behind_proxy("up 2")
    assert behind_proxy.value("storage.forwarded") == "1"
    assert re.fullmatch("0x[0-9a-f]{64}", behind_proxy.value("storage.target"))
    assert "forwarded: 1" in behind_proxy("info storage").replace(" =", ":")
    assert "= 2" in behind_proxy("watch storage.forwarded", "continue")


def test_a_log_behind_the_proxy_has_its_own_line(sway):
    text = batch("test", sway / "proxy", "--name", "fails_behind_the_proxy", status=101)
    assert "log at tally/src/main.sw:16: 100" in text


def test_the_overwritten_variables_of_the_proxy_are_not_shown(behind_proxy):
    behind_proxy("up")
    assert behind_proxy.value("target").startswith("<")


@pytest.mark.parametrize("commands", [["finish"], ["next 4"], ["up", "finish"]])
def test_nothing_returns_to_the_proxy(behind_proxy, commands):
    behind_proxy(*commands)
    assert behind_proxy.stack() in (
        ["adds_on_its_own_storage main.sw:52"],
        ["adds_on_its_own_storage main.sw:53"],
    )


def test_steps_cross_the_jump_both_ways(behind_proxy):
    behind_proxy("reverse-finish")
    assert behind_proxy.stack()[:2] == THROUGH_PROXY
    behind_proxy("step")
    assert behind_proxy.stack()[:3] == ["add main.sw:16", *THROUGH_PROXY]
    behind_proxy("reverse-finish", "reverse-finish", "next")
    assert behind_proxy.stack() == ["adds_on_its_own_storage main.sw:53"]


def test_a_condition_reads_the_storage_in_use(sway):
    with debugging("test", sway / "proxy", "--name", "adds_on_its_own_storage") as debugger:
        debugger("break add", "continue", "delete", "break add+4 if storage.total == 8", "continue")
        assert debugger.stack()[1:] == [*THROUGH_PROXY, "adds_on_its_own_storage main.sw:52"]


def test_a_replay_has_the_frames_and_the_storage_of_both(debug_object, tmp_path):
    slots = json.loads((RECORDED / "proxy/storage_slots.json").read_text())
    target = max(slot["value"] for slot in slots)
    proxy, tally = (
        (RECORDED / name / "debug/program.bin").read_bytes() for name in ("proxy", "tally")
    )
    contracts = [
        asm.contract(asm.CALLEE, proxy, [(slot["key"], slot["value"]) for slot in slots]),
        asm.contract(target, tally),
    ]
    tx = asm.script_tx(asm.CALL_METHOD, asm.method_call("add", asm.word(8)), [asm.CALLEE, target])
    files = asm.options(tmp_path, tx=tx, state=asm.state(contracts))[1:]
    objects = ["-e", debug_object("proxy"), "-e", debug_object("tally")]
    commands = ["break add", "continue", "backtrace", "up 2", "print storage.target"]
    text = batch("replay", *files, *objects, run=commands)
    assert "storage.forwarded: 0 -> 1" in text
    assert "storage.total: <unset> -> 8" in text
    assert frames(text)[:3] == ["add main.sw:16", *THROUGH_PROXY]
    assert f"storage.target = 0x{target}" in text


def test_the_gas_of_loaded_code_counts_for_the_proxy_too(sway, tmp_path):
    folded = tmp_path / "folded"
    fueldbg("profile", sway / "proxy", "--name", "adds_on_its_own_storage", "--folded", folded)
    stacks = {line.rsplit(" ", 1)[0] for line in folded.read_text().splitlines()}
    assert {
        "adds_on_its_own_storage;add",
        "adds_on_its_own_storage;fallback;forward;add",
    } == {stack for stack in stacks if stack.endswith(";add")}


def test_the_lines_that_jump_count_as_run(sway, tmp_path):
    lcov = tmp_path / "lcov"
    fueldbg("coverage", sway / "proxy", "--lcov", lcov)
    (own,) = (part for part in lcov.read_text().split("SF:") if "/proxy/src/main.sw" in part)
    counts = {int(line): int(count) for line, count in re.findall(r"^DA:(\d+),(\d+)", own, re.M)}
    assert [counts[line] for line in (22, 32, 38, 44, 46)] == [3, 3, 0, 3, 3]
