"""Steps through a traced program, and compares what the debugger shows with what is true."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from harness import fueldbg

STOP = "-- stop"
FRAME = re.compile(r"#0 .* at src/main\.sw:(\d+)")
CALLER = re.compile(r"^#[1-9]\d* .* at src/main\.sw:(\d+):\d+\n((?: .*\n)*)", re.M)
VARIABLE = re.compile(r"(\w+) = (.*)")


@dataclass
class Verdict:
    stops: int = 0
    known: int = 0
    unknown: int = 0
    wrong: list = field(default_factory=list)
    astray: list = field(default_factory=list)  # lines of stops that come out of order

    @property
    def share_known(self):
        return self.known / (self.known + self.unknown)


def stops(program, debug_object):
    """The line and the variables of each statement at which `step` stops."""
    show = f"step\necho {STOP}\\n\nbacktrace 1\ninfo args\ninfo locals\n"
    script = debug_object.with_suffix(".commands")
    script.write_text(show * 3 * len(program.moments))
    output = fueldbg("run", debug_object, "--batch", "-x", script, status=None).stdout
    assert f"returned {program.returned} " in output
    for text in output.split(STOP)[1:]:
        frame = FRAME.search(text)
        if frame and int(frame[1]) > program.head_length:
            found = filter(None, map(VARIABLE.fullmatch, text.splitlines()))
            yield int(frame[1]), {match[1]: match[2] for match in found}


def check(program, debug_object):
    """Each stop must agree with a moment at its line, and should be no earlier than the last."""
    verdict, now, by_line = Verdict(), 0, defaultdict(list)
    for time, (line, values, starts) in enumerate(program.moments):
        if starts:
            by_line[line].append((time, values))
    for line, shown in stops(program, debug_object):
        known = {name: text for name, text in shown.items() if text != "<optimized out>"}
        moments = by_line[line]
        agreeing = [time for time, values in moments if known.items() <= values.items()]
        verdict.stops += 1
        verdict.known += len(known)
        verdict.unknown += len(shown) - len(known)
        if moments and (not agreeing or shown.keys() != moments[0][1].keys()):
            truth = next((values for time, values in moments if time >= now), moments[-1][1])
            names = {
                name for name, _ in known.items() - truth.items()
            } | shown.keys() ^ truth.keys()
            verdict.wrong.append((line, {n: (shown.get(n), truth.get(n)) for n in names}))
        elif not moments or agreeing[-1] < now:
            verdict.astray.append(line)
        now = next((time for time in agreeing if time >= now), agreeing[0] if agreeing else now)
    return verdict


def wrong_in_callers(program, debug_object):
    """How many values the callers' frames show, and those that no moment at their line has."""
    script = debug_object.with_suffix(".commands")
    script.write_text("step\nbacktrace full\n" * 3 * len(program.moments))
    output = fueldbg("run", debug_object, "--batch", "-x", script, status=None).stdout
    true, count, wrong = defaultdict(set), 0, set()
    for line, values, _ in program.moments:
        true[line].update(values.items())
    for line, text in CALLER.findall(output):
        # A callee may be changing what was lent to it, which is its first argument.
        lent = re.search(r"= f\d+\((\w+)[,)]", program.lines[int(line) - 1])
        for name, value in dict(VARIABLE.findall(text)).items():
            if value != "<optimized out>" and not (lent and lent[1] == name):
                count += 1
                wrong |= {(line, name, value)} if (name, value) not in true[int(line)] else set()
    return count, sorted(wrong)
