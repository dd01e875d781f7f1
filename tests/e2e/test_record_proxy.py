"""`record --node` passes on what a node would have got, and no more."""

import http.client
import json
import socket

import pytest
from harness import fueldbg
from traffic_fixtures import GREETING, echo_server, proxy


@pytest.fixture
def server():
    with echo_server() as running:
        yield running


def ask(port, method="POST", path="/v1/graphql", body=GREETING, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request(method, path, body, {"X-Client": "page"} | headers)
    reply = connection.getresponse()
    return reply.status, json.loads(reply.read())


def test_requests_and_replies_pass_unchanged(server):
    with proxy(server.url) as (_, port):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        headers = {"Origin": "https://app.example", "Content-Type": "application/json"}
        for method, path, body in [
            ("OPTIONS", "/v1/graphql", ""),
            ("POST", "/v1/graphql", GREETING + " " * (2 << 20)),
            ("GET", "/v1/health", ""),
        ]:
            connection.request(method, path, body or None, headers)
            reply = connection.getresponse()
            seen = json.loads(reply.read())
            assert (seen["method"], seen["path"], seen["body"]) == (method, path, body)
            seen["headers"].pop("Content-Length", None)
            assert seen["headers"] == headers | {"Host": f"127.0.0.1:{server.server_port}"}
            assert reply.headers.get_all("Access-Control-Allow-Origin") == ["http://localhost:3000"]


def test_events_come_one_by_one(server):
    with proxy(server.url) as (_, port):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("POST", "/v1/graphql-sub", GREETING, {"X-Client": "page"})
        reply = connection.getresponse()
        assert reply.read(9) == b"data: 1\n\n"
        server.proceed.set()
        assert reply.read() == b"data: 2\n\n"


def test_it_leads_only_to_the_node(server):
    with proxy(server.url) as (_, port):
        for path in ("/admin", "/v1/../admin", f"{server.url}/v1/graphql"):
            assert ask(port, path=path, Host="localhost")[0] == 404
        assert ask(port, Host="rebound.example")[0] == 403
        with socket.create_connection(("127.0.0.1", port)) as raw:
            raw.sendall(b"\x16\x03\x01 no HTTP")
            assert raw.makefile().readline().startswith("HTTP/1.1 400")
    assert server.seen == []


def test_credentials_are_for_pages_on_this_machine(server):
    url = server.url.replace("//", "//me:hunter2@")
    with proxy(url) as (_, port):
        assert ask(port, Origin="https://app.example")[0] == 403
        assert server.seen == []
        assert "Authorization" in ask(port, Origin="http://localhost:5173")[1]["headers"]


def test_a_node_that_is_down():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with proxy(f"http://me:hunter2@127.0.0.1:{closed.getsockname()[1]}") as (_, port):
            status, reply = ask(port)
    assert status == 502 and "Connection refused" in reply["errors"][0]["message"]
    assert "hunter2" not in str(reply)


def test_a_port_that_is_taken(server):
    done = fueldbg("record", "--listen", server.server_port, "--node", server.url, status=1)
    assert "Address already in use" in done.stderr
