#!/usr/bin/env python3
"""A client for fueldbg's agent on Google's protobuf library, following docs/protocol.md.

As a program it attaches, runs to the end, and prints each stop at the given offsets of the script:

    protoc -I proto --python_out=examples/python-client fueldbg.proto
    examples/python-client/client.py 127.0.0.1:PORT [OFFSET]...
"""

import itertools
import os
import socket
import struct
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fueldbg_pb2 as pb

VERSION = 1
SCRIPT = bytes(32)
PC = 3


class RefusedError(Exception):
    """The agent has refused a request. The argument is the name of the status."""


@dataclass
class Stop:
    reason: int
    phase: int
    count: int
    receipts: int
    panic_reason: int
    registers: tuple[int, ...]
    hits: list[Any]
    mappings: list[Any]


def frame(message: Any) -> bytes:
    body = message.SerializeToString()
    prefix, length = bytearray(), len(body)
    while length >= 0x80:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*prefix, length]) + body


def ranges(spans: Iterable[tuple[int, int]]) -> bytes:
    """Trap.ranges, from (start, end) pairs that do not overlap."""
    return b"".join(struct.pack("<II", *span) for span in sorted(spans))


def local_token(port: int) -> bytes:
    if token := os.environ.get("FUELDBG_TOKEN"):
        return token.encode()
    folder = os.environ.get("XDG_RUNTIME_DIR") or os.environ.get("XDG_CACHE_HOME")
    return Path(folder or Path.home() / ".cache", f"fueldbg/agent-{port}.token").read_bytes()


class Client:
    def __init__(self, host: str, port: int, timeout: float | None = None) -> None:
        self.socket = socket.create_connection((host, port), timeout)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        self.stops: list[Stop] = []
        self.reports: list[Any] = []  # the entered, receipt and printed events so far
        self.parts: dict[str, list[Any]] = {"hit": [], "mapping": []}
        self.hello = self.read_event().hello
        if self.hello.version != VERSION:
            raise ConnectionError(f"the agent speaks version {self.hello.version}")

    def close(self) -> None:
        self.input.close()
        self.socket.close()

    def read_exactly(self, size: int) -> bytes:
        data = self.input.read(size)
        if len(data) < size:
            raise ConnectionError("the agent has hung up")
        return data

    def read_event(self) -> Any:
        length = 0
        for shift in itertools.count(0, 7):
            byte = self.read_exactly(1)[0]
            length |= (byte & 0x7F) << shift
            if byte < 0x80:
                break
        return pb.Event.FromString(self.read_exactly(length))

    def file_event(self, event: Any) -> None:
        kind = event.WhichOneof("body")
        if kind in self.parts:
            self.parts[kind].append(getattr(event, kind))
        elif kind == "stop":
            stop, registers = event.stop, struct.unpack(">64Q", event.stop.registers)
            figures = stop.reason, stop.phase, stop.count, stop.receipts, stop.panic_reason
            self.stops.append(Stop(*figures, registers, self.parts["hit"], self.parts["mapping"]))
            self.parts = {"hit": [], "mapping": []}
        elif kind is not None:
            self.reports.append(event)

    def read_reply(self) -> Any:
        while not (event := self.read_event()).HasField("reply"):
            self.file_event(event)
        return event.reply

    def batch(self, *requests: Any) -> list[Any]:
        """Sends the requests together, and returns their replies."""
        self.socket.sendall(b"".join(map(frame, requests)))
        return [self.read_reply() for _ in requests]

    def ask(self, **body: Any) -> bytes:
        [reply] = self.batch(pb.Request(**body))
        if reply.status != pb.OK:
            raise RefusedError(pb.Status.Name(reply.status))
        return reply.data

    def wait(self) -> Stop:
        while not self.stops:
            self.file_event(self.read_event())
        return self.stops.pop(0)

    def log_in(self, token: bytes) -> Stop:
        self.ask(login=pb.Login(token=token))
        return self.wait()

    def resume(self, motion: int = pb.FORWARD, **fields: Any) -> Stop:
        self.ask(resume=pb.Resume(motion=motion, **fields))
        return self.wait()

    def set_trap(self, trap_id: int, trigger: int = pb.INSTRUCTION, **fields: Any) -> None:
        self.ask(set_trap=pb.Trap(id=trap_id, trigger=trigger, **fields))

    def read(self, space: int, **fields: Any) -> bytes:
        return self.ask(read=pb.Access(space=space, **fields))

    def write(self, space: int, data: bytes, **fields: Any) -> None:
        self.ask(write=pb.Access(space=space, data=data, **fields))


def main(address: str, *offsets: str) -> None:
    host, _, port = address.rpartition(":")
    client = Client(host, int(port))
    client.log_in(local_token(int(port)))
    for number, offset in enumerate((int(offset, 0) for offset in offsets), 1):
        client.set_trap(number, code=SCRIPT, ranges=ranges([(offset, offset + 4)]))
    while (stop := client.resume()).reason != pb.ENDED:
        offset = stop.registers[PC] - stop.mappings[0].address
        print(f"breakpoint {stop.hits[0].id} at {offset:#x} after {stop.count} instructions")
    print(f"{pb.Phase.Name(stop.phase).lower()} after {stop.count} instructions")
    client.ask(detach=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
