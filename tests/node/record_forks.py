"""Records the replies of the fuel-core on PATH, for tests/e2e/test_fork.py.

PYTHONPATH=tests/e2e python3 tests/node/record_forks.py
"""

import json
import lzma
import os
import shutil
import tempfile
from pathlib import Path

from chain import populated_node
from fork_cases import CASES, check_case
from harness import SWAY, TOOLS
from mock_node import mock_node, recording_path

replies = {}

with tempfile.TemporaryDirectory() as scratch, populated_node(Path(scratch)) as (node, _):

    def relay(query, _):
        replies[query] = json.loads(node.post(json.dumps({"query": query}).encode()))
        return replies[query]

    sway = shutil.copytree(SWAY, Path(scratch).resolve() / "sway")
    os.environ["FUELDBG_FORC"] = str(TOOLS / "fake-forc")
    os.environ["FAKE_FORC_SWAY"] = str(sway)
    os.environ["XDG_CACHE_HOME"] = f"{scratch}/cache"
    with mock_node(relay) as recorder:
        for name in CASES:
            check_case(name, sway, recorder.url)

recording_path("forks").write_bytes(lzma.compress(json.dumps({"replies": replies}).encode()))
