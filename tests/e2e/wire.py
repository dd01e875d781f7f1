"""Talks to interpreters with the agent inside, through the example client."""

import contextlib
import importlib
import json
import sys
import tempfile

from fuel_asm import PC
from harness import ROOT, TIMEOUT, run
from processes import waiting_simulator
from vm_cases import case_options

CLIENT_FOLDER = ROOT / "examples/python-client"
GENERATED = tempfile.TemporaryDirectory(prefix="fueldbg-pb2-")
run("protoc", "-I", ROOT / "proto", f"--python_out={GENERATED.name}", "fueldbg.proto")
sys.path += [GENERATED.name, str(CLIENT_FOLDER)]
pb = importlib.import_module("fueldbg_pb2")
client = importlib.import_module("client")


class Target:
    """A listening interpreter."""

    def __init__(self, process, address):
        self.process, self.address, self.clients = process, address, []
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
def listening(case, *options, **program):
    """Runs a recorded case; or, if that is None, whatever the options say."""
    with tempfile.TemporaryDirectory() as folder:
        inputs = case_options(case, folder) if case else []
        with waiting_simulator(*inputs, *options, **program) as started:
            yield Target(*started)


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
