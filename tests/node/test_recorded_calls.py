"""What a recording makes of each kind of call, on a real node."""

import collections

import pytest
from harness import FUELDBG
from scenes import play_scene, sdk_node
from sdk_traffic import OUTLINES, outline

NEW, OLD = "0.103.0", "0.96.1"


def recorded(folder, sdk, node, scene):
    path = folder / "scene.rec"
    play_scene(sdk, node.url, scene, FUELDBG, "record", "-o", path, "--", cwd=folder)
    return outline(path)


@pytest.mark.parametrize(
    ("sdk", "name"),
    [(NEW, name) for name in ("calls", "late", "predicates", "blobs")]
    + [(OLD, "old calls"), (OLD, "old predicates"), ("rust", "rust calls")],
)
def test_each_call_is_one_entry(tmp_path, sdk, name):
    with sdk_node(tmp_path) as node:
        assert recorded(tmp_path, sdk, node, name.split()[-1]) == OUTLINES[name]


@pytest.mark.parametrize("before", [[], ["deploy"], ["deploy", "age"]])
def test_a_contract_that_was_there_before(tmp_path, before):
    with sdk_node(tmp_path, has_vault=not before) as node:
        for scene in before:
            play_scene(NEW, node.url, scene)
        assert recorded(tmp_path, NEW, node, "use") == OUTLINES["genesis"]


@pytest.mark.parametrize("before", [[], ["age"]])
def test_calls_side_by_side(tmp_path, before):
    with sdk_node(tmp_path) as node:
        for scene in before:
            play_scene(NEW, node.url, scene)
        counts = collections.Counter(recorded(tmp_path, NEW, node, "crowd"))
    assert counts == {"(transfer) sent": 8, "deposit sent": 40, "balance_of assembled": 40}
