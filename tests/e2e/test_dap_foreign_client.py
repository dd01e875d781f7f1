"""DAP, driven by a client that others wrote: the message channel of Microsoft's debugpy."""

import queue
import subprocess

from debugpy.common import messaging
from harness import BUILD, TIMEOUT


class Events:
    def __init__(self):
        self.queue = queue.Queue()

    def event(self, event):
        self.queue.put(event)

    def wait(self, name):
        while (event := self.queue.get(timeout=TIMEOUT)).event != name:
            pass
        return event.body


def test_a_session_as_the_sway_extension_starts_it(sway):
    main = str(sway / "vault/src/main.sw")
    command = [BUILD / "bin/forc-debug", "--serve"]
    events = Events()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as adapter:
        channel = messaging.JsonMessageChannel(messaging.JsonIOStream.from_process(adapter), events)
        channel.start()
        try:
            channel.request("initialize", {"adapterID": "sway", "pathFormat": "path"})
            launch = channel.send_request("launch", {"type": "sway", "program": main})
            events.wait("initialized")
            wanted = {"source": {"path": main}, "breakpoints": [{"line": 125}]}
            assert channel.request("setBreakpoints", wanted)["breakpoints"][0]["verified"]
            channel.request("configurationDone")
            launch.wait_for_response()

            thread = {"threadId": events.wait("stopped")["threadId"]}
            channel.request("stepIn", thread)
            events.wait("stopped")
            top = channel.request("stackTrace", thread)["stackFrames"][0]
            assert (top["name"], top["line"]) == ("debit", 101)
            scope = channel.request("scopes", {"frameId": top["id"]})["scopes"][0]
            found = channel.request(
                "variables", {"variablesReference": scope["variablesReference"]}
            )
            assert {it["name"]: it["value"] for it in found["variables"]}["amount"] == "410"
            channel.request("disconnect")
            assert adapter.wait(TIMEOUT) == 0
        finally:
            adapter.kill()
            channel.wait()
