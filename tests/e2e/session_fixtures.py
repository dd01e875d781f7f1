"""Fixtures for a session that is ready to take commands or requests."""

import pytest
from dap_client import Editor
from debugger import debugging


@pytest.fixture
def orders(debug_object):
    """A Debugger before the first instruction of `orders`."""
    with debugging("run", debug_object("orders")) as debugger:
        yield debugger


@pytest.fixture
def editor(sway):
    """An Editor that has sent nothing yet, and whose adapter can build the examples."""
    with Editor() as started:
        yield started
