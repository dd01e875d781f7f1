"""Records the replies of the fuel-core on PATH, for the replay tests in tests/e2e.

PYTHONPATH=tests/e2e python3 tests/node/record.py
"""

import json
import lzma
import os
import shutil
import tempfile
from pathlib import Path

from chain import node_series, populated_node
from harness import convert_arguments, fueldbg
from mock_node import mock_node, recording_path
from replay_cases import CALL_TREES, check_unread_state, operand

# An older node differs only in its schema and its rules, which a few transactions show.
SENT = list(CALL_TREES) if node_series() == "0.48" else ["transfer", "unsent"]
replies = {}

with tempfile.TemporaryDirectory() as scratch, populated_node(Path(scratch)) as (node, names):

    def relay(query, _):
        if query.startswith("subscription"):
            return {}
        replies[query] = json.loads(node.post(json.dumps({"query": query}).encode()))
        return replies[query]

    cache = os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
    objects = []
    for package in ("vault", "router"):
        objects += ["-e", f"{scratch}/{package}.debug"]
        fueldbg("convert", *convert_arguments(package), "-o", objects[-1])

    names["unknown"] = "ab" * 32
    with mock_node(relay) as recorder:
        for name in [*SENT, "deploy", "unknown"]:
            shutil.rmtree(cache, ignore_errors=True)
            arguments = [operand(names, name, Path(scratch)), "--node", recorder.url, *objects]
            for _ in range(2):  # the second finds the block in the cache
                fueldbg("replay", *arguments, "--calls", status=0 if name in SENT else 1)
        check_unread_state(names["transfer"], "--node", recorder.url, *objects)

recording_path(node_series()).write_bytes(
    lzma.compress(json.dumps({"transactions": names, "replies": replies}).encode())
)
