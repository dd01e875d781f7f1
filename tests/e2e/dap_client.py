"""An editor's side of the Debug Adapter Protocol, which checks all that the adapter says."""

import functools
import importlib.util
import json
import os
import select
import subprocess
from pathlib import Path

import jsonschema
from harness import FUELDBG, TIMEOUT

SCHEMA = "_vendored/pydevd/_pydevd_bundle/_debug_adapter/debugProtocol.json"
ENDS = ("stopped", "terminated")
ABILITIES = {
    "adapterID": "sway",
    "supportsProgressReporting": True,
    "supportsInvalidatedEvent": True,
    "supportsMemoryEvent": True,
    "supportsVariablePaging": True,
    "supportsVariableType": True,
}


@functools.cache
def definitions():
    folder = Path(importlib.util.find_spec("debugpy").origin).parent
    return json.loads((folder / SCHEMA).read_text())["definitions"]


@functools.cache
def validator(name):
    assert name in definitions(), f"the protocol has no {name}"
    schema = {"$ref": f"#/definitions/{name}", "definitions": definitions()}
    return jsonschema.Draft4Validator(schema)


def check_schema(message):
    if message["type"] == "response" and not message["success"]:
        name = "ErrorResponse"
    else:
        word = message.get("event") or message["command"]
        name = word[0].upper() + word[1:] + message["type"].capitalize()
    validator(name).validate(message)


def framed(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Refused(Exception):
    """The adapter answered a request with an error."""


class Editor:
    """Starts an adapter. Leaving the `with` disconnects, and checks the exit status."""

    def __init__(self, command=(FUELDBG, "dap"), checked=True, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(command, bufsize=0, **pipes, **options)
        self.checked = checked
        self.seq = 0
        self.unread = b""
        self.received = []
        self.pending_events = []

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        with self.process:
            try:
                if kind is None and self.process.poll() is None:
                    self.request("disconnect")
                    assert self.finish() == (0, "")
            finally:
                self.process.kill()

    def finish(self):
        """Waits for the adapter to exit, and returns its status and what it wrote to stderr."""
        return self.process.wait(TIMEOUT), self.process.stderr.read().decode()

    def write(self, data):
        view = memoryview(data)
        while view:
            view = view[self.process.stdin.write(view) :]

    def send(self, command, /, **arguments):
        self.seq += 1
        request = {"seq": self.seq, "type": "request", "command": command}
        if command != "configurationDone":
            request["arguments"] = arguments
        self.write(framed(json.dumps(request).encode()))
        return self.seq

    def read_more(self):
        output = select.poll()  # select() cannot take the descriptors of a test with many
        output.register(self.process.stdout, select.POLLIN)
        assert output.poll(1000 * TIMEOUT), "the adapter is silent"
        data = os.read(self.process.stdout.fileno(), 1 << 16)
        assert data, f"the adapter has left: {self.finish()}"
        self.unread += data

    def receive(self):
        while b"\r\n\r\n" not in self.unread:
            self.read_more()
        header, self.unread = self.unread.split(b"\r\n\r\n", 1)
        # forc-debug, which the benchmark drives unchecked, prints its build among the messages.
        stray, _, digits = header.rpartition(b"Content-Length: ")
        assert not (self.checked and stray), stray
        size = int(digits)
        while len(self.unread) < size:
            self.read_more()
        message, self.unread = json.loads(self.unread[:size].decode()), self.unread[size:]
        self.received.append(message)
        if self.checked:
            check_schema(message)
            assert message["seq"] == len(self.received)
        if message["type"] == "event":
            self.pending_events.append(message)
        return message

    def response(self, seq):
        while (message := self.receive())["type"] != "response":
            pass
        assert message["request_seq"] == seq
        if not message["success"]:
            raise Refused(message["message"])
        return message.get("body")

    def request(self, command, /, **arguments):
        return self.response(self.send(command, **arguments))

    def wait(self, *names):
        """The next event of one of those names. The ones before it are passed over."""
        while True:
            while self.pending_events:
                if (event := self.pending_events.pop(0))["event"] in names:
                    return event
            self.receive()

    def events(self, name):
        """The bodies of all such events so far."""
        return [message["body"] for message in self.received if message.get("event") == name]

    def output(self):
        return "".join(body["output"] for body in self.events("output"))

    def initialize(self, **abilities):
        capabilities = self.request("initialize", **ABILITIES | abilities)
        self.wait("initialized")
        return capabilities

    def set_breakpoints(self, path, *breakpoints):
        """Each is a line, or a SourceBreakpoint."""
        wanted = [{"line": it} if isinstance(it, int) else it for it in breakpoints]
        body = self.request("setBreakpoints", source={"path": str(path)}, breakpoints=wanted)
        return body["breakpoints"]

    def launch(self, program, **arguments):
        if not self.received:
            self.initialize()
        self.request("launch", program=str(program), **arguments)

    def run_to(self, program, path, breakpoint, **arguments):
        self.launch(program, **arguments)
        assert self.set_breakpoints(path, breakpoint)[0]["verified"]
        return self.move("configurationDone")

    def move(self, command, **arguments):
        """Sends a request that lets the program run. Returns the stop, or None at the end."""
        self.request(command, threadId=1, **arguments)
        early = [event for event in self.pending_events if event["event"] in ENDS]
        assert not (self.checked and early), "the event came before the response"
        event = self.wait(*ENDS)
        return event["body"] if event["event"] == "stopped" else None

    def frames(self, **arguments):
        return self.request("stackTrace", threadId=1, **arguments)["stackFrames"]

    def where(self):
        """The function and the line of the innermost frame."""
        (top,) = self.frames(levels=1)
        return top["name"], top["line"]

    def scopes(self, frame=0):
        scopes = self.request("scopes", frameId=self.frames()[frame]["id"])["scopes"]
        return {scope["name"]: scope for scope in scopes}

    def children(self, parent, **arguments):
        reference = parent["variablesReference"]
        body = self.request("variables", variablesReference=reference, **arguments)
        return {variable["name"]: variable for variable in body["variables"]}

    def values(self, parent, **arguments):
        return {name: it["value"] for name, it in self.children(parent, **arguments).items()}

    def evaluate(self, expression, context="watch", frame=0):
        frame_id = self.frames()[frame]["id"]
        body = self.request("evaluate", expression=expression, context=context, frameId=frame_id)
        return body["result"]

    def type(self, line):
        """Enters a line in the debug console."""
        return self.request("evaluate", expression=line, context="repl")["result"]
