"""The editor's requests, beside forc-debug's adapter, and the daemon under load."""

import contextlib
import json
import os
import random
import selectors
import statistics
import tempfile
import time
from pathlib import Path

from dap_client import Editor, framed
from harness import FUELDBG, run
from measure import SEED, SIZES, Row, example_package, generated_package, need
from processes import running_daemon

OURS = [FUELDBG, "dap"]
PROGRAMS = 100
LAUNCHES = int(os.environ.get("BENCH_LAUNCHES", "10000"))


def timed(action, *arguments, **options):
    start = time.perf_counter()
    action(*arguments, **options)
    return time.perf_counter() - start


@contextlib.contextmanager
def stopped(command, path, line):
    """An editor at that line of the file's first test, and how long that took from the start."""
    start = time.perf_counter()
    editor = Editor(command, checked=False)
    with editor.process:
        try:
            editor.run_to(path, path, line)
            yield editor, time.perf_counter() - start
            editor.send("disconnect")
            editor.process.wait()
        finally:
            editor.process.kill()


def step_to_line_42(editor):
    while [frame["line"] for frame in editor.frames()[:1]] != [42]:
        assert editor.move("next"), "the test ended first"


def launch_and_step(command, main):
    with stopped(command, main, 41) as (editor, launch):
        return launch, timed(step_to_line_42, editor)


def against_forc_debug(main, label):
    peer = [need("forc-debug"), "--serve"]
    assert "fueldbg" not in run(peer[0], "--version").stdout, "our forc-debug hides the original"
    rounds = [launch_and_step(OURS, main) + launch_and_step(peer, main) for _ in range(8)]
    launch, step, their_launch, their_step = map(statistics.median, zip(*rounds[1:], strict=True))
    yield Row(
        f"launch to first stop{label}", "orders", launch, "s", "forc-debug", their_launch, "10x"
    )
    yield Row(f"line 41 to line 42{label}", "orders", step, "s", "forc-debug", their_step, "100x")


def requests(size):
    main = generated_package(size) / "src/main.sw"
    line = main.read_text().splitlines().index("    let result = main();") + 1
    launches = []
    for _ in range(6):
        with stopped(OURS, main, line) as (_, seconds):
            launches.append(seconds)
    yield Row("launch to first stop", size, statistics.median(launches[1:]))

    with stopped(OURS, main, line) as (editor, _):
        editor.move("stepIn")
        here = editor.frames()[0]["instructionPointerReference"]
        source = {"path": str(main)}
        jobs = {
            "next": lambda: editor.move("next"),
            "stackTrace": editor.frames,
            "scopes and variables": lambda: editor.children(editor.scopes()["Locals"]),
            "evaluate": lambda: editor.request("evaluate", expression="acc + 1", context="hover"),
            "stepBack": lambda: editor.move("stepBack"),
            "setBreakpoints": lambda: (
                editor.set_breakpoints(main),
                editor.set_breakpoints(main, line),
            ),
            "breakpointLocations": lambda: editor.request(
                "breakpointLocations", source=source, line=line
            ),
            "completions": lambda: editor.request("completions", text="a", column=2),
            "completions of a location": lambda: editor.request(
                "completions", text="break f11", column=10
            ),
            "loadedSources": lambda: editor.request("loadedSources"),
            "disassemble 200": lambda: editor.request(
                "disassemble", memoryReference=here, instructionCount=200
            ),
        }
        rounds = [[timed(job) for job in jobs.values()] for _ in range(21)]
        for name, times in zip(jobs, zip(*rounds, strict=True), strict=True):
            yield Row(name, size, statistics.median(times))

        def many_breakpoints():
            editor.set_breakpoints(main.with_name("part0.sw"), *range(1, 201))
            editor.set_breakpoints(main.with_name("part0.sw"))
            # The agent hears of them only when the program moves.
            editor.move("next", granularity="instruction")

        median = statistics.median(timed(many_breakpoints) for _ in range(7))
        yield Row("200 breakpoints, set and removed", size, median)


def step_latencies(editors, pause, seconds=5):
    """Each editor steps on and back in turn, resting `pause` seconds on average in between."""
    steps = [
        framed(json.dumps({"seq": 1, "type": "request", "command": command}).encode())
        for command in ("next", "stepBack")
    ]
    chance = random.Random(SEED)
    waiting = selectors.DefaultSelector()
    for editor in editors:
        waiting.register(editor.process.stdout, selectors.EVENT_READ, editor)
    end = time.perf_counter() + seconds
    due = {editor: end - seconds + chance.uniform(0, 2 * pause) for editor in editors}
    turns, sent, latencies = dict.fromkeys(editors, 0), {}, []
    while due or sent:
        now = time.perf_counter()
        for editor in [it for it, moment in due.items() if moment <= now]:
            del due[editor]
            sent[editor] = time.perf_counter()
            editor.write(steps[turns[editor] % 2])
            turns[editor] += 1
        for key, _ in waiting.select(min(due.values(), default=now + 1) - now):
            news = os.read(key.fd, 1 << 16)
            assert news and b'"success":false' not in news, news
            if b'"stopped"' in news:
                now = time.perf_counter()
                latencies.append(now - sent.pop(key.data))
                if now < end or turns[key.data] % 2:
                    due[key.data] = now + chance.uniform(0, 2 * pause)
    return latencies


def resident_megabytes(process):
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def many_at_once(daemon, main):
    with contextlib.ExitStack() as stack:
        editors = [stack.enter_context(stopped(OURS, main, 41))[0] for _ in range(PROGRAMS)]
        for pace, pause in (("10 steps a second each", 0.1), ("all stepping with no rest", 0)):
            slowest = statistics.quantiles(step_latencies(editors, pause), n=100)[-1]
            label = f"{PROGRAMS} programs, {pace}"
            yield Row("99th percentile of a step", label, slowest, target="under 20 ms")
        yield Row("the daemon's memory", f"{PROGRAMS} programs", resident_megabytes(daemon), "MB")


def many_in_a_row(daemon, main):
    for count in range(1, LAUNCHES + 1):
        with stopped(OURS, main, 41) as (editor, _):
            editor.children(editor.scopes()["Locals"])
        if count in (LAUNCHES // 100, LAUNCHES // 10, LAUNCHES):
            memory = resident_megabytes(daemon)
            yield Row(
                "the daemon's memory", f"after {count:,} launches", memory, "MB", target="flat"
            )


def measure():
    need("forc")
    main = example_package("orders") / "src/main.sw"
    with tempfile.TemporaryDirectory() as runtime:
        # A daemon of the user's own must not take part.
        os.environ["XDG_RUNTIME_DIR"] = runtime
        yield from against_forc_debug(main, "")
        for size in SIZES:
            yield from requests(size)
        with running_daemon() as daemon:
            yield from against_forc_debug(main, ", with the daemon")
            yield from many_at_once(daemon, main)
        with running_daemon() as daemon:
            yield from many_in_a_row(daemon, main)
        del os.environ["XDG_RUNTIME_DIR"]
