"""A node on loopback that answers with the replies of a real fuel-core.

tests/node/record.py makes the recording, and must run again when a query changes.
"""

import contextlib
import functools
import json
import lzma
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def recording_path(series):
    return Path(__file__).with_name(f"node_replies-{series}.json.xz")


@functools.cache
def recording(series="0.48"):
    """`transactions` has an id or a payload for each name, and `replies` one for each query."""
    return json.loads(lzma.decompress(recording_path(series).read_bytes()))


def recorded_reply(query, series="0.48"):
    unknown = {"errors": [{"message": "this query was not recorded"}]}
    return json.loads(json.dumps(recording(series)["replies"].get(query, unknown)))


def changing(field, change, series="0.48"):
    """An answer in which `change` has edited or replaced each reply that has this field."""

    def answer(query, _):
        reply = recorded_reply(query, series)
        if field in (reply.get("data") or {}):
            return change(reply["data"]) or reply
        return reply

    return answer


def refusing(message):
    return lambda _: {"errors": [{"message": message}]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        query = self.body["query"]
        self.server.requests.append((self.path, self.headers, query))
        with contextlib.suppress(ConnectionError):
            reply = self.server.answer(query, self)
            if reply is not None:
                self.send(200, json.dumps(reply).encode())

    def send(self, status, body, **headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def mock_node(answer=lambda query, _: recorded_reply(query), tls=None):
    """`answer(query, handler)` returns the reply, or None if it has used the handler itself.

    With `tls`, an ssl.SSLContext, the node speaks HTTPS.
    """
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.requests = answer, []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()
