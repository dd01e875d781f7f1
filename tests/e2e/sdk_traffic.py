"""What real SDKs exchanged with a real node, played again under `fueldbg record`.

tests/node/record_traffic.py makes the file, and must run again when one of our queries changes.
"""

import contextlib
import copy
import functools
import json
import lzma
import sys
from pathlib import Path

from harness import fueldbg
from mock_node import mock_node

TRAFFIC = Path(__file__).with_name("sdk_traffic.json.xz")

# Sends the requests of its standard input one after another, and exits as it is told.
CLIENT = """
import http.client, json, sys
for port, requests in json.load(sys.stdin):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    for path, body in requests:
        connection.request("POST", path, json.dumps(body).encode())
        connection.getresponse().read()
sys.exit(int(sys.argv[1]))
"""


@functools.cache
def all_traffic():
    return json.loads(lzma.decompress(TRAFFIC.read_bytes()))


def scene(name):
    """Its exchanges in order: each has the members of its request, a `path` and a `reply`."""
    return copy.deepcopy(all_traffic()[name])


def is_ours(query):
    return query.startswith("query { ")


def send_reply(handler, reply):
    kind = "text/event-stream" if handler.path.endswith("-sub") else "application/json"
    handler.send(200, reply.encode(), **{"Content-Type": kind})


@contextlib.contextmanager
def node_of(exchanges):
    """It answers fueldbg as the real one last did before the SDK's next request."""
    theirs = [at for at, each in enumerate(exchanges) if not is_ours(each["query"])]
    upcoming = [*theirs, len(exchanges)]

    def answer(query, handler):
        if not is_ours(query):
            return send_reply(handler, exchanges[upcoming.pop(0)]["reply"])
        asked = [at for at, each in enumerate(exchanges) if each["query"] == query]
        if not asked:
            return {"errors": [{"message": "this query was not recorded"}]}
        earlier = [at for at in asked if at < upcoming[0]]
        return send_reply(handler, exchanges[earlier[-1] if earlier else asked[0]]["reply"])

    with mock_node(answer) as node:
        node.sdk_requests = [
            (exchanges[at]["path"], {k: v for k, v in exchanges[at].items() if k != "reply"})
            for at in theirs
        ]
        yield node


def record(path, *scenes, status=0, options=(), **more):
    """Plays each list of exchanges on a node of its own. The command ends with `status`."""
    with contextlib.ExitStack() as stack:
        nodes = [stack.enter_context(node_of(exchanges)) for exchanges in scenes]
        script = json.dumps([(node.server_port, node.sdk_requests) for node in nodes])
        command = [*(["-o", path] if path else []), *options, "--", sys.executable, "-c", CLIENT]
        return fueldbg("record", *command, status, input=script, status=status, **more)


def entries(path, **options):
    listed = fueldbg("replay", path, "--list", "--json", **options).stdout
    return [json.loads(line) for line in listed.splitlines()]


def outline(path):
    """`METHOD KIND` for each entry, with its result unless that is `ok`."""
    return [
        f"{entry['method']} {entry['kind']} {entry['result']}".removesuffix(" ok")
        + "?" * bool(entry["not_reproduced"])
        for entry in entries(path)
    ]


READS = ["balance_of assembled"] * 2
TRIED = ["deposit dry run"] * 2
CALLS = ["deposit sent", *READS, *TRIED, "deposit sent", *["withdraw assembled failed"] * 3]
CALLS += ["transfer sent", "transfer assembled failed", "deposit sent"]
PREDICATES = ["(transfer) sent", "(transfer) sent", "(transfer) sent rejected"]
USE = ["deposit sent", "withdraw assembled failed"]

# What each scene of tests/node asks for, call by call.
OUTLINES = {
    "calls": CALLS,
    "old calls": [line.replace("assembled", "dry run") for line in CALLS],
    "rust calls": ["deposit sent", *["balance_of dry run"] * 2, *TRIED, *["deposit sent"] * 3]
    + ["withdraw sent failed"] * 2,
    "late": ["deposit sent", "(transfer) sent", "withdraw sent failed", "withdraw dry run"]
    + ["withdraw sent", "withdraw sent refused"],
    "predicates": PREDICATES,
    "old predicates": PREDICATES,
    "blobs": USE,
    "young node": USE,
    "aged node": USE,
    "genesis": USE,
}
