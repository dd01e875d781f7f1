"""The daemon: its life, its watching, and its clients, good and bad."""

import contextlib
import json
import os
import resource
import shutil
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from caps import capped
from dap_client import Editor, Refused
from harness import FUELDBG, RECORDED, SWAY, TIMEOUT, commands, fueldbg
from processes import children_of, is_alive, running_daemon, wait_until, waiting_simulator
from projects import take_forc_runs

MONEY = SWAY / "orders/src/money.sw"


@pytest.fixture
def daemon(sway):
    with running_daemon() as process:
        yield process


def runtime_file(suffix):
    return Path(os.environ["XDG_RUNTIME_DIR"], f"fueldbg/daemon.{suffix}")


def status():
    return json.loads(fueldbg("daemon", "status", "--json").stdout)


def settled_package(converted):
    def look():
        (package,) = status()["packages"]
        return package if package["converted"] == converted and not package["converting"] else None

    return wait_until(look)


def forc_build(package, profile="debug"):
    """Leaves what the user's own forc would."""
    out = package / "out" / ("release" if profile == "release" else "debug")
    out.mkdir(parents=True, exist_ok=True)
    return shutil.copy(
        RECORDED / package.name / profile / "program.bin", out / f"{package.name}.bin"
    )


def connect():
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(TIMEOUT)
    connection.connect(str(runtime_file("socket")))
    return connection


def ask(data):
    with connect() as connection, connection.makefile() as replies:
        with contextlib.suppress(BrokenPipeError):
            connection.sendall(data)
        return json.loads(replies.readline())


def request_line(name, **members):
    identity = {"token": runtime_file("token").read_text(), "version": status()["version"]}
    return json.dumps({"request": name} | identity | members).encode() + b"\n"


def request(name, **members):
    return ask(request_line(name, **members))


def test_there_is_one_private_daemon_until_it_is_stopped(daemon):
    assert f"pid {daemon.pid}" in fueldbg("daemon", "status").stdout
    assert "running already" in fueldbg("daemon", status=1).stderr
    for path in (runtime_file("socket"), runtime_file("token"), runtime_file("token").parent):
        assert path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO) == 0
    fueldbg("daemon", "stop")
    assert not runtime_file("socket").exists()
    assert daemon.wait(TIMEOUT) == 0
    for action in ("status", "stop"):
        assert "no daemon is running" in fueldbg("daemon", action, status=1).stderr


def test_it_goes_into_the_background(sway):
    fueldbg("daemon", "--background", cwd=sway / "orders/src")
    try:
        assert [it["path"] for it in status()["packages"]] == [str(sway / "orders")]
    finally:
        fueldbg("daemon", "stop")


def test_bad_usage_is_explained(tmp_path):
    assert "did you mean status" in fueldbg("daemon", "stauts", status=2).stderr
    assert "no Forc.toml" in fueldbg("daemon", tmp_path, status=1).stderr
    deep = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path / ("x" * 100))}
    assert "too long" in fueldbg("daemon", env=deep, status=1).stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_it_with_its_sessions_and_builds(daemon, sway, debug_object, ending):
    forc_build(sway / "orders")
    fueldbg("daemon", "watch", sway / "orders", env=os.environ | {"FAKE_FORC_HOOK": "sleep 600"})
    with Editor() as editor, connect():
        editor.run_to(debug_object("orders"), MONEY, 13)
        children = wait_until(lambda: len(found := children_of(daemon.pid)) == 2 and found)
        daemon.send_signal(ending)
        editor.wait("terminated")
        assert editor.finish() == (1, "fueldbg: the daemon was stopped\n")
        assert daemon.wait(TIMEOUT) == 0
    assert not any(map(is_alive, children))
    assert not runtime_file("socket").exists()


def test_each_new_build_is_converted_and_can_be_looked_up(daemon, sway):
    orders = sway / "orders"
    fueldbg("daemon", "watch", cwd=orders)
    settled_package(0)
    for count, profile in enumerate(["debug", "release", "tests"], 1):
        shutil.rmtree(orders / "out", ignore_errors=True)
        bytecode = forc_build(orders, profile)
        assert settled_package(count)["failure"] is None
        assert take_forc_runs(sway) == [f"orders {profile}"]
        stored = fueldbg("daemon", "lookup", bytecode).stdout.strip()
        fueldbg("verify", stored)

    expected = json.loads(
        fueldbg("addr2line", "-e", stored, "-fi", "--output-style=JSON", "0x800").stdout
    )
    answer = json.loads(fueldbg("daemon", "lookup", "--json", Path(stored).stem, "0x800").stdout)
    assert [(it["file"], it["line"]) for it in answer["stacks"][0]] == [
        (it["FileName"], it["Line"]) for it in expected[0]["Symbol"]
    ]
    assert "no object" in fueldbg("daemon", "lookup", "ab" * 32, status=1).stderr
    fueldbg("daemon", "unwatch", sway)
    assert status()["packages"] == []


def test_a_build_that_cannot_be_converted_is_reported_and_the_next_is_tried(daemon, sway):
    Path(forc_build(sway / "orders")).write_bytes(b"not this package's code")
    fueldbg("daemon", "watch", sway / "orders")
    wait_until(lambda: "no longer compile" in fueldbg("daemon", "status").stdout)
    forc_build(sway / "orders")
    assert settled_package(1)["failure"] is None
    shutil.rmtree(sway / "orders")
    wait_until(lambda: status()["packages"] == [])


@pytest.mark.parametrize("with_daemon", [True, False])
def test_attach_finds_the_source_of_a_plain_forc_build(sway, with_daemon):
    with running_daemon() if with_daemon else contextlib.nullcontext():
        with waiting_simulator("--script", forc_build(sway / "orders")) as (_, address):
            script = commands("break money.sw:13", "continue", "backtrace")
            assert "#1 share" in fueldbg("attach", address, *script, cwd=sway / "orders").stdout
        if with_daemon:
            settled_package(1)


def test_an_editor_sees_the_same_with_and_without_it(daemon, sway):
    def conversation(*options):
        with Editor([FUELDBG, "dap", *options], cwd=sway) as editor:
            editor.run_to("orders", sway / "orders/src/money.sw", 13)
            served_here = bool(children_of(editor.process.pid))
            editor.values(editor.scopes()["Locals"])
            editor.move("stepOut")
        return served_here, editor.received

    fueldbg("build", sway / "orders")
    (first_here, first), (second_here, second) = conversation(), conversation("--no-daemon")
    assert (first_here, second_here) == (False, True)
    assert first == second
    assert (status()["editors"], status()["editors_served"]) == (0, 1)
    assert [it["path"] for it in status()["packages"]] == [str(sway / "orders")]


def test_many_editors_work_at_once_and_leave_nothing_behind(daemon, debug_object):
    def session(_):
        with Editor(checked=False) as editor:
            editor.run_to(program, MONEY, 13)
            editor.move("next")
            return editor.evaluate("product")

    def descriptors():
        return len(os.listdir(f"/proc/{daemon.pid}/fd"))

    program = debug_object("orders")
    before = descriptors()
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(session, range(20))) == ["5000000"] * 20
    assert status()["editors_served"] == 20
    wait_until(lambda: descriptors() == before and not children_of(daemon.pid))


@capped
def test_bad_clients_and_objects_disturb_no_other(daemon, sway, debug_object, tmp_path):
    damaged = tmp_path / "damaged.debug"
    damaged.write_bytes(debug_object("orders").read_bytes()[:5000])
    with Editor() as good, Editor() as deaf, Editor() as building, Editor() as bad, connect():
        good.run_to(debug_object("orders"), MONEY, 13)
        deaf.launch(debug_object("crunch"))
        deaf.set_breakpoints(SWAY / "crunch/src/main.sw", {"line": 36, "logMessage": "{multiple}"})
        deaf.send("configurationDone")
        building.initialize()
        building.send("launch", program=str(sway / "vault"), env={"FAKE_FORC_HOOK": "sleep 600"})
        building.wait("progressStart")

        with pytest.raises(Refused, match="damaged.debug"):
            bad.launch(damaged)
        bad.write(b"nonsense\r\n\r\n")
        assert bad.finish()[0] == 1
        assert "error" in ask(b"\xff nonsense\n")
        assert "over the limit" in ask(b"x" * (5 << 20))["error"]
        assert "token" in request("stop", token="0" * 64)["error"]
        assert "version" in request("dap", version="0")["error"]
        assert "no such request" in request("other")["error"]
        assert "over the limit" in request("lookup", code="0" * 64, addresses=[0] * 4097)["error"]

        good.move("next")
        assert good.where() == ("scale", 14)
        for editor in (deaf, building):
            editor.process.kill()
            editor.process.wait()
        wait_until(lambda: len(children_of(daemon.pid)) == 1)


def test_a_kill_leaves_no_process_and_a_usable_store(daemon, sway):
    with Editor() as editor:
        editor.run_to(sway / "orders", sway / "orders/src/money.sw", 13)
        forc_build(sway / "crunch")
        fueldbg(
            "daemon", "watch", sway / "crunch", env=os.environ | {"FAKE_FORC_HOOK": "sleep 600"}
        )
        children = wait_until(lambda: len(found := children_of(daemon.pid)) == 2 and found)
        daemon.kill()
        assert "lost the daemon" in editor.finish()[1]
    daemon.wait()
    wait_until(lambda: not any(map(is_alive, children)))

    with Editor() as alone:
        alone.run_to(sway / "orders", sway / "orders/src/money.sw", 13)
    with running_daemon(sway / "crunch"):
        settled_package(1)
        assert status()["objects"] == 2


def test_an_editor_does_without_a_daemon_that_is_stuck(daemon):
    daemon.send_signal(signal.SIGSTOP)
    with Editor() as editor:
        try:
            editor.initialize()
        finally:
            daemon.send_signal(signal.SIGCONT)
        assert status()["editors_served"] == 0
        editor.request("threads")


@capped
def test_the_number_of_packages_is_limited(daemon, tmp_path):
    for number in range(1025):
        (tmp_path / f"many/{number}").mkdir(parents=True)
        (tmp_path / f"many/{number}/Forc.toml").touch()
    assert "the limit" in fueldbg("daemon", "watch", tmp_path / "many", status=1).stderr
    assert len(status()["packages"]) == 1024


def test_a_full_daemon_says_so_and_further_editors_work_alone(cap, debug_object):
    cap.memory = 12 << 30  # of addresses, nearly all for the threads' untouched stacks
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    with running_daemon() as daemon, contextlib.ExitStack() as idle_editors:
        streams = [idle_editors.enter_context(it).fileno() for it in socket.socketpair()]
        line = request_line("dap")
        wait_until(lambda: len(os.listdir(f"/proc/{daemon.pid}/task")) == 1)
        for _ in range(1024):
            connection = idle_editors.enter_context(connect())
            connection.sendall(line)
            assert connection.recv(100) == b"{}\n"
            socket.send_fds(connection, [b"."], streams)
        assert "is full, with 1024 clients" in fueldbg("daemon", "status", status=1).stderr
        with Editor() as editor:
            editor.run_to(debug_object("orders"), MONEY, 13)
            assert children_of(editor.process.pid)
        connection.close()
        wait_until(lambda: fueldbg("daemon", "status", status=None).returncode == 0)


def test_a_relative_path_to_forc_starts_where_it_was_given(daemon, sway, tmp_path):
    (tmp_path / "forc").symlink_to(os.environ["FUELDBG_FORC"])
    forc_build(sway / "orders")
    environment = os.environ | {"FUELDBG_FORC": "./forc"}
    fueldbg("daemon", "watch", sway / "orders", env=environment, cwd=tmp_path)
    assert request("settle", wait=True) == {"converting": False}
    [package] = status()["packages"]
    assert (package["failure"], package["converted"]) == (None, 1)
