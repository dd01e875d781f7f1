"""Background processes for tests, and what has become of them."""

import contextlib
import subprocess
import time
from pathlib import Path

from harness import FUEL_SIM, FUELDBG, TIMEOUT


def wait_until(look):
    """Returns the first true value that `look` gives."""
    deadline = time.monotonic() + TIMEOUT
    while not (found := look()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.01)
    return found


def state_and_parent(pid):
    try:
        state, parent, *_ = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return "X", 0
    return state, int(parent)


def children_of(pid):
    everyone = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
    return [other for other in everyone if state_and_parent(other)[1] == pid]


def is_alive(pid):
    return state_and_parent(pid)[0] not in "XZ"


def simulators(folder):
    """The fuel-sim processes that run with the environment of this test."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "comm").read_text() == "fuel-sim\n" and folder.encode() in (
                process / "environ"
            ).read_bytes():
                found.append(process.name)
        except OSError:
            continue
    return found


@contextlib.contextmanager
def listener(*command, **options):
    """Gives the process and where it listens."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes, **options) as process:
        try:
            line = process.stderr.readline()
            assert line.startswith("listening on "), line
            yield process, line.removeprefix("listening on ").strip()
        finally:
            process.kill()


def waiting_simulator(*options, program=(FUEL_SIM, "run")):
    """An interpreter with the agent inside, on a free port."""
    return listener(*map(str, (*program, *options)), "--listen", "127.0.0.1:0")


@contextlib.contextmanager
def running_daemon(*folders):
    with listener(FUELDBG, "daemon", *folders) as (process, _):
        yield process
        if process.poll() is None:
            process.terminate()
            messages = process.communicate(timeout=TIMEOUT)[1]
            assert process.returncode == 0, messages
