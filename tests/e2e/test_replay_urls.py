"""A node's URL: its credentials reach the node and nothing else; and TLS."""

import base64
import re
import ssl

import pytest
from harness import fueldbg, run
from mock_node import mock_node, refusing
from replay_fixtures import IDS, refusal, replay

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


def test_other_urls_in_a_nodes_error_are_hidden():
    words = "no answer from url (https://bob:pw@provider.example/v3/k3y?token=t0k3n) today"
    message = refusal(lambda *_: refusing(words)(None))
    assert message.endswith("no answer from url (https://provider.example/... today")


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
