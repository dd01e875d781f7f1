"""Records what SDKs and `fueldbg record` exchange with the fuel-core on PATH, for tests/e2e.

PYTHONPATH=tests/e2e python3 tests/node/record_traffic.py
"""

import json
import lzma
import os
import tempfile
import urllib.request
from pathlib import Path

from harness import FUELDBG
from mock_node import mock_node
from scenes import play_scene, sdk_node
from sdk_traffic import TRAFFIC, is_ours, send_reply


def capture(sdk, scene, before=(), beside=None, has_vault=False):
    """Others play the scenes of `before` first, and `beside` after the first transaction."""
    exchanges, others = [], [beside] if beside else []

    def relay(query, handler):
        if others and not is_ours(query) and any("submit" in each["query"] for each in exchanges):
            play_scene(sdk, node.url, others.pop())
        body, headers = json.dumps(handler.body).encode(), {"Content-Type": "application/json"}
        request = urllib.request.Request(node.url + handler.path, body, headers)
        with urllib.request.urlopen(request, timeout=60) as reply:
            exchanges.append(handler.body | {"path": handler.path, "reply": reply.read().decode()})
        send_reply(handler, exchanges[-1]["reply"])

    with tempfile.TemporaryDirectory() as folder, sdk_node(Path(folder), has_vault) as node:
        os.environ["XDG_CACHE_HOME"] = folder
        for earlier in before:
            play_scene(sdk, node.url, earlier)
        with mock_node(relay) as front:
            done = play_scene(sdk, front.url, scene, FUELDBG, "record", "--", cwd=folder)
        assert "not reproduced" not in done.stderr, done.stderr
    return exchanges


NEW, OLD = "0.103.0", "0.96.1"
traffic = {scene: capture(NEW, scene) for scene in ("calls", "late", "predicates", "blobs")}
traffic |= {f"old {scene}": capture(OLD, scene) for scene in ("calls", "predicates")}
traffic["rust calls"] = capture("rust", "calls")
traffic["young node"] = capture(NEW, "use", before=["deploy"], beside="use")
traffic["aged node"] = capture(NEW, "use", before=["deploy", "age"], beside="use")
traffic["genesis"] = capture(NEW, "use", has_vault=True)
TRAFFIC.write_bytes(lzma.compress(json.dumps(traffic).encode()))
