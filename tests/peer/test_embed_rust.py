"""The agent in the real fuel-vm (examples/embed-rust) shows what it shows in fuel-sim."""

import itertools
import os
import re
from pathlib import Path

import pytest
from harness import BUILD, RECORDED, ROOT, commands, fueldbg, run
from vm_cases import cases
from wire import listening, pb, trace

EXAMPLE = ROOT / "examples/embed-rust"
CHAIN = ("--chain", ROOT / "tests/vm/chain_config.json")
PROGRAMS = [name for name in cases("programs") if not name.startswith("crunch")]


@pytest.fixture(scope="module")
def real_vm():
    folder = Path(os.environ.get("CARGO_TARGET_DIR", BUILD / "cargo"))
    environment = os.environ | {"CARGO_TARGET_DIR": str(folder), "FUELDBG_BUILD": str(BUILD)}
    run("cargo", "build", "--locked", cwd=EXAMPLE, env=environment, timeout=None)
    return [folder / "debug/embed-rust"]


def session(case, **program):
    """Steps to the end, and goes back. Returns all that the host was told."""
    with listening(case, *([] if "chain" in case else CHAIN), **program) as target:
        host, first = target.attach()
        host.set_trap(1, pb.REVERT)
        host.set_trap(2, pb.PANIC)
        stops = trace(host, first)
        host.set_trap(3, pb.CALL)
        stops += [host.resume(pb.BACKWARD), host.resume(pb.BACKWARD)]
        assert target.outcome()["receipts"] == case["expect"]["receipts"]
    for stop in stops:
        if stop.reason == pb.ENDED:
            stop.registers = stop.mappings = None  # the two VMs tidy up differently
    return [*stops, *host.reports]


@pytest.mark.parametrize("name", PROGRAMS)
def test_each_stop_and_report_is_the_same(real_vm, name):
    case = cases("programs")[name]
    for real, ours in zip(session(case, program=real_vm), session(case), strict=True):
        assert real == ours


def test_calls_and_loaded_code_are_mapped_alike(real_vm):
    def mappings(told):
        stops = itertools.takewhile(lambda stop: stop.reason != pb.ENDED, told)
        listed = [[m for m in s.mappings if m.kind != pb.LOADED_MEMORY] for s in stops]
        # Sizes differ: the example counts the zeros that follow the code as part of it.
        places = [[(m.kind, m.id, m.address, m.offset) for m in ms] for ms in listed]
        return [change for change, _ in itertools.groupby(places)]

    chosen = [c for name, c in cases("vectors").items() if name.startswith(("call/", "code/ldc/"))]
    chosen = [case for case in chosen if not case["expect"]["predicates"]]
    assert len(chosen) > 50
    for case in chosen:
        assert mappings(session(case, program=real_vm)) == mappings(session(case)), case["name"]


def attach(case, objects, lines, status=0, **program):
    with listening(case, *CHAIN, **program) as target:
        options = [word for path in objects for word in ("-e", path)]
        done = fueldbg("attach", target.address, *options, *commands(*lines), status=status)
    return re.sub(r"127\.0\.0\.1:\d+", "", done.stdout + done.stderr)


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("orders/debug/prices_the_sample_order", "money.sw:13"),
        ("orders/debug/overflows_in_inlined_code", "cost_of"),
        ("vault/debug/deposits_then_withdraws", "deposit"),
        ("vault/debug/fails_withdrawing_everything", "withdraw"),
    ],
)
def test_fueldbg_prints_the_same(real_vm, debug_object, name, place):
    package = name.split("/")[0]
    objects = [debug_object(package, "tests"), debug_object(package, "debug")]
    lines = [f"break {place}", "continue", "backtrace", "next", "next", "step", "info locals"]
    lines += ["reverse-next", "finish", "backtrace", "delete"]
    case = cases("programs")[name]
    printed = attach(case, objects, lines, status=None, program=real_vm)
    assert "#1 " in printed
    assert printed == attach(case, objects, lines, status=None)


def test_the_host_says_what_this_interpreter_lacks(real_vm, debug_object):
    script = ("--script", RECORDED / "orders/debug/program.bin")
    with listening(None, *script, program=real_vm) as target:
        lines = commands("break money.sw:13", "continue", "watch amount", "continue")
        done = fueldbg("attach", target.address, "-e", debug_object("orders"), *lines, status=1)
        assert target.outcome()["receipts"][-1]["ScriptResult"]["result"] == "Success"
    assert re.search("cannot watch|does not (offer|support)", done.stderr)
