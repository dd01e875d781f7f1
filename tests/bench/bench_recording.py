"""Coverage of a recording, and opening one, at up to 100,000 calls.

BENCH_RECORDING names the recording of a real suite, and BENCH_RECORDING_IN its projects' folder.
Without them it is that of our own vault and router.
"""

import os
import struct
from pathlib import Path

from harness import FUELDBG, convert_arguments, fueldbg
from measure import WORK, Row, side_by_side
from sdk_traffic import entries, record, scene

CHANGES, RUN, END = 3, 4, 5
WORD = struct.Struct(">Q")
RUN_FIELDS_SIZE = 6 * 8 + 2 * 32


def frames_of(content):
    at = content.index(b"\n") + 1
    while at < len(content):
        kind, size = struct.unpack_from(">II", content, at)
        yield kind, content[at + 8 : at + 8 + size]
        at += 8 + size


def add_to_word(body, at, amount):
    WORD.pack_into(body, at, WORD.unpack_from(body, at)[0] + amount)


def job_offset(run):
    at = RUN_FIELDS_SIZE
    for _ in range(5):  # four texts and the receipts
        at += 8 + WORD.unpack_from(run, at)[0]
    return at + 8


def repeated(source, count):
    """The suite, run as often as makes about so many calls. Returns its path, and its calls."""
    content, calls = source.read_bytes(), len(entries(source))
    frames = [frame for frame in frames_of(content) if frame[0] != END]
    chains = 1 + max(WORD.unpack_from(body)[0] for kind, body in frames if kind == CHANGES)
    path, rounds = WORK / f"{count}.rec", max(1, round(count / calls))
    with path.open("wb") as out:
        out.write(content[: content.index(b"\n") + 1])
        for done in range(rounds):
            for kind, original in frames:
                body = bytearray(original)
                if kind == CHANGES:
                    add_to_word(body, 0, done * chains)
                elif kind == RUN:
                    add_to_word(body, 0, done * calls)
                    if job_offset(body) < len(body):
                        add_to_word(body, job_offset(body), done * chains)
                elif done:
                    continue
                out.write(struct.pack(">II", kind, len(body)) + body)
        out.write(struct.pack(">II", END, 0))
    return path, rounds * calls


def recorded_suite():
    """The path of the recording, and the options that give its sources."""
    WORK.mkdir(parents=True, exist_ok=True)
    source, objects = Path(os.environ.get("BENCH_RECORDING", WORK / "calls.rec")), []
    if "BENCH_RECORDING" not in os.environ:
        for package in ("vault", "router"):
            objects += ["-e", WORK / f"{package}.debug"]
            fueldbg("convert", *convert_arguments(package), "-o", objects[-1])
        record(source, scene("calls"), options=objects)
    return source, objects


def measure():
    source, objects = recorded_suite()
    for count in (10_000, 100_000):
        path, calls = repeated(source, count)
        covering, opening = side_by_side(
            [FUELDBG, "coverage", path, *objects],
            [FUELDBG, "replay", path, "--tx", calls, "--calls", *objects],
            runs=3,
            cwd=os.environ.get("BENCH_RECORDING_IN", WORK),
        )
        size = f"{calls:,} calls"
        yield Row("coverage", size, calls / covering.seconds, "calls/s", target="1,000 calls/s")
        yield Row("coverage, memory", size, covering.megabytes, "MB")
        yield Row("replay of the last", size, opening.seconds)
        yield Row("the file", size, path.stat().st_size / 2**20, "MB")
        path.unlink()
