"""A server that passes for a node as far as HTTP goes, and suites of a few lines of Python."""

import contextlib
import http.server
import json
import re
import signal
import socket
import subprocess
import sys
import textwrap
import threading

from harness import FUELDBG, TIMEOUT

GREETING = json.dumps({"query": "query { nodeInfo { nodeVersion } }"})
PRELUDE = f"""
import http.client, json, os, signal, socket, sys
GREETING = {GREETING!r}
def post(connection, body=GREETING, path="/v1/graphql"):
    connection.request("POST", path, body, {{"X-Client": "suite"}})
    return json.loads(connection.getresponse().read())
"""


def suite(script, *arguments):
    return [sys.executable, "-uc", PRELUDE + textwrap.dedent(script), *map(str, arguments)]


class Echo(http.server.BaseHTTPRequestHandler):
    """Answers with what it got. A stream's second event waits for the server's `proceed`."""

    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        seen = {"method": self.command, "path": self.path, "body": body}
        seen |= {"port": self.client_address[1], "headers": dict(self.headers)}
        self.server.seen.append(seen)
        self.send_response(200)
        self.send_header("Access-Control-Allow-Origin", "http://localhost:3000")
        if self.path.endswith("-sub") and "X-Client" in self.headers:
            self.stream()
            return
        reply = json.dumps(seen).encode()
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_OPTIONS = do_POST

    def stream(self):
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.wfile.write(b"9\r\ndata: 1\n\n\r\n")
        self.server.proceed.wait()
        self.wfile.write(b"9\r\ndata: 2\n\n\r\n0\r\n\r\n")

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def echo_server(host="127.0.0.1"):
    class Server(http.server.ThreadingHTTPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET

        def handle_error(self, *_):
            """A client that is killed resets its connections."""

    with Server((host, 0), Echo) as server:
        server.seen, server.proceed = [], threading.Event()
        server.url = f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.proceed.set()
            server.shutdown()


@contextlib.contextmanager
def proxy(url, *options):
    """Gives the process and its port. Ctrl-C must end it well."""
    command = [FUELDBG, "record", "--listen", "0", "--node", url, *options]
    with subprocess.Popen(command, text=True, stderr=subprocess.PIPE) as process:
        try:
            line = process.stderr.readline()
            assert (port := re.search(r"Listening at http://127\.0\.0\.1:(\d+)/", line)), line
            yield process, int(port[1])
            process.send_signal(signal.SIGINT)
            messages = process.communicate(timeout=TIMEOUT)[1]
            assert process.returncode == 0, messages
        finally:
            process.kill()
