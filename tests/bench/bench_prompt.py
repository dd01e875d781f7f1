"""Every command at the prompt: in programs of each size, and on that many entries and breakpoints.

A tour is a list of commands, and is made several times in one session. Each command has two
figures: its first time, which pays for whatever is read or indexed only once, and its median.
"""

import os
import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from unittest import mock

from bench_engine import seconds
from bench_growth import statements
from debugger import debugging
from harness import FUELDBG, ROOT, run
from measure import (
    SIZES,
    WORK,
    Row,
    example_package,
    generated_object,
    generated_package,
    need,
    run_once,
)
from processes import running_daemon, waiting_simulator

ROUNDS = 7
SAVED, MANY = WORK / "saved", WORK / "many"
MOTIONS = """next; step; next; reverse-next; reverse-step; step; stepi; nexti; reverse-stepi;
    reverse-nexti; until; finish; reverse-finish; step"""
LOOKS = """backtrace; backtrace full; up; down; info frame; info locals; info args; info storage;
    info configurables; info constants; info context; info calls; info receipts; info registers;
    info sources; info objects; info session; list; disassemble; x/8xg $sp - 64; help"""
IN_CODE = f"""break f0; run; delete; {LOOKS}; print (x ^ y) % 7 == 0; whatis x; ptype Pair;
    info functions; info functions f11; list f5; disassemble f5; display x; {MOTIONS}; undisplay;
    start; until f0; next; watch acc; continue; reverse-continue; delete; set acc = 7; origin acc;
    skip blend; step; skip delete; break part0.sw:9; tbreak f7 if x == 3; condition $bpnum y == 3;
    ignore $bpnum 2; logpoint f8, "{{x}}"; info breakpoints; save breakpoints {SAVED}; disable;
    enable; clear f7; delete; source {SAVED}; delete; catch log; catch log off; continue;
    reverse-next"""
ON_DATA = f"""tbreak main.sw:37; run; tbreak add_up; continue; {LOOKS}; print lots;
    print lots[1].price; print storage.lots; print storage.lots[1]; print storage.queue;
    origin storage.lots[1]; display storage.lots; next; undisplay; tbreak main.sw:37; continue;
    watch storage.queue; reverse-continue; delete; tbreak add_up; continue; watch lots; finish;
    delete; set storage.total = 1; continue"""
UNDER_BREAKPOINTS = f"""source {MANY}; info breakpoints; run; continue; next; step;
    reverse-continue; backtrace full; break main; delete $bpnum; disable; enable; delete"""


def tour(arguments, commands, clock=seconds, rounds=ROUNDS):
    """For each command, with the one before it if it comes twice: its first and median time."""
    commands = [command.strip() for command in commands.split(";")]
    times = defaultdict(list)
    with debugging(*arguments) as debugger:
        for _ in range(rounds):
            for before, command in zip(["", *commands], commands, strict=False):
                name = command.replace(f"{WORK}/", "")
                if commands.count(command) > 1:
                    name += f", after {before.split(' ')[0]}"
                times[name].append(clock(debugger, command))
    return {name: (each[0], statistics.median(each[1:])) for name, each in times.items()}


def tours():
    """Each kind at all sizes, by the name of its input."""
    hoard = example_package("hoard")
    shutil.copytree(ROOT / "tests/bench/hoard", hoard, dirs_exist_ok=True)
    program, places = generated_object("ten times"), statements("ten times")

    def on_data(count):
        call = ["call", "fill", count, "--path", hoard]
        return tour(call, ON_DATA) | tour(call, "call fill 1")

    def under_breakpoints(count):
        MANY.write_text("".join(f"break {place}\n" for place in places[:count]))
        return tour(["run", program], UNDER_BREAKPOINTS)

    yield {size: tour(["run", generated_object(size)], IN_CODE) for size in SIZES}
    yield {f"{count} entries": on_data(count) for count in SIZES.values()}
    yield {f"{count} breakpoints": under_breakpoints(count) for count in SIZES.values()}


def starts(size):
    """To the prompt, and the daemon's answer for an address."""
    program, bytecode = generated_object(size), WORK / "program.bin"
    run(need("llvm-objcopy"), "-O", "binary", program, bytecode)

    def to_prompt(*arguments):
        start = time.perf_counter()
        with debugging(*arguments):
            return time.perf_counter() - start

    def attach():
        with waiting_simulator("--script", bytecode) as (_, address):
            return to_prompt("attach", address)

    jobs = {
        "fueldbg run": lambda: to_prompt("run", program),
        "fueldbg attach": attach,
        "fueldbg daemon lookup": lambda: run_once([FUELDBG, "daemon", "lookup", bytecode, 0x100]),
    }
    # A daemon of the user's own must not take part.
    with (
        tempfile.TemporaryDirectory() as runtime,
        mock.patch.dict(os.environ, XDG_RUNTIME_DIR=runtime),
        running_daemon(generated_package(size)),
    ):
        for name, job in jobs.items():
            yield Row(f"`{name}`", size, statistics.median(job() for _ in range(ROUNDS)))


def measure():
    for by_input in tours():
        for command in next(iter(by_input.values())):
            for name, times in by_input.items():
                first, median = times[command]
                yield Row(f"`{command}`", name, median, peer="its first time", theirs=first)
    for size in SIZES:
        yield from starts(size)
