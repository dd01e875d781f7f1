"""Fixtures for every kind of test."""

import functools
import os
import signal
import tempfile

import pytest
from harness import ROOT, convert_arguments, fueldbg

# A sanitizer's report must not pass for the exit status 1 that a test expects.
os.environ["ASAN_OPTIONS"] = os.environ["UBSAN_OPTIONS"] = "exitcode=99"
os.environ["LSAN_OPTIONS"] = f"suppressions={ROOT}/tests/leaks.supp:print_suppressions=0"
# A slow machine must not pass for a recorder that hangs.
os.environ["FUELDBG_RECORD_PATIENCE"] = "100"
os.environ["G_SLICE"] = "always-malloc"
os.environ["G_DEBUG"] = "fatal-criticals"
# A background job or nohup ignores these, and so would our programs. A handler is not inherited.
for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def private_home(monkeypatch):
    """Keeps each test's store, tokens, history and daemon apart from the user's."""
    # Not tmp_path: the path of a Unix socket must be short.
    with tempfile.TemporaryDirectory(prefix="fueldbg-") as home:
        for name in ("CACHE_HOME", "CONFIG_HOME", "DATA_HOME", "STATE_HOME", "RUNTIME_DIR"):
            folder = os.path.join(home, name.lower())
            os.mkdir(folder, 0o700)
            monkeypatch.setenv(f"XDG_{name}", folder)
        yield home


@pytest.fixture(scope="session")
def debug_object(tmp_path_factory):
    """debug_object("orders", "release") is the path of that recorded build's object."""
    folder = tmp_path_factory.mktemp("objects")

    @functools.cache
    def convert(package, profile="debug"):
        path = folder / f"{package}-{profile}.debug"
        fueldbg("convert", *convert_arguments(package, profile), "-o", path)
        return path

    return convert
