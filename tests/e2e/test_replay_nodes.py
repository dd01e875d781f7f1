"""Replay from nodes that are slow, busy, behind, old or broken; and the cache of blocks."""

import gzip
import itertools
import json
import os
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest
from caps import MIB, capped
from harness import BUILD, FUELDBG, fueldbg, run
from mock_node import changing, mock_node, recorded_reply, refusing
from replay_fixtures import IDS, refusal, replay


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
        (200, b"<html>", "not GraphQL's JSON"),
        (200, b"[" * 100000, "not GraphQL's JSON"),
        (200, b'{"data": {}}', "does not say its version"),
        (
            200,
            b'{"errors": [{"message": "busy\\u001b[2J"}]}',
            "refused a GraphQL query: busy\\x1b[2J",
        ),
    ],
    ids=range(6),
)
def test_a_bad_reply(status, body, message):
    assert message in refusal(lambda _, handler: handler.send(status, body))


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


@pytest.mark.parametrize(
    ("name", "message"),
    [("unknown", "does not know the transaction"), ("deploy", "is not a script transaction")],
)
def test_nothing_to_replay(node, name, message):
    assert message in replay(name, node, status=1).stderr


def test_libcurl_is_not_loaded_at_start():
    needed = run("readelf", "--dynamic", BUILD / "libexec/fueldbg/fueldbg-host").stdout
    assert "libglib" in needed and "curl" not in needed


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("`--historical-execution` is required for this operation", "Start it again with that"),
        (
            "The historical database doesn't have history for the requested height 0x1",
            "pruned the state of that time. Use an archive node",
        ),
        ("Not supported version `3`. Expected version is `34`", "WebAssembly executor"),
    ],
)
def test_why_a_node_cannot_run_a_block_again(words, advice):
    message = refusal(changing("storageReadReplay", refusing(words)))
    assert "cannot run block 2 again" in message and advice in message and words in message


@pytest.mark.parametrize(("latest", "cause"), [(9, "regenesis"), (1, "lags behind")])
def test_a_block_that_the_node_does_not_find(latest, cause):
    def answer(query, _):
        if "latestBlock{height}" in query:
            return {"data": {"chain": {"latestBlock": {"height": str(latest)}}}}
        return changing("storageReadReplay", refusing("resource was not found"))(query, _)

    assert cause in refusal(answer)


def test_a_transaction_that_was_squeezed_out():
    def answer(query, handler):
        if not query.startswith("subscription"):
            return recorded_reply(query)
        assert handler.path == "/v1/graphql-sub"
        event = json.dumps({"data": {"statusChange": {"reason": "its time ran out"}}})
        return handler.send(200, f":keep-alive\n\ndata:{event}\n\n".encode())

    message = refusal(answer, name="unknown")
    assert "squeezed the transaction out of its pool" in message and "its time ran out" in message


def failing_at_first(*failures, word=""):
    """An answer that meets the first queries which have the word with these."""
    failures = list(failures)

    def answer(query, handler):
        return failures.pop(0)(handler) if failures and word in query else recorded_reply(query)

    return answer


def status(code, **headers):
    return lambda handler: handler.send(code, b"<html>", **headers)


def cut_short(handler):
    body = b'{"data":{"storageReadReplay":[{"column":"2","key":"0x'
    handler.send(200, body, **{"Content-Length": 1000, "Connection": "close"})


@pytest.mark.parametrize(
    ("word", "failure"),
    [
        ("storageReadReplay", status(408)),
        ("nodeInfo", status(429)),
        ("rawPayload", status(503)),
        ("storageReadReplay", cut_short),
        ("isScript", lambda _: {"data": {"transaction": None}}),
        ("isScript", lambda _: {"data": {"transaction": {"isScript": True, "status": None}}}),
        ("rawPayload", lambda _: {"data": {"block": None}}),
        ("rawPayload", refusing("The required fuel block height is higher than the current")),
        ("storageReadReplay", refusing("resource was not found in table `FuelBlocks`")),
    ],
    ids=range(9),
)
def test_a_node_that_is_busy_or_behind_is_asked_again(word, failure):
    with mock_node(failing_at_first(failure, word=word)) as server:
        assert "receipts match" in replay("transfer", server, "--calls").stdout
    assert sum(word in query for _, _, query in server.requests) == 2


def test_a_node_is_told_which_block_it_must_have():
    def answer(query, handler):
        required[query] = handler.body.get("extensions")
        return recorded_reply(query)

    required = {}
    with mock_node(answer) as server:
        replay("transfer", server, "--calls")
    [extension] = [value for query, value in required.items() if "storageReadReplay" in query]
    assert extension == {"required_fuel_block_height": 2}


def test_retry_after_is_obeyed():
    def answer(query, handler):
        times.append(time.monotonic())
        return busy(query, handler)

    times, busy = [], failing_at_first(status(429, **{"Retry-After": 1}))
    with mock_node(answer) as server:
        replay("first", server, "--calls")
    assert times[1] - times[0] >= 1


def test_a_long_retry_after_is_not_waited_for():
    message = refusal(lambda _, handler: status(429, **{"Retry-After": 3600})(handler))
    assert "HTTP status 429" in message and "asks for a wait of 3600 s" in message


def test_retries_come_to_an_end():
    assert "HTTP status 502 (tried 6 times)" in refusal(lambda _, handler: status(502)(handler))


def peak_memory(*arguments):
    process = subprocess.Popen([FUELDBG, *arguments], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    _, code, usage = os.wait4(process.pid, 0)
    assert code == 0 and "receipts match" in output
    return usage.ru_maxrss << 10


def test_repeated_reads_take_no_memory():
    """A node lists the code of a 100 kB contract twice for each of 350 calls."""
    read = {"column": "1", "key": "0x" + "c0" * 32, "value": "0x" + "47" * 100_000}
    repeated = (json.dumps(read) + ",").encode()

    def answer(query, handler):
        if "storageReadReplay" not in query:
            return recorded_reply(query)
        start, end = json.dumps(recorded_reply(query)).encode().split(b"[", 1)
        size = len(start) + 1 + repeats * len(repeated) + len(end)
        handler.send(200, start + b"[", **{"Content-Length": size})
        for piece in itertools.chain([repeated] * repeats, [end]):
            handler.wfile.write(piece)
        return None

    peaks = []
    for name, repeats in (("just_deployed", 1), ("transfer", 700)):  # noqa: B007
        with mock_node(answer) as server:
            peaks.append(peak_memory("replay", IDS[name], "--node", server.url, "--calls"))
    assert peaks[1] < peaks[0] + 40 * MIB


def cached_blocks():
    return list(Path(os.environ["XDG_CACHE_HOME"], "fueldbg/blocks").iterdir())


def test_a_second_replay_of_a_block_needs_no_node():
    with mock_node() as server:
        first = replay("transfer", server, "--calls").stdout
        server.requests.clear()
        assert replay("transfer", server, "--calls").stdout == first
        assert len(server.requests) == 1
    assert replay("transfer", server, "--calls").stdout == first
    assert "receipts match" in fueldbg("replay", IDS["over_limit"], "--calls").stdout
    assert len(cached_blocks()) == 1


def test_a_chain_that_was_begun_anew_is_not_taken_from_the_cache(node):
    def move(data):
        data["transaction"]["status"].get("block", {})["id"] = "0x" + "77" * 32

    replay("first", node, "--calls")
    with mock_node(changing("transaction", move)) as server:
        assert "Fetching block 2" in replay("first", server, "--calls").stderr


def test_a_damaged_block_in_the_cache_is_fetched_again(node):
    replay("first", node, "--calls")
    [block] = cached_blocks()
    block.write_bytes(block.read_bytes()[:-1000])
    assert "Fetching block 2" in replay("first", node, "--calls").stderr


def test_the_cache_keeps_the_latest_blocks(node):
    replay("first", node, "--calls")
    [oldest] = cached_blocks()
    os.utime(oldest, (1, 1))
    for number in range(199):
        oldest.with_name(f"{number}.block").touch()
    replay("overflow", node, "--calls")
    assert len(cached_blocks()) == 200 and not oldest.exists()
