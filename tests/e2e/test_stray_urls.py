"""A URL in the wrong place is refused, and its credentials are not shown."""

import pytest
from dap_client import Refused
from harness import fueldbg
from mock_node import mock_node

SECRETS = ["alice", "s3cr", "keyinthepath", "keyinthequery"]


@pytest.fixture
def url():
    with mock_node() as node:
        yield node.url.replace("//", "//alice:s3cr%2Ft@") + "/keyinthepath/graphql?k=keyinthequery"
    assert node.requests == []


@pytest.mark.parametrize("scheme", ["http://", ""])
@pytest.mark.parametrize(
    "words",
    [
        "URL",
        "replay URL",
        "replay URL --node ID",
        "replay ID URL",
        "replay ID --nod3=URL",
        "replay ID --timeout URL",
        "replay ID --abi URL",
        "replay ID --save URL",
        "replay ID -e URL",
        "run URL",
        "attach URL",
        "profile --state URL",
    ],
)
def test_on_a_command_line(url, words, scheme, tmp_path):
    url = url.replace("http://", scheme)
    words = [word.replace("URL", url).replace("ID", "ab" * 32) for word in words.split()]
    done = fueldbg(*words, status=2, cwd=tmp_path)
    assert not [secret for secret in SECRETS if secret in done.stdout + done.stderr]


@pytest.mark.parametrize("command", ["", "source", "save breakpoints", "break", "print", "next"])
def test_at_the_prompt(url, command, debug_object, tmp_path):
    commands = ["-ex", "break main", "-ex", f"{command} {url}", "-ex", "quit"]
    done = fueldbg("run", debug_object("orders"), *commands, status=1, cwd=tmp_path)
    assert "error: " in done.stderr
    assert not [secret for secret in SECRETS if secret in done.stdout + done.stderr]


def test_a_path_that_only_resembles_one_is_taken_as_a_path(tmp_path):
    abi = f"{'ab' * 32}:node_modules/@scope/abi.json"
    done = fueldbg("replay", "ab" * 32, "--abi", abi, status=1, cwd=tmp_path)
    assert "node_modules/@scope/abi.json: No such file" in done.stderr


@pytest.mark.parametrize("key", ["program", "state", "objects"])
def test_in_an_editors_launch(url, editor, key):
    editor.initialize()
    with pytest.raises(Refused) as refused:
        editor.request("launch", **{key: [url] if key == "objects" else url})
    assert "takes no URL" in str(refused.value) and "s3cr" not in str(refused.value)
