"""Moving by statement, forwards and backwards."""

import re

import pytest
from debugger import debugging, frames, lines


@pytest.fixture
def router(sway):
    with debugging("test", sway / "router", "--name", "transfers_between_accounts") as debugger:
        yield debugger


def walk(debugger, command):
    """The stack at each stop of a command that is repeated to either end of the program."""
    stacks = []
    while lines(debugger(command)):
        stacks.append(debugger.stack())
    return stacks


def returned(debugger, count):
    """What each of that many `finish` commands gives as the value, or None."""
    values = [re.search(r"^Value returned = (.*)", debugger("finish"), re.M) for _ in range(count)]
    return [value and value[1] for value in values]


def test_finish_gives_the_value_of_real_and_inlined_calls(orders):
    orders("tbreak scale", "continue")
    invoice = "Invoice { goods: 15895, tax: 1145, shipping: 705 }"
    assert returned(orders, 5) == ["500", "500", "500", "4500", invoice]


def test_finish_gives_the_value_of_a_contract_call_and_none_for_unit(sway):
    with debugging("test", sway / "vault", "--name", "fails_withdrawing_everything") as debugger:
        debugger("tbreak check_limit", "continue")
        assert returned(debugger, 3) == [None, "1000", "1000"]
        assert debugger.stack() == ["fails_withdrawing_everything main.sw:177"]
        assert "FAILED_REQUIRE_SIGNAL" in debugger("continue")


def test_next_goes_through_main_line_by_line(orders):
    assert lines(orders("next 20")) == [30, 31, 32, 33, 34, 35, 36]


def test_next_goes_round_a_loop_and_until_leaves_it(orders):
    orders("tbreak pricing.sw:89", "continue")
    assert lines(orders("next 7")) == [90, 91, 92, 90, 91, 92, 90]
    assert lines(orders("next 2", "until")) == [94]


def test_next_passes_a_loop_on_one_line(debug_object):
    with debugging("run", debug_object("awkward")) as debugger:
        assert lines(debugger("next 9")) == list(range(52, 61))
        assert lines(debugger("reverse-next 2")) == [59, 58]


def test_until_a_location_ends_with_its_frame(orders):
    orders("tbreak price_order", "continue")
    assert lines(orders("until 95")) == [95]
    orders("advance 88")
    assert orders.stack() == ["main main.sw:31"]
    assert orders("info breakpoints") == "No breakpoints or watchpoints.\n"


def test_step_enters_inlined_calls_one_at_a_time(orders):
    orders("tbreak pricing.sw:47", "continue")
    tops = [orders("step") and orders.stack()[0] for _ in range(4)]
    assert tops == [
        "share money.sw:19",
        "scale money.sw:13",
        "scale money.sw:14",
        "net_price pricing.sw:58",
    ]


def test_finish_leaves_one_frame_at_a_time(orders):
    orders("tbreak scale", "continue")
    stack = orders.stack()
    for depth in range(1, len(stack)):
        orders("finish")
        assert orders.stack() == stack[depth:]
    assert lines(orders("next")) == [32]


def test_finish_starts_from_the_selected_frame(orders):
    orders("tbreak scale", "continue", "up 3", "finish")
    assert orders.stack()[0] == "price_order pricing.sw:91"


def test_next_out_of_a_function_is_not_caught_by_its_second_call(orders):
    orders("tbreak main.sw:34", "continue", "step")
    assert orders.stack() == ["share money.sw:19", "main main.sw:34"]
    orders("next")
    assert orders.stack() == ["main main.sw:35"]


def test_library_frames_are_shown_on_request(orders):
    orders("tbreak main.sw:21", "continue", "set library on", "step")
    assert orders.stack()[0].startswith("Vec<T>::new vec.sw")
    assert orders.stack()[-1].startswith("__entry")
    orders("set library off")
    assert orders.stack() == ["sample_order main.sw:21", "main main.sw:30"]
    assert "   in Vec<T>::new" in orders("backtrace all")


def test_a_breakpoint_in_the_library_can_be_stepped_from(orders):
    orders("tbreak Vec::push", "continue", "next")
    assert orders.stack()[0].startswith("Vec<T>::push")
    orders("finish")
    assert orders.stack()[0] == "sample_order main.sw:22"


def test_steps_cross_contracts(router):
    router("tbreak pay_out", "continue", "step")
    callers = ["pay_out main.sw:45", "transfer main.sw:65", "transfers_between_accounts main.sw:98"]
    assert router.stack() == ["withdraw main.sw:123", *callers]
    assert "at vault/src/main.sw:123" in router("frame")
    router("finish")
    assert router.stack() == callers
    assert lines(router("next")) == [66]
    router("reverse-step")
    assert router.stack()[0] == "withdraw main.sw:135"


def test_next_passes_over_a_contract_that_enters_itself(sway):
    with debugging("test", sway / "mishaps", "--name", "counts_down") as debugger:
        debugger("tbreak main.sw:18", "continue", "next")
        assert debugger.stack() == ["count main.sw:19", "counts_down main.sw:35"]
        debugger("reverse-next")
        assert debugger.stack() == ["count main.sw:18", "counts_down main.sw:35"]
        debugger("tbreak main.sw:19", "continue")
        assert [frame.split()[0] for frame in debugger.stack()] == ["count"] * 3 + ["counts_down"]


@pytest.mark.parametrize(
    "build", ["orders debug", "orders release", "awkward debug", "awkward release"]
)
def test_reverse_step_retraces_every_step(debug_object, build):
    with debugging("run", debug_object(*build.split())) as debugger:
        forwards = walk(debugger, "step")
        backwards = walk(debugger, "reverse-step")
    assert len(forwards) > 40 and backwards == forwards[::-1]
    files = {stack[0].split()[1].split(":")[0] for stack in forwards}
    assert not files & {"ops.sw", "vec.sw", "codec.sw", "0.sw"}


def test_reverse_next_retraces_main_from_the_end(orders):
    orders("continue")
    output = orders("reverse-next 20")
    assert lines(output) == [36, 35, 34, 33, 32, 31, 30]
    assert "No earlier history" in output


def test_reverse_next_from_the_end_stays_in_the_test(router):
    router("continue", "reverse-next")
    assert router.stack() == ["transfers_between_accounts main.sw:101"]


def test_reverse_finish_goes_to_the_calling_statement(orders):
    orders("tbreak money.sw:14", "continue")
    stack = orders.stack()
    for depth in range(1, len(stack)):
        orders("reverse-finish")
        assert orders.stack() == stack[depth:]


def test_reverse_continue_meets_each_hit_again(orders):
    orders("break pricing.sw:92")
    hits = [orders("continue") and orders.count("instructions run") for _ in range(4)]
    orders("continue")
    assert [orders("rc") and orders.count("instructions run") for _ in range(4)] == hits[::-1]
    assert "No earlier history" in orders("reverse-continue")


def test_instruction_steps(orders):
    orders("tbreak main.sw:31", "continue")
    start = orders.count("instructions run")
    orders("stepi 5", "reverse-stepi 2")
    assert orders.count("instructions run") == start + 3
    orders("tbreak pricing.sw:95", "continue")
    while "jal" not in orders("stepi"):
        assert orders.count("instructions run") < 10_000
    at_call = orders.count("instructions run")
    orders("nexti")
    assert orders.count("instructions run") > at_call + 10
    orders("reverse-nexti")
    assert orders.count("instructions run") == at_call


def test_run_and_start_begin_again(orders):
    assert "returned 17366" in orders("run")
    assert "has ended" in orders("next")
    assert lines(orders("start")) == [30]
    assert frames(orders("break scale", "run", "backtrace 1")) == ["scale money.sw:13"]


def test_a_step_costs_few_round_trips_however_far_it_goes(debug_object):
    with debugging("run", debug_object("crunch")) as debugger:
        debugger("next")
        for command in ["next"] * 4 + ["reverse-next"] * 4:
            before = debugger.count("round trips"), debugger.count("instructions run")
            debugger(command)
            assert debugger.count("round trips") - before[0] <= 4
            assert abs(debugger.count("instructions run") - before[1]) > 50_000


@pytest.mark.parametrize("profile", [[], ["--release"]])
@pytest.mark.parametrize(
    "program",
    [["run", "orders"], ["test", "router", "--name", "transfers_between_accounts"]],
)
def test_steps_from_function_to_function_miss_no_statement(sway, program, profile):
    def moments(*before):
        with debugging(program[0], sway / program[1], *program[2:], *profile) as debugger:
            debugger("echo", *before)
            seen = []
            for motion in ["step"] * 70 + ["reverse-step"] * 70:
                debugger(motion)
                seen.append(debugger.count("instructions run"))
            return seen

    # Once $pc has been set, a step traps every statement of the program.
    expected = moments("set $pc = $pc")
    assert len(set(expected)) > 20
    assert moments() == expected
