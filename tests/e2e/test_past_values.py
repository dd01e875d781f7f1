"""A variable that has no place now shows the value that it had when it last had one."""

import re

from bygone import PROFILES, bygone, line_of
from dap_client import Editor

SETTLED = {"owed": 70, "paid": 4, "rate": 5, "due": 350, "spot": "Spot { x: 351, y: 6 }"}
SETTLED = {name: str(value) for name, value in (SETTLED | {"left": 357, "rounded": 1078}).items()}


def listed(text):
    return dict(re.findall(r"^ *(\w+) = (.*)", text, re.M))


@PROFILES
def test_a_failure_shows_all_of_its_frame(recorded, profile):
    with bygone(recorded, profile) as debugger:
        assert listed(debugger("continue")) == SETTLED
        assert "failed: assert failed: rounded < 1_000" in debugger("continue")


def test_looking_moves_nothing_and_counts_no_hit(recorded):
    with bygone(recorded, "release") as debugger:
        debugger('logpoint keep, "{n}"', f"break {line_of('assert(rounded')}", "continue")
        before = [debugger("info registers"), debugger("info breakpoints")]
        trips = debugger.count("round trips")
        assert listed(debugger("info locals")).items() <= SETTLED.items()
        assert debugger.count("round trips") > trips + 3
        assert [debugger("info registers"), debugger("info breakpoints")] == before


@PROFILES
def test_a_callers_frame_has_its_values_too(recorded, profile):
    with bygone(recorded, profile) as debugger:
        debugger(f"tbreak {line_of('let rounded')}", "continue", "tbreak keep", "continue", "up")
        shown = listed(debugger("info args")) | listed(debugger("info locals"))
        assert shown == {name: SETTLED[name] for name in list(SETTLED)[:-1]}


@PROFILES
def test_each_round_of_a_loop_has_its_own_value_in_either_direction(recorded, profile):
    with bygone(recorded, profile, rounds=4) as debugger:
        debugger(f"break {line_of('i += 1')}")
        seen = []
        for motion in ["continue"] * 4 + ["reverse-continue"] * 3 + ["continue 2"]:
            debugger(motion)
            seen.append(tuple(int(debugger.value(name)) for name in ("i", "square", "seed")))
        assert seen == [(i, i * i, 44) for i in (0, 1, 2, 3, 2, 1, 0, 2)]


def test_a_condition_and_a_log_point_take_such_values(recorded):
    with bygone(recorded, "release", rounds=5) as debugger:
        line = line_of("i += 1")
        debugger(f'logpoint {line} if square > 4 && seed == 55, "square {{square}}"')
        assert re.findall(r"^square (\d+)", debugger("continue"), re.M) == ["9", "16"]


def test_a_step_goes_back_no_further_than_the_last_stop(recorded):
    with bygone(recorded, "release", rounds=50) as debugger:
        debugger(f"break {line_of('let square')}", "continue", "info locals", "continue 40")
        trips = debugger.count("round trips")
        assert debugger.value("seed") == "550"
        first = debugger.count("round trips") - trips
        assert debugger.value("seed") == "550"
        assert debugger.count("round trips") == trips + first


def test_what_the_user_has_set_is_never_shown_with_its_old_value(recorded):
    with bygone(recorded, "release") as debugger:
        debugger("break settle", "continue", "set paid = 9")
        shown = listed(debugger("continue"))
        assert shown["spot"] == "Spot { x: 351, y: 11 }" and shown["rate"] == "5"
        assert shown["paid"] in ("9", "<optimized out>")


def test_such_a_value_cannot_be_set(recorded):
    with bygone(recorded, "release") as debugger:
        assert "no longer keeps it" in debugger("continue", "set due = 1")
        assert debugger.value("due") == "350"


def test_an_editor_shows_them(recorded):
    program = recorded("bygone", "release")
    with Editor() as editor:
        main = program.parent / "bygone/src/main.sw"
        editor.run_to(program, main, line_of("assert(rounded"), args=[70, 3])
        locals_ = editor.scopes()["Locals"]
        assert editor.values(locals_) == SETTLED
        assert editor.values(editor.children(locals_)["spot"]) == {"x": "351", "y": "6"}
