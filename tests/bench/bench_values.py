"""What values cost: reading an object's variables for the first time, and then each `print`."""

import statistics

from bench_engine import seconds
from debugger import debugging
from measure import SIZES, Row, generated_object


def measure():
    for size in SIZES:
        first, later = [], []
        for _ in range(5):
            with debugging("run", generated_object(size)) as debugger:
                first.append(seconds(debugger, "info locals"))
                debugger("break f0", "continue")
                later += [seconds(debugger, "print (x ^ y) % 7 == 0") for _ in range(20)]
        yield Row("first variables of a run", size, statistics.median(first))
        yield Row("print an expression", size, statistics.median(later))
