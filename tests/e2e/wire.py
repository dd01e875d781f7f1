"""Starts interpreters with the agent inside, and talks to them through the example client."""

import contextlib
import importlib
import json
import subprocess
import sys
import tempfile

from fuel_asm import PC
from harness import FUEL_SIM, ROOT, TIMEOUT, run
from vm_cases import case_options

CLIENT_FOLDER = ROOT / "examples/python-client"
GENERATED = tempfile.TemporaryDirectory(prefix="fueldbg-pb2-")
run("protoc", "-I", ROOT / "proto", f"--python_out={GENERATED.name}", "fueldbg.proto")
sys.path += [GENERATED.name, str(CLIENT_FOLDER)]
pb = importlib.import_module("fueldbg_pb2")
client = importlib.import_module("client")


class Target:
    """A listening interpreter."""

    def __init__(self, process):
        self.process, self.clients = process, []
        line = process.stderr.readline()
        assert line.startswith("listening on 127.0.0.1:"), line
        self.address = line.split()[-1]
        self.port = int(self.address.split(":")[1])
        self.token = client.local_token(self.port)

    def connect(self):
        self.clients.append(client.Client("127.0.0.1", self.port, TIMEOUT))
        return self.clients[-1]

    def attach(self):
        """A host, and its first stop."""
        host = self.connect()
        return host, host.log_in(self.token)

    def outcome(self):
        """Hangs up on the interpreter, and returns what it prints at its end."""
        for connection in self.clients:
            connection.close()
        output, messages = self.process.communicate(timeout=TIMEOUT)
        assert self.process.returncode == 0, messages
        return json.loads(output)


@contextlib.contextmanager
def listening(case, *options, program=(FUEL_SIM, "run")):
    """Runs a recorded case; or, if that is None, whatever the options say."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = case_options(case, folder) if case else []
        command = [*map(str, (*program, *inputs, *options)), "--listen", "127.0.0.1:0"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as process:
            try:
                yield Target(process)
            finally:
                process.kill()


def const(value):
    return bytes([pb.OP_CONST, 8]) + value.to_bytes(8, "big")


def register(index):
    return bytes([pb.OP_REGISTER, index])


def place(stop):
    """The id of the code that holds $pc, and the offset in it; or None."""
    for mapping in stop.mappings:
        if 0 <= stop.registers[PC] - mapping.address < mapping.size:
            return mapping.id, stop.registers[PC] - mapping.address + mapping.offset
    return None


def trace(host, first):
    """Every stop of a run that is stepped to its end."""
    stops = [first]
    while stops[-1].reason != pb.ENDED:
        stops.append(host.resume(count=stops[-1].count + 1))
    return stops
