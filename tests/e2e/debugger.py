"""Runs debugger commands, and reads what they print."""

import contextlib
import re
import subprocess

from harness import FUELDBG, RECORDED, TIMEOUT, commands, fueldbg
from wire import listening

END = "--end of command--"
FRAME = re.compile(r"^#\d+ (\S+) \(.*\) at (?:.*/)?([^/]+?):(\d+):\d+$", re.M)
SOURCE_LINE = re.compile(r"^(\d+)\t", re.M)


def frames(text):
    """The frames of each backtrace in the text, as `function file:line`."""
    return [f"{function} {file}:{line}" for function, file, line in FRAME.findall(text)]


def lines(text):
    """The numbers of the source lines in the text."""
    return [int(number) for number in SOURCE_LINE.findall(text)]


def batch(*arguments, run=(), status=0):
    """Standard output of a command of fueldbg that runs debugger commands."""
    return fueldbg(*arguments, *commands(*run), status=status).stdout


def script_target(package, profile="debug"):
    """A fuel-sim that waits with a recorded script."""
    return listening(None, "--script", RECORDED / package / profile / "program.bin")


class Debugger:
    """Talks to fueldbg through pipes. Calling it gives what one command prints, errors too."""

    def __init__(self, process):
        self.process = process
        self.greeting = self("")

    def send(self, command):
        self.process.stdin.write(f"{command}\necho {END}\n")
        self.process.stdin.flush()

    def receive(self):
        return "".join(iter(self.read_line, f"{END}\n"))

    def read_line(self):
        line = self.process.stdout.readline()
        assert line, "fueldbg has ended"
        return line

    def __call__(self, *several):
        for command in several:
            self.send(command)
            text = self.receive()
        return text

    def value(self, expression):
        text = self(f"print {expression}")
        assert text.startswith(f"{expression} = "), text
        return text.removeprefix(f"{expression} = ").strip()

    def stack(self):
        return frames(self("backtrace"))

    def count(self, name):
        """A number that `info session` gives."""
        return int(re.search(rf"^{name}: (\d+)", self("info session"), re.M)[1])


@contextlib.contextmanager
def debugging(*arguments):
    """A Debugger for `fueldbg ARGUMENTS`, which must leave no fault behind when it quits."""
    command = [str(word) for word in (FUELDBG, *arguments, "-ex", "echo")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield Debugger(process)
            rest, _ = process.communicate("quit\n", timeout=TIMEOUT)
            assert process.returncode in (0, 1, 101), rest
        finally:
            process.kill()
