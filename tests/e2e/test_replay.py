"""`fueldbg replay`, on recorded replies of a real node."""

import base64
import gzip
import json
import lzma
import os
import re
import socket
import ssl
import threading
from pathlib import Path

import pytest
from caps import capped
from debugger import frames
from harness import BUILD, FUELDBG, RECORDED, ROOT, commands, fueldbg, run
from mock_node import mock_node, recorded_reply, recording
from replay_cases import CALL_TREES, check_call_tree, object_options, operand

IDS = recording()["transactions"]
VAULT = "0x18eaf88a4f908f1b86c50b0f57252fc90d455d9676e2a8fff799db12fb61166d"


@pytest.fixture
def node():
    with mock_node() as server:
        yield server


def replay(name, server, *arguments, **options):
    return fueldbg("replay", IDS[name], "--node", server.url, *arguments, **options)


def changing(field, change):
    """An answer in which `change` has edited the reply that has this field."""

    def answer(query, _):
        reply = recorded_reply(query)
        if field in (reply.get("data") or {}):
            return change(reply["data"]) or reply
        return reply

    return answer


def refusal(answer, *arguments, name="transfer"):
    """The one message with which a replay from such a node fails."""
    with mock_node(answer) as server:
        done = replay(name, server, *arguments, status=1)
    assert done.stdout == "" and done.stderr.count("fueldbg: ") == 1
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize("name", CALL_TREES)
def test_call_tree(name, node, debug_object, tmp_path):
    source = operand(IDS, name, tmp_path)
    check_call_tree(name, source, "--node", node.url, *object_options(debug_object))
    assert all(query.startswith("query {") for _, _, query in node.requests)


def test_explains_a_failure_with_sources_from_the_store(node, sway):
    fueldbg("build", sway / "router")
    done = replay("reverted", node, "--batch", status=1)
    assert "Fetching block 2" in done.stderr
    assert "#0 subtract_funds" in done.stdout and "#4 transfer" in done.stdout


def test_takes_sources_from_a_project(node, sway):
    assert (
        "vault::deposit(account: 1" in replay("first", node, "--calls", "-e", sway / "vault").stdout
    )


def test_takes_the_node_from_the_environment(node):
    environment = os.environ | {"FUEL_NODE_URL": node.url}
    assert "receipts match" in fueldbg("replay", IDS["first"], "--calls", env=environment).stdout
    del environment["FUEL_NODE_URL"]
    assert "needs --node" in fueldbg("replay", IDS["first"], env=environment, status=2).stderr


def test_code_with_no_object_shows_methods_and_bytes(node):
    output = replay("first", node, "--calls").stdout
    assert f"call deposit(...) on {VAULT}" in output
    assert "returned 0x00000000000001f4" in output
    assert f"<unset> -> 0x00000000000001f4{'00' * 24}" in output


def test_a_contract_with_only_an_abi_also_when_saved(node, tmp_path):
    abi, saved = f"{VAULT}:{RECORDED}/vault/debug/abi.json", tmp_path / "saved"
    output = replay("first", node, "--abi", abi, "--save", saved).stdout
    assert "call deposit(account: 1, amount: 500)" in output
    assert "log Deposited { account: 1, amount: 500, balance: 500 }\n    returned 500" in output
    assert fueldbg("replay", saved, "--calls").stdout == output


def test_a_given_abi_comes_before_that_of_the_object(node, debug_object, tmp_path):
    renamed = tmp_path / "abi.json"
    renamed.write_text((RECORDED / "vault/debug/abi.json").read_text().replace("Deposited", "Paid"))
    options = ["-e", debug_object("vault"), "--abi", f"{VAULT}:{renamed}", "--batch"]
    tree, session = replay("first", node, *options).stdout.split("\n\n")[1:3]
    assert "log Paid { account: 1" in tree and "Paid { account: 1" in session


def test_a_damaged_object_in_the_store_is_named(node, sway):
    fueldbg("build", sway / "vault")
    [stored] = Path(os.environ["XDG_CACHE_HOME"], "fueldbg/objects").iterdir()
    stored.write_text("damaged")
    done = replay("first", node, "--calls")
    assert str(stored) in done.stderr and "call deposit(...)" in done.stdout


def test_a_saved_replay_needs_no_node_and_no_sources(node, debug_object, tmp_path):
    saved = tmp_path / "a bug.replay"
    done = replay("reverted", node, *object_options(debug_object), "--save", saved)
    assert "with the sources of router, vault\n" in done.stderr
    assert len(json.loads(saved.read_text())["objects"]) == 2

    node.requests.clear()
    script = commands("break debit", "continue", "list")
    elsewhere = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "empty")}
    opened = fueldbg("replay", saved, *script, env=elsewhere, status=1)
    assert opened.stdout.startswith(done.stdout)
    assert "subtract_funds(stored_balance(account), amount)" in opened.stdout
    assert node.requests == []


def test_a_replay_that_the_first_release_saved_still_opens(tmp_path):
    """Users keep their replays, so this file is never made again."""
    saved = tmp_path / "saved"
    saved.write_bytes(
        lzma.decompress((ROOT / "tests/e2e/objects/version-1.replay.xz").read_bytes())
    )
    shown = fueldbg("replay", saved, "--batch", status=1).stdout
    assert "All 5 receipts match the node's." in shown and "storage.volume: 0 -> 900" in shown
    assert "#0 subtract_funds (available=500, needed=922) at vault/src/main.sw:69:5" in shown


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2, which takes a newer fueldbg"),
        ({"transaction": "AAAA"}, "the replay's transaction"),
        ({"state": None}, "state"),
        ({"objects": ["AAAA"]}, "an object of the replay"),
        ({"receipts": [{}]}, "a receipt of an unknown type"),
    ],
)
def test_a_damaged_saved_replay(node, tmp_path, change, message):
    saved = tmp_path / "saved"
    replay("first", node, "--save", saved)
    saved.write_text(json.dumps(json.loads(saved.read_text()) | change))
    error = fueldbg("replay", saved, status=1).stderr
    assert str(saved) in error and message in error


def test_a_block_with_more_transactions_than_a_process_has_files(node, tmp_path):
    saved = tmp_path / "saved"
    replay("transfer", node, "--save", saved)
    content = json.loads(saved.read_text())
    content["earlier"] += content["earlier"][-1:] * 300  # it reverts, and so changes nothing
    saved.write_text(json.dumps(content))
    done = run("sh", "-c", 'ulimit -n 64; exec "$@"', "sh", FUELDBG, "replay", saved, "--calls")
    assert "after 302 others\nAll 11 receipts match" in done.stdout


def test_reports_a_difference_from_the_node():
    def cheaper(data):
        data["transaction"]["status"]["receipts"][-1]["gasUsed"] = "5"

    with mock_node(changing("transaction", cheaper)) as server:
        done = replay("transfer", server, "--batch", status=1)
    assert "receipt 10 (ScriptResult) has gas 28237 here and 5 on the node" in done.stderr
    assert "The receipts differ" in done.stdout


def test_an_unreachable_node():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"127.0.0.1:{unused.getsockname()[1]}"
        error = fueldbg("replay", IDS["first"], "--node", url, status=1).stderr
    assert f"the node at http://{url} cannot be reached: Connection refused" in error


@capped
def test_a_slow_node():
    released = threading.Event()
    try:
        message = refusal(lambda *_: released.wait(60) and None, "--timeout", 1)
    finally:
        released.set()
    assert "did not answer in time" in message


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (401, b"", "HTTP status 401: it wants other credentials"),
        (302, b"", "HTTP status 302: it redirects"),
        (502, b"<html>", "HTTP status 502"),
        (200, b"<html>", "not GraphQL's JSON"),
        (200, b"[" * 100000, "not GraphQL's JSON"),
        (200, b'{"data": {}}', "does not say its version"),
        (
            200,
            b'{"errors": [{"message": "busy\\u001b[2J"}]}',
            "refused a GraphQL query: busy\\x1b[2J",
        ),
    ],
    ids=range(7),
)
def test_a_bad_reply(status, body, message):
    assert message in refusal(lambda _, handler: handler.send(status, body))


def test_a_reply_that_is_cut_short():
    def cut(_, handler):
        handler.send(200, b"{", **{"Content-Length": 100, "Connection": "close"})

    assert "closed the connection before its reply was complete" in refusal(cut)


@pytest.mark.parametrize("announced", [True, False])
@capped
def test_an_oversized_reply(announced):
    def flood(_, handler):
        if announced:
            handler.send(200, b"", **{"Content-Length": 1 << 30})
        else:
            handler.send(200, gzip.compress(bytes(129 << 20), 1), **{"Content-Encoding": "gzip"})

    assert "larger than the limit of 128 MiB" in refusal(flood)


def test_a_paged_reply():
    def first_page(data):
        del data["block"]["transactions"][2:]

    assert "paged or partial reply: not all 5 transactions" in refusal(
        changing("block", first_page)
    )


@capped
def test_too_many_old_blocks():
    def many(data):
        data["storageReadReplay"] += [
            {"column": "7", "key": f"{n:08x}", "value": "00"} for n in range(2001)
        ]

    assert "past the limit of 2000" in refusal(changing("storageReadReplay", many))


def test_an_unsupported_version():
    answer = changing("nodeInfo", lambda data: data["nodeInfo"].update(nodeVersion="0.41.9"))
    assert "is fuel-core 0.41.9, an unsupported version" in refusal(answer)


@pytest.mark.parametrize("version", ["0.49.0", "0.100.1", "1.0.0"])
def test_a_newer_version_gets_a_note(version):
    answer = changing("nodeInfo", lambda data: data["nodeInfo"].update(nodeVersion=version))
    with mock_node(answer) as server:
        assert f"{version}, newer than" in replay("first", server, "--calls").stderr


def test_a_node_without_history():
    reply = {"errors": [{"message": "`--historical-execution` is required for this operation"}]}
    assert "has no history for block 2" in refusal(changing("storageReadReplay", lambda _: reply))


@pytest.mark.parametrize(
    ("name", "message"),
    [("unknown", "does not know the transaction"), ("deploy", "is not a script transaction")],
)
def test_nothing_to_replay(node, name, message):
    assert message in replay(name, node, status=1).stderr


SECRETS = ["alice", "s3cr/t", "s3cr%2Ft", "keyinthepath", "keyinthequery"]


def with_credentials(server):
    return server.url.replace("//", "//alice:s3cr%2Ft@") + "/keyinthepath/graphql?key=keyinthequery"


def test_credentials_reach_the_node_alone(node, tmp_path):
    saved = tmp_path / "saved"
    done = fueldbg("replay", IDS["first"], "--node", with_credentials(node), "--save", saved)
    path, headers, _ = node.requests[0]
    assert path == "/keyinthepath/graphql?key=keyinthequery"
    assert base64.b64decode(headers["Authorization"].split()[1]) == b"alice:s3cr/t"
    assert not [s for s in SECRETS if s in done.stdout + done.stderr + saved.read_text()]


def test_credentials_that_a_server_echoes_are_hidden():
    def echo(_, handler):
        text = f"no {handler.path} for alice:s3cr/t with {handler.headers['Authorization']}"
        return {"errors": [{"message": text}]}

    with mock_node(echo) as server:
        done = fueldbg("replay", IDS["first"], "--node", with_credentials(server), status=1)
    assert "no /***/graphql?***=*** for ***:*** with Basic ***" in done.stderr


@pytest.mark.parametrize(
    "url", ["http://alice:s3cr/t@127.0.0.1:1", "ftp://alice:s3cr@127.0.0.1:1", "http://alice:s3cr@"]
)
def test_a_bad_url_is_not_quoted(url):
    error = fueldbg("replay", IDS["first"], "--node", url, status=1).stderr
    assert "the node's URL" in error and "alice" not in error and "s3cr" not in error


def secure_node(certificate, address="127.0.0.1"):
    """Makes itself a certificate for that address."""
    key = certificate.with_suffix(".key")
    kind = ["-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    names = ["-subj", "/CN=node", "-addext", f"subjectAltName=IP:{address}"]
    run("openssl", "req", *kind, *names, "-keyout", key, "-out", certificate)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    return mock_node(tls=tls)


def test_an_https_node_must_be_trusted(tmp_path, monkeypatch):
    with secure_node(tmp_path / "node.pem") as server:
        command = ["replay", IDS["first"], "--calls", "--node", with_credentials(server)]
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        untrusted = fueldbg(*command, status=1).stderr
        monkeypatch.setenv("SSL_CERT_FILE", "node.pem")
        unreadable = fueldbg(*command, status=1).stderr
        assert server.requests == []
        assert "receipts match" in fueldbg(*command, cwd=tmp_path).stdout
    assert re.search("not trusted .*self.signed.*SSL_CERT_FILE", untrusted)
    assert re.search("trusted certificates do not load .*node.pem", unreadable)
    assert not [secret for secret in SECRETS if secret in untrusted + unreadable]


def test_a_trusted_certificate_of_another_host(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "node.pem"))
    with secure_node(tmp_path / "node.pem", "127.0.0.2") as server:
        assert re.search("not trusted .*name", replay("first", server, status=1).stderr)
        assert server.requests == []


def test_https_to_a_node_that_speaks_http(node):
    url = node.url.replace("http", "https")
    assert "did not agree on TLS" in fueldbg("replay", IDS["first"], "--node", url, status=1).stderr


def test_libcurl_is_not_loaded_at_start():
    needed = run("readelf", "--dynamic", BUILD / "libexec/fueldbg/fueldbg-host").stdout
    assert "libglib" in needed and "curl" not in needed


@pytest.mark.parametrize("name", ["proxy", "chunked"])
def test_loaded_code_has_source_values_and_history(name, node, debug_object):
    script = ["break withdraw", "continue", "next", "step", "finish", "next", "step", "backtrace"]
    script += ["print storage.operations", "continue", "reverse-continue", "print account"]
    output = replay(name, node, "-e", debug_object("vault"), *commands(*script), status=1).stdout
    assert frames(output)[:2] == ["debit main.sw:101", "withdraw main.sw:125"]
    assert re.search(r"^Value returned = \d+$", output, re.M)
    assert "Failure: require failed: VaultError::InsufficientFunds" in output
    assert re.search(r"^storage.operations = [12]$", output, re.M) and "\naccount = 3\n" in output
