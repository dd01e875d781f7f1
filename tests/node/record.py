"""Records a real node's replies for tests/e2e/test_replay.py.

PYTHONPATH=tests/e2e python3 tests/node/record.py
"""

import json
import lzma
import tempfile
from pathlib import Path

from chain import populated_node
from harness import fueldbg
from mock_node import RECORDING, mock_node
from replay_cases import CALL_TREES, operand

replies = {}

with tempfile.TemporaryDirectory() as scratch, populated_node(Path(scratch)) as (node, names):

    def relay(query, _):
        replies[query] = json.loads(node.post(json.dumps({"query": query}).encode()))
        return replies[query]

    names["unknown"] = "ab" * 32
    with mock_node(relay) as recorder:
        for name in [*CALL_TREES, "deploy", "unknown"]:
            source = operand(names, name, Path(scratch))
            status = 0 if name in CALL_TREES else 1
            fueldbg("replay", source, "--node", recorder.url, "--calls", status=status)

RECORDING.write_bytes(
    lzma.compress(json.dumps({"transactions": names, "replies": replies}).encode())
)
