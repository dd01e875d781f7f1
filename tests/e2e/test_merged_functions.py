"""Functions that a release build merges keep their own names, lines and variables.

The debug build of `lookalikes` merges nothing, so it says what is right.
"""

import json
import re

import pytest
from dap_client import Editor
from debugger import batch, debugging, frames
from harness import SWAY, fueldbg
from packed import PACKAGES
from projects import package_of_release

ARGUMENTS = (100, 4)
TWINS = {
    "check_cap": "check_ceiling",
    "book_deposit": "book_loan",
    "per_head": "per_day",
    "Weight::scaled": "Price::scaled",
    "earlier": "lower",
    "sum_to": "handshakes",
    "area": "cost",
    "gross": "with_tip",
}
NAMES = [*TWINS, *TWINS.values(), "share"]


@pytest.fixture
def release(debug_object):
    return debug_object("lookalikes", "release")


def in_both_builds(debug_object, *commands, arguments=ARGUMENTS, status=0):
    objects = (debug_object("lookalikes", profile) for profile in ("debug", "release"))
    return [batch("run", path, *arguments, run=commands, status=status) for path in objects]


def stacks_at_stops(path, *breakpoints, motion="continue"):
    with debugging("run", path, *ARGUMENTS) as debugger:
        debugger(*(f"break {place}" for place in breakpoints), "echo")
        stacks = []
        while "returned" not in debugger(motion):
            stacks.append(debugger.stack())
        return stacks


def test_the_example_has_merged_functions(release):
    heads = re.findall(
        r"^Inlines into (\S+) (.*)", fueldbg("dump", "inlines", release).stdout, re.M
    )
    ranges = dict(heads)
    compiled = [name for name in TWINS if name in ranges]
    assert len(compiled) == 6
    assert all(ranges[name] == ranges[TWINS[name]] for name in compiled)


def test_a_failure_names_the_function_that_was_called(debug_object):
    debug, release = in_both_builds(debug_object, arguments=(701, 4), status=1)
    assert frames(release) == frames(debug) == ["check_ceiling loans.sw:5", "main main.sw:152"]
    assert "check_ceiling (debt=701, ceiling=700)" in release
    assert "it compared 701 with 700" in release


def test_so_does_one_in_a_function_that_was_merged_and_then_inlined(debug_object):
    debug, release = in_both_builds(debug_object, arguments=(100, 0), status=1)
    assert frames(release) == frames(debug) == ["per_day main.sw:28", "main main.sw:154"]


def test_steps_go_through_the_lines_of_the_running_function(debug_object):
    debug, release = (
        stacks_at_stops(debug_object("lookalikes", profile), motion="step")
        for profile in ("debug", "release")
    )
    # A release build has no code for a few statements.
    remaining = iter(debug)
    assert all(stack in remaining for stack in release)
    assert len(release) >= len(debug) - 8
    assert {stack[0].split()[0] for stack in release} >= set(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_breakpoint_stops_only_for_its_own_function(debug_object, name):
    debug, release = (
        [[frame.split()[0], *callers] for frame, *callers in stacks_at_stops(path, name)]
        for path in (debug_object("lookalikes"), debug_object("lookalikes", "release"))
    )
    assert release == debug != []


def test_conditions_and_counts_are_of_the_function_meant(release):
    with debugging("run", release, *ARGUMENTS) as debugger:
        debugger("break loans.sw:6 if debt > 100", "ignore 1 1", "continue")
        assert debugger.stack() == [
            "check_ceiling loans.sw:6",
            "book_loan loans.sw:12",
            "main main.sw:151",
        ]
        assert "deposited" in debugger("print deposited")
        assert "= 101" not in debugger("print deposited")
        debugger("next")
        assert debugger.value("headroom") == "899"
        assert "Value returned = 385" in debugger("finish")
        debugger("reverse-continue", "reverse-continue")
        assert debugger.stack()[1:] == ["book_loan loans.sw:13", "main main.sw:149"]


def test_an_editor_stops_in_the_file_of_the_twin(release):
    with Editor() as editor:
        loans = SWAY / "lookalikes/src/loans.sw"
        editor.run_to(release, loans, {"line": 7}, args=[str(word) for word in ARGUMENTS])
        assert [(frame["name"], frame["line"]) for frame in editor.frames()[:2]] == [
            ("check_ceiling", 7),
            ("book_loan", 12),
        ]
        assert editor.evaluate("headroom") == "900"


def test_the_calls_of_a_twin_cost_a_breakpoint_no_stops(release):
    def round_trips(rounds):
        with debugging("run", release, 100, rounds) as debugger:
            debugger("break main.sw:104", "continue")
            assert debugger.stack()[0] == "handshakes main.sw:104"
            return debugger.count("round trips")

    assert round_trips(500) == round_trips(5)


def test_a_breakpoint_at_an_address_stops_for_every_function_there(release):
    start = fueldbg("addr2line", "-e", release, "-a", "lower").stdout.split()[0]
    stops = stacks_at_stops(release, f"*{int(start, 16):#x}")
    assert [stack[0].split()[0] for stack in stops] == ["earlier", "lower", "earlier"]


def test_with_no_known_caller_a_frame_has_all_the_names_and_no_line(release):
    start = int(fueldbg("addr2line", "-e", release, "-a", "lower").stdout.split()[0], 16)
    with debugging("run", release, *ARGUMENTS) as debugger:
        stack = debugger(f"break *{start:#x}", "continue", "set $r62 = 0", "backtrace")
        assert stack.startswith(f"#0 earlier or lower () at lookalikes+{start:#x}\n")


def test_logs_have_their_own_lines(debug_object):
    debug, release = (
        re.findall(r"^log.*", text, re.M) for text in in_both_builds(debug_object, "continue")
    )
    assert release == debug
    assert "log at src/loans.sw:7: 900" in release


def test_a_profile_has_the_stacks_of_the_debug_build(debug_object, tmp_path):
    stacks = []
    for profile in ("debug", "release"):
        folded = tmp_path / profile
        fueldbg("profile", debug_object("lookalikes", profile), *ARGUMENTS, "--folded", folded)
        stacks.append({line.rsplit(" ", 1)[0] for line in folded.read_text().splitlines()})
    assert stacks[1] == stacks[0]
    assert "main;squared;Price::scaled" in stacks[1]


def test_coverage_counts_each_function_on_its_own(debug_object, tmp_path):
    lcov = tmp_path / "lcov"
    fueldbg("coverage", debug_object("lookalikes", "release-tests"), "--lcov", lcov)
    found = re.findall(r"^FNDA:(\d+),(.*)", lcov.read_text(), re.M)
    counts = {name: int(count) for count, name in found}
    expected = {"check_cap": 4, "check_ceiling": 5, "book_deposit": 2, "book_loan": 2, "per_day": 1}
    assert {name: counts[name] for name in expected} == expected
    assert counts["lower"] == counts["earlier"] == 0


def test_addr2line_says_that_there_are_several(release):
    def ask(*options):
        return fueldbg("addr2line", "-e", release, "-s", *options, "check_ceiling+0").stdout

    assert ask("-f") == "check_cap or check_ceiling\nmain.sw:8 (or loans.sw:4)\n"
    assert ask() == "main.sw:8 (or loans.sw:4)\n"
    (answer,) = json.loads(ask("--output-style=JSON"))
    assert answer["Symbol"][0]["FunctionName"] == "check_cap or check_ceiling"
    assert [
        (frame["FunctionName"], frame["FileName"], frame["Line"])
        for candidate in answer["Candidates"]
        for frame in candidate["Symbol"]
    ] == [("check_cap", "main.sw", 8), ("check_ceiling", "loans.sw", 4)]


@pytest.mark.parametrize("profile", ["debug", "release"])
def test_addr2line_gives_no_name_of_the_compilers(debug_object, profile):
    addresses = "".join(f"{address:#x}\n" for address in range(0, 0x1000, 4))
    path = debug_object("router", profile)
    names = fueldbg("addr2line", "-e", path, "-fi", input=addresses).stdout.splitlines()[::2]
    assert "spread" in names
    assert not [name for name in names if re.search(r"_\d+\b", name)]


def test_show_lists_a_twin_under_its_own_lines(release):
    text = fueldbg("show", release, "handshakes").stdout
    assert "This code runs for sum_to or handshakes." in text
    assert "shakes += seen;" in text
    assert "sum += next;" not in text
    assert re.search(
        r"main.sw +104 .* handshakes", fueldbg("dump", "lines", release, "handshakes").stdout
    )


@pytest.mark.parametrize("version", ["0.61.2", "0.66.4", "0.70.3"])
def test_methods_are_told_apart_with_no_text_of_the_entry_point(sway, monkeypatch, version):
    desk = package_of_release("desk", version, sway, monkeypatch)
    methods = ["bid", "ask", "split", "share"]
    with debugging("test", desk, "--release", "--name", "calls_each_once") as debugger:
        debugger(*(f"break {method}" for method in methods))
        for line, method in enumerate(methods, 36):
            debugger("continue")
            top, caller = debugger.stack()
            assert (top.split()[0], caller) == (method, f"calls_each_once main.sw:{line}")
        assert "Breakpoint" not in debugger("continue")


@pytest.mark.parametrize("file", ["gauge.sw", "main.sw"])
def test_types_tell_functions_of_one_name_apart(recorded, tmp_path, file):
    """Methods of `&T` and `&mut T`, of a struct and a tuple, and a method beside a function."""
    lcov = tmp_path / "lcov"
    fueldbg("coverage", recorded("namesakes", "release"), "--main", 4, "--lcov", lcov)
    own = lcov.read_text().split(f"namesakes/src/{file}\n")[1].split("end_of_record")[0]
    counts = dict(re.findall(r"^DA:(\d+),(\d+)", own, re.M))
    lines = (PACKAGES / "namesakes/src" / file).read_text().splitlines()
    expected = {
        str(number): line.split("// runs ")[1]
        for number, line in enumerate(lines, 1)
        if "// runs " in line
    }
    assert len(expected) == 5
    assert {number: counts.get(number) for number in expected} == expected


@pytest.mark.parametrize("profile", ["debug", "release"])
def test_functions_that_left_no_span_are_found_by_their_types(debug_object, profile):
    places = ["Gram::pair", "Cent::pair", "on_exit"]
    with debugging("run", debug_object("wrappers", profile), 5) as debugger:
        debugger(*(f"break {place}" for place in places), "echo")
        stacks = []
        while "returned" not in debugger("continue"):
            stacks.append(debugger.stack())
    via = "T::becomes convert.sw:16"
    assert stacks == [
        ["Gram::pair main.sw:28", "Pair::make main.sw:49", via, "main main.sw:94"],
        ["Cent::pair main.sw:39", "Pair::make main.sw:55", via, "main main.sw:95"],
        ["on_exit main.sw:73", "main main.sw:97"],
    ]
