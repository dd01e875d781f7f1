"""Where steps and breakpoints stop: long statements, arms with no code, and skipped code."""

import re

import pytest
from bygone import PROFILES, bygone, line_of
from dap_client import Editor
from debugger import debugging, lines

LONG = [line_of("let first = blend("), line_of("let second = blend("), line_of("    first,") - 1]


@PROFILES
def test_a_call_of_several_lines_stops_on_its_first(recorded, profile):
    with bygone(recorded, profile) as debugger:
        assert f"main.sw:{LONG[0]} " in debugger("break long_calls")
        motions = ["continue", "next", "next", "reverse-next", "until"]
        assert [lines(debugger(motion)) for motion in motions] == [
            [LONG[i]] for i in (0, 1, 2, 1, 2)
        ]
        assert debugger.stack()[0] == f"long_calls main.sw:{LONG[2]}"


@PROFILES
def test_a_breakpoint_stops_on_the_line_that_it_was_set_on(recorded, profile):
    wanted = [LONG[0], line_of("twice(first),"), LONG[2], line_of("let spot = Spot")]
    with bygone(recorded, profile) as debugger:
        assert not any("moved" in debugger(f"break {line}") for line in wanted)
        assert [lines(debugger("continue")) for _ in wanted] == [[line] for line in wanted]


@PROFILES
def test_an_arm_stops_only_when_it_is_taken(recorded, profile):
    arms = {"Light::Red =>": "light", "Light::Amber(seconds) =>": "light", "Green =>": "light"}
    arms |= dict.fromkeys(["2 => 5", "3 => keep", "4 | 5 =>", "_ => 21"], "axles")
    with bygone(recorded, profile) as debugger:
        for arm, subject in arms.items():
            debugger(f'logpoint {line_of(arm)}, "{arm} {{{subject}}};"')
        assert re.findall(r"^(.* =>.*);$", debugger("continue"), re.M) == [
            *["Green => Light::Green", "Light::Amber(seconds) => Light::Amber(3)"],
            *["Light::Red => Light::Red", "_ => 21 7", "_ => 21 6", "4 | 5 => 5", "4 | 5 => 4"],
            *["3 => keep 3", "2 => 5 2"],
        ]


def test_such_an_arm_counts_its_hits_and_takes_a_condition(recorded):
    with bygone(recorded, "debug") as debugger:
        debugger(f"break {line_of('4 | 5 =>')}", "ignore 1 1", "continue")
        assert debugger.value("axles") == "4"
        debugger("condition 1 axles > 4", "reverse-continue")
        assert debugger.value("axles") == "5"


def functions_stepped(debugger, count, motion="step"):
    return [(debugger(motion), debugger.stack()[0].split()[0])[1] for _ in range(count)]


@PROFILES
@pytest.mark.parametrize(
    ("rules", "functions"),
    [
        ([], ["blend", "keep"]),
        # `twice` is inlined, and calls `keep` too.
        (["keep"], ["blend", "long_calls", "twice", "twice", "blend"]),
        (["function blend"], ["long_calls", "twice", "keep"]),
        (["twice", "blend"], ["long_calls", "long_calls", "main"]),
        (["tools.sw"], ["long_calls", "long_calls", "main", "history"]),
        (["-fi src/tools.sw", "delete 1"], ["blend", "keep"]),
    ],
)
def test_step_keeps_out_of_what_is_skipped(recorded, profile, rules, functions):
    with bygone(recorded, profile) as debugger:
        debugger("tbreak long_calls", "continue")
        for rule in rules:
            assert not re.search("error|note", debugger(f"skip {rule}"))
        assert functions_stepped(debugger, len(functions)) == functions


@PROFILES
def test_so_does_reverse_step(recorded, profile):
    with bygone(recorded, profile) as debugger:
        debugger(f"tbreak {LONG[2]}", "continue", "skip blend", "skip twice")
        assert [lines(debugger("reverse-step")) for _ in range(2)] == [[LONG[1]], [LONG[0]]]


def test_a_breakpoint_there_stops_and_steps_go_on_from_it(recorded):
    with bygone(recorded, "debug") as debugger:
        debugger("skip file tools.sw", "tbreak long_calls", "continue", "tbreak keep", "step")
        assert debugger.stack()[0].startswith("keep")
        assert functions_stepped(debugger, 2) == ["keep", "long_calls"]
        assert debugger("skip", "info skip") == "1: file tools.sw\n2: function long_calls\n"
        assert "there is no skip 7" in debugger("skip delete 7")
        assert "no debug object so far has" in debugger("skip nowhere")
        assert debugger("skip delete", "info skip") == "Nothing is skipped.\n"


def test_a_skipped_call_costs_the_same_however_much_it_runs(recorded):
    with bygone(recorded, "debug", rounds=300) as debugger:
        debugger(f"tbreak {line_of('let d = rounds')}", "continue", "skip rounds")
        trips = debugger.count("round trips")
        assert lines(debugger("step")) == [line_of("a + b + c + d")]
        assert debugger.count("round trips") < trips + 20


def test_a_contract_is_skipped_as_a_dependency(sway):
    with debugging("test", sway / "router", "--name", "transfers_between_accounts") as debugger:
        assert "the dependency vault" in debugger("skip vault")
        debugger("tbreak pay_out", "continue")
        assert functions_stepped(debugger, 3) == ["transfer", "pay_in", "transfer"]


def test_an_editor_skips_by_its_configuration_and_shows_first_lines(recorded):
    program = recorded("bygone", "debug")
    with Editor() as editor:
        main = program.parent / "bygone/src/main.sw"
        editor.run_to(program, main, LONG[0], args=[70, 3], skip=["blend"])
        editor.move("stepIn")
        assert editor.where() == ("long_calls", LONG[1])
        editor.type("skip twice")
        editor.move("stepIn")
        assert editor.where() == ("long_calls", LONG[2])


def test_the_users_constants_come_first(debug_object):
    with debugging("run", debug_object("orders")) as debugger:
        modules = re.findall(r"^(\w+)::", debugger("info constants"), re.M)
    is_own = [module in ("orders", "money", "pricing") for module in modules]
    assert is_own == sorted(is_own, reverse=True) and len(set(is_own)) == 2
