"""Running `fueldbg replay` against the mock node."""

import pytest
from harness import fueldbg
from mock_node import mock_node, recording

IDS = recording()["transactions"]


@pytest.fixture
def node():
    with mock_node() as server:
        yield server


def replay(name, server, *arguments, **options):
    return fueldbg("replay", IDS[name], "--node", server.url, *arguments, **options)


def refusal(answer, *arguments, name="transfer"):
    """The one message with which a replay from such a node fails."""
    with mock_node(answer) as server:
        done = replay(name, server, *arguments, status=1)
    assert done.stdout == "" and done.stderr.count("fueldbg: ") == 1
    return done.stderr.splitlines()[-1]
