"""How long Chromium takes to open a large page, up to its first frame.

BENCH_RECORDING and BENCH_RECORDING_IN name a real suite, as for bench_recording.py.
"""

import os
import statistics
import tempfile
import time

from bench_recording import recorded_suite, repeated
from browser import start_chromium
from harness import fueldbg
from measure import WORK, Row, generated_object

AFTER_A_FRAME = "requestAnimationFrame(() => setTimeout(() => arguments[0](performance.now())))"


def seconds_to_open(browser, path):
    times = []
    for _ in range(5):
        browser.get("about:blank")
        browser.get(path.as_uri())
        times.append(browser.execute_async_script(AFTER_A_FRAME) / 1000)
    return statistics.median(times)


def measure():
    source, objects = recorded_suite()
    suite, calls = repeated(source, 1000)
    jobs = [
        ("profile", "100 kB", [generated_object("usual")]),
        *(
            (name, f"{calls:,} calls", [suite, *objects])
            for name in ("profile", "coverage", "replay")
        ),
    ]
    page, folder = WORK / "page.html", os.environ.get("BENCH_RECORDING_IN", WORK)
    with tempfile.TemporaryDirectory() as profile, start_chromium(profile) as browser:
        for command, size, inputs in jobs:
            start = time.perf_counter()
            fueldbg(command, *inputs, "--html", page, cwd=folder, timeout=None)
            yield Row(f"{command} --html", size, time.perf_counter() - start)
            yield Row("opening that page", size, seconds_to_open(browser, page), target="1 s")
