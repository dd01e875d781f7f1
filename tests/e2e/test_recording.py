"""The file of a recording, and the commands that take it."""

import collections
import json
import random
import stat

import pytest
from dap_client import Editor
from harness import RECORDED, SWAY, commands, fueldbg
from lcov import cover
from sdk_traffic import OUTLINES, entries, outline, record, scene

VAULT = SWAY / "vault/src/main.sw"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def calls(tmp_path):
    record(tmp_path / "calls.rec", scene("calls"))
    return tmp_path / "calls.rec"


@pytest.fixture
def objects(debug_object):
    return [word for name in ("vault", "router") for word in ("-e", debug_object(name))]


def test_the_list(calls):
    lines = fueldbg("replay", calls, "--list").stdout.splitlines()
    assert lines[0].split() == ["Entry", "Result", "Kind", "Gas", "Contract", "Method", "Test"]
    assert lines[7].split() == ["7", "failed", "assembled", "8183", "0x18eaf88a", "withdraw"]
    assert len(lines) == 13


def test_the_list_names_the_contracts_that_are_known(calls, debug_object, sway, tmp_path):
    def contracts(*options):
        lines = fueldbg("replay", calls, "--list", *options).stdout.splitlines()
        return {line.split()[-2] for line in lines[1:]}

    assert contracts("-e", debug_object("router")) == {"0x18eaf88a", "router"}
    fueldbg("build", sway / "vault")
    assert contracts() == {"vault", "0xabf4ee6a"}
    assert entries(calls)[6]["package"] == "vault"
    (tmp_path / "fueldbg-labels.toml").write_text(f'bank = "{entries(calls)[6]["contract"]}"')
    assert contracts() == {"bank", "0xabf4ee6a"}


def test_an_entry_has_the_whole_state_of_its_time(calls, objects):
    asked = commands("break balance_of", "continue", "print storage.totals.deposited")
    asked += ["-ex", "print storage.balances[2]", "-ex", "reverse-continue"]
    out = fueldbg("replay", calls, "--tx", 2, *objects, *asked).stdout
    assert out.startswith("Entry 2 (balance_of, assembled): transaction 0x")
    assert "receipts match the node's" in out
    assert "storage.totals.deposited = 500" in out and "storage.balances[2] = <unset>" in out
    later = fueldbg("replay", calls, "--tx", 12, "--calls", *objects).stdout
    assert "in block 26" in later and "storage.balances[1]: 398 -> 399" in later


def test_with_no_file_the_latest_is_taken(tmp_path, objects):
    assert "there is no recording yet" in fueldbg("replay", "--list", status=1).stderr
    record(None, scene("calls"))
    for option in ([], ["--last-failure"]):
        out = fueldbg("replay", *option, "--batch", *objects, status=1).stdout
        assert out.startswith("Entry 11 ") and "#0 subtract_funds (available=398" in out
    record("named.rec", scene("blobs"))
    assert len(fueldbg("replay", "--list", cwd="/").stdout.splitlines()) == 3


def test_the_cache_keeps_the_last_ten(private_home, tmp_path):
    for _ in range(12):
        fueldbg("record", "--", "true")
    folder = tmp_path / private_home / "cache_home/fueldbg/recordings"
    assert len(list(folder.glob("*.recording"))) == 10


def test_a_rejected_predicate_opens(debug_object):
    record("gate.rec", scene("predicates"))
    asked = commands("break allowance", "continue", "print tier")
    out = fueldbg("replay", "gate.rec", "-e", debug_object("gate"), *asked, status=1).stdout
    assert "The node refused it: " in out and "The node gave no receipts" in out
    assert "tier = 2" in out


def test_an_editor_opens_an_entry(calls, debug_object):
    objects = [str(debug_object("vault"))]
    for choice, needed in (({"tx": 9}, "820"), ({"lastFailure": True}, "922")):
        with Editor() as editor:
            editor.run_to(calls, VAULT, 69, objects=objects, **choice)
            assert editor.evaluate("needed") == needed
    with Editor() as editor:
        editor.initialize()
        editor.request("launch", lastFailure=True, objects=objects)
        assert editor.move("configurationDone")["reason"] == "exception"


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--tx", 13], 1, "there is no entry 13: the recording has 12"),
        (["--tx", 0], 2, "from 1"),
        (["--tx", 1, "--list"], 2, "only one of"),
        (["--node", "http://127.0.0.1:1"], 2, "takes no node"),
    ],
)
def test_wrong_choices(calls, options, status, message):
    assert message in fueldbg("replay", calls, *options, status=status).stderr


def test_coverage_is_the_sum_of_the_entries(calls, objects, tmp_path):
    """Each saved entry is counted by a session of its own, which shares no code with the sums."""
    saved = [tmp_path / f"{entry['entry']}.replay" for entry in entries(calls)]
    for number, path in enumerate(saved, 1):
        fueldbg("replay", calls, "--tx", number, "--save", path, *objects)
    _, whole = cover(tmp_path, calls, *objects)
    assert whole == cover(tmp_path, *saved)[1]
    functions = whole["vault/src/main.sw"]["functions"]
    assert (functions["deposit"], functions["withdraw"], functions["balance_of"]) == (6, 5, 2)

    def folded(*inputs):
        fueldbg("profile", *inputs, "--folded", "folded")
        return sorted((tmp_path / "folded").read_text().splitlines())

    def methods(*inputs):
        fueldbg("profile", *inputs, "--snapshot", "snapshot")
        lines = (tmp_path / "snapshot").read_text().splitlines()
        return [line for line in lines if "::" in line]

    assert folded(calls, *objects) == folded(*saved)
    assert methods(calls, *objects) == methods(*saved) != []
    total = sum(int(line.rsplit(" ", 1)[1]) for line in folded(calls, *objects))
    assert total == sum(entry["gas"] for entry in entries(calls))


def test_coverage_merges_with_sway_tests(calls, sway, tmp_path):
    def runs(*inputs):
        files = cover(tmp_path, *inputs, cwd=sway / "vault")[1]
        return collections.Counter(files["vault/src/main.sw"]["functions"])

    assert runs(calls, ".") == runs(calls) + runs(".")
    assert runs(calls)["set_frozen"] == 0 < runs(".")["set_frozen"]


def test_a_program_that_never_ran_is_not_covered(calls, sway, tmp_path):
    files = cover(tmp_path, calls, cwd=sway)[1]
    assert any(files["vault/src/main.sw"]["lines"].values())
    assert set(files["gate/src/main.sw"]["lines"].values()) == {0}


def test_it_is_private_and_holds_each_code_once(tmp_path, objects):
    path = tmp_path / "many.rec"
    path.write_text("an older edition")
    path.chmod(0o644)
    record(path, scene("calls"), scene("late"), scene("rust calls"), umask=0)
    assert outline(path) == OUTLINES["calls"] + OUTLINES["late"] + OUTLINES["rust calls"]
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert path.read_bytes().count((RECORDED / "vault/debug/program.bin").read_bytes()) == 1


def test_what_a_kill_leaves_is_readable(calls, tmp_path, objects):
    whole, cut, counts = calls.read_bytes(), tmp_path / "cut.rec", []
    for size in sorted(random.Random(1).sample(range(len(whole) - 30_000, len(whole)), 8)):
        cut.write_bytes(whole[:size])
        assert "has no end" in fueldbg("replay", cut, "--list").stderr
        counts.append(len(entries(cut)))
        last = fueldbg("replay", cut, "--tx", counts[-1], "--calls", *objects).stdout
        assert "receipts match" in last
    assert counts == sorted(counts) and counts[0] < counts[-1]


def test_damage_is_an_error_and_no_crash(calls, tmp_path):
    whole, damaged, choose = calls.read_bytes(), tmp_path / "damaged.rec", random.Random(2)
    errors = 0
    for _ in range(12):
        content = bytearray(whole)
        for at in choose.sample(range(20, len(whole)), 40):
            content[at] = choose.randrange(256)
        damaged.write_bytes(content)
        for command in (["replay", damaged, "--tx", 12, "--calls"], ["profile", damaged]):
            done = fueldbg(*command, status=None)
            assert done.returncode in (0, 1), done.stderr
            errors += "fueldbg: " in done.stderr
    assert errors


def test_a_later_version_is_refused(calls):
    calls.write_bytes(calls.read_bytes().replace(b"-recording 1\n", b"-recording 2\n", 1))
    assert "takes a newer fueldbg" in fueldbg("replay", calls, status=1).stderr


def test_the_first_version_still_opens(objects):
    """The file is kept as it was written, whatever later releases write."""
    path = RECORDED.parents[1] / "tests/e2e/version-1.recording"
    assert outline(path) == OUTLINES["late"]
    out = fueldbg("replay", path, "--tx", 3, "--json", "--calls", *objects).stdout
    summary, run = map(json.loads, out.splitlines())
    assert summary["difference"] is None and "available: 295" in run["failure"]["reason"]
