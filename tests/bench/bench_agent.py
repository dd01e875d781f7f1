"""The agent's own costs on crunch, through TCP and the Python client."""

import collections
import io
import time

from measure import Row
from vm_cases import cases
from wire import client, const, listening, pb, register

NEVER = register(59) + bytes([pb.OP_LOAD, 8]) + const(0xDEAD) + bytes([pb.OP_EQ])
RUNS = 5


def executions(case):
    """How often each offset of the script runs."""
    with listening(case) as target:
        host, _ = target.attach()
        host.resume(profile=True)
        stream, counts = io.BytesIO(host.read(pb.PROFILE)), collections.Counter()
    while length := stream.read(1):
        sample = pb.ProfileRecord.FromString(stream.read(length[0])).sample
        counts[sample.offset] += sample.count
    return counts


def best(case, prepare, act):
    times = []
    for _ in range(RUNS):
        with listening(case) as target:
            host, _ = target.attach()
            prepare(host)
            start = time.perf_counter()
            act(host)
            times.append(time.perf_counter() - start)
    return min(times)


def set_breakpoint(host, number, offset, **fields):
    host.set_trap(
        number, code=client.SCRIPT, ranges=client.ranges([(offset, offset + 4)]), **fields
    )


def measure_case(case):
    name, counts = case["name"], executions(case)
    [(hottest, hits)] = counts.most_common(1)

    def run(host):
        assert host.resume().reason == pb.ENDED

    def arm_false(host):
        set_breakpoint(host, 1, hottest, condition=NEVER)

    def arm_many(host):
        arm_false(host)
        for number in range(2, 1002):
            set_breakpoint(host, number, (1 << 20) + 4 * number)

    def end_with_trap_at_start(host):
        run(host)
        set_breakpoint(host, 1, 4)

    def step_back(host):
        host.resume(pb.SEEK, count=case["expect"]["steps"] - 2)

    def step_a_thousand(host):
        for count in range(1, 1001):
            host.resume(count=count)

    jobs = {
        "run to the end": (lambda host: None, run),
        f"a false condition met {hits:,} times": (arm_false, run),
        "the same among 1,000 breakpoints": (arm_many, run),
        "one instruction back from the end": (run, step_back),
        "search back from the end to the start": (
            end_with_trap_at_start,
            lambda host: host.resume(pb.BACKWARD),
        ),
        "run with a profile": (lambda host: None, lambda host: host.resume(profile=True)),
        "1,000 stops": (lambda host: None, step_a_thousand),
    }
    for job, (prepare, act) in jobs.items():
        yield Row(f"agent: {job}", name, best(case, prepare, act))


def measure():
    for profile in ("debug", "release"):
        yield from measure_case(cases("programs")[f"crunch/{profile}/checksum_matches"])
