"""The `cap` fixture: our programs, and what they start, get little memory and CPU time."""

import os
import subprocess
from dataclasses import dataclass

import pytest
from harness import BUILD, SANITIZED

EMULATED = "FUELDBG_EMULATED" in os.environ
KIB, MIB = 1 << 10, 1 << 20

capped = pytest.mark.usefixtures("cap")


@dataclass
class Cap:
    memory: int = 768 * MIB
    seconds: int = 20

    def command(self):
        # A sanitizer or an emulator reserves much address space, and is several times slower.
        if SANITIZED or EMULATED:
            return ["prlimit", f"--cpu={10 * self.seconds}"]
        return ["prlimit", f"--cpu={self.seconds}", f"--as={self.memory}:"]


@pytest.fixture
def cap(monkeypatch):
    """A test whose input needs more may raise the cap before it starts a program."""
    limits = Cap()
    start = subprocess.Popen.__init__

    def start_capped(process, command, *arguments, **options):
        if str(command[0]).startswith(str(BUILD)):
            command = [*limits.command(), *command]
        start(process, command, *arguments, **options)

    monkeypatch.setattr(subprocess.Popen, "__init__", start_capped)
    return limits
