"""DAP: launching, attaching, the order of events, and input that is not DAP."""

import copy
import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from caps import capped
from dap_client import Editor, Refused, framed
from harness import BUILD, FUELDBG, RECORDED, SWAY, fueldbg, run
from processes import children_of, is_alive, wait_until, waiting_simulator
from projects import take_forc_runs
from vm_cases import cases

MAIN = SWAY / "orders/src/main.sw"
MONEY = SWAY / "orders/src/money.sw"
ORDERS = RECORDED / "orders/debug/program.bin"
COMPILE_ERROR = """error
  --> {path}:11:47
   |
11 |     let crab = 1;
   |         ^^^^ Variable "twice" does not exist in this scope.
   |
____

  Aborting due to 1 error.
"""


def names(editor):
    return [message.get("event") or message["command"] for message in editor.received]


def test_a_script_runs_to_its_end_in_the_order_of_the_specification(debug_object):
    with Editor() as editor:
        editor.launch(debug_object("orders"))
        assert editor.move("configurationDone") is None
    assert names(editor) == [
        *("initialize", "initialized", "launch", "configurationDone"),
        *("output", "output", "exited", "terminated", "disconnect"),
    ]
    log, result = editor.events("output")
    assert log["output"] == "log: Invoice { goods: 15895, tax: 1145, shipping: 705 }\n"
    assert (log["source"]["path"], log["line"]) == (str(MAIN), 32)
    assert "returned 17366" in result["output"]
    assert editor.events("exited") == [{"exitCode": 0}]


def test_the_configuration_may_come_before_the_launch(debug_object):
    with Editor() as editor:
        editor.initialize()
        (early,) = editor.set_breakpoints(MONEY, 13)
        assert (early["verified"], early["reason"]) == (False, "pending")
        editor.request("configurationDone")
        editor.launch(debug_object("orders"))
        changed = editor.wait("breakpoint")["body"]["breakpoint"]
        assert (changed["id"], changed["verified"]) == (early["id"], True)
        assert editor.wait("stopped")["body"]["hitBreakpointIds"] == [early["id"]]


def test_stop_on_entry_stops_at_the_first_statement(debug_object):
    with Editor() as editor:
        editor.launch(debug_object("orders"), stopOnEntry=True)
        assert editor.move("configurationDone")["reason"] == "entry"
        assert editor.where() == ("main", 30)


def test_as_forc_debug_it_runs_the_tests_of_the_file(sway):
    main = sway / "orders/src/main.sw"
    with Editor([BUILD / "bin/forc-debug", "--serve"]) as editor:
        editor.run_to(main, main, 41, type="sway", request="launch", name="Debug Sway")
        assert editor.where() == ("prices_the_sample_order", 41)
        editor.set_breakpoints(main, 49)
        editor.request("setExceptionBreakpoints", filters=[])
        editor.move("continue")
        assert editor.request("threads")["threads"] == [{"id": 1, "name": "shipping_is_capped"}]
        assert editor.move("continue") is None
    verdicts = re.findall(r"^test (\w+) \.\.\. (\w+)", editor.output(), re.M)
    assert list(map(list, verdicts)) == [
        ["prices_the_sample_order", "ok"],
        ["shipping_is_capped", "ok"],
        ["fails_at_second_assert", "FAILED"],
        ["overflows_in_inlined_code", "FAILED"],
        ["rejects_an_empty_order", "ok"],
    ]
    assert "fails_at_second_assert (" in editor.output(), "a failure comes with its backtrace"
    assert "3 passed; 2 failed" in editor.output()
    assert editor.events("exited") == [{"exitCode": 101}]


def test_forc_debug_without_serve_hands_over_to_the_original(tmp_path):
    original = tmp_path / "forc-debug"
    original.write_text('#!/bin/sh\necho "original $1"\n')
    original.chmod(0o755)
    ours = BUILD / "bin/forc-debug"
    both = os.environ | {"PATH": f"{ours.parent}:{tmp_path}"}
    assert run(ours, "URL", env=both).stdout == "original URL\n"
    assert "--serve" in run(ours, env=os.environ | {"PATH": str(ours.parent)}, status=2).stderr
    assert "fueldbg" in run(ours, "--version").stdout


def test_a_predicate_takes_arguments(sway):
    with Editor(cwd=sway) as editor:
        arguments = [4242, "Claim { tier: 1, amount: 500 }"]
        editor.run_to("gate", sway / "gate/src/main.sw", 34, args=arguments)
        assert editor.evaluate("claim") == "Claim { tier: 1, amount: 500 }"
        editor.request("setExceptionBreakpoints", filters=[])
        editor.set_breakpoints(sway / "gate/src/main.sw")
        assert editor.move("continue") is None
    assert editor.events("exited") == [{"exitCode": 1}]


def test_a_transaction_file_is_launched(debug_object, tmp_path):
    transaction = copy.deepcopy(cases("programs")["orders/debug/overflows_in_inlined_code"]["tx"])
    transaction["Script"]["body"]["script"] = list(ORDERS.read_bytes())
    (tmp_path / "tx.json").write_text(json.dumps(transaction))
    with Editor() as editor:
        objects = [str(debug_object("orders"))]
        editor.run_to("tx.json", MONEY, 13, cwd=str(tmp_path), objects=objects)
        assert editor.where() == ("scale", 13)


def test_no_debug_passes_breakpoints_and_failures(debug_object):
    with Editor() as editor:
        editor.launch(debug_object("orders", "tests"), test="fails_at_second_assert", noDebug=True)
        assert not editor.set_breakpoints(MONEY, 13)[0]["verified"]
        assert editor.move("configurationDone") is None


def test_a_build_shows_progress_and_restart_repeats_it_only_after_an_edit(sway):
    money = sway / "orders/src/money.sw"
    with Editor() as editor:
        first = editor.run_to(sway / "orders", money, 13)
        assert names(editor).index("progressStart") < names(editor).index("progressEnd")
        assert "Compiling script orders" in editor.output()
        editor.move("next")
        assert take_forc_runs(sway) == ["orders debug"]
        assert editor.move("restart") == first
        assert take_forc_runs(sway) == []
        money.write_text(money.read_text() + "// edited\n")
        assert editor.move("restart") == first
        assert take_forc_runs(sway) == ["orders debug"]
        assert "sourceReference" not in editor.frames()[0]["source"]
        assert len(children_of(editor.process.pid)) == 1


def test_a_compile_error_comes_with_its_position_in_utf16(sway, tmp_path):
    path = sway / "awkward/src/odd dir/unicode.sw"
    (tmp_path / "error").write_text(COMPILE_ERROR.format(path=path))
    hook = {"FAKE_FORC_HOOK": f"cat {tmp_path}/error >&2; false"}
    with Editor() as editor:
        with pytest.raises(Refused, match=r"unicode\.sw:11:47.*does not exist"):
            editor.launch(sway / "awkward", env=hook)
        assert "^^^^" in editor.output()
        link = editor.events("output")[-1]
        assert (link["source"]["path"], link["line"], link["column"]) == (str(path), 11, 41)
        editor.launch(sway / "awkward")


@pytest.mark.parametrize("command", ["cancel", "terminate"])
def test_a_build_can_be_called_off(sway, command):
    with Editor() as editor:
        editor.initialize()
        launch = editor.send(
            "launch", program=str(sway / "orders"), env={"FAKE_FORC_HOOK": "sleep 600"}
        )
        progress = editor.wait("progressStart")["body"]["progressId"]
        interruption = editor.send(command, progressId=progress)
        with pytest.raises(Refused, match="^cancelled$"):
            editor.response(launch)
        editor.response(interruption)
        assert children_of(editor.process.pid) == []


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ({}, "needs a `program`"),
        ({"program": "/no/such/file.sw"}, "/no/such/file.sw"),
        ({"program": 7}, "`program` must be a string"),
        ({"program": str(MAIN), "args": "1 2"}, "`args` must be a list"),
        ({"program": str(MAIN), "stopOnEntry": "yes"}, "true or false"),
    ],
)
def test_a_bad_configuration_is_explained(arguments, reason):
    with Editor() as editor:
        editor.initialize()
        with pytest.raises(Refused, match=reason):
            editor.request("launch", **arguments)


def test_attach_finds_source_restarts_and_leaves_the_program_running(debug_object):
    with waiting_simulator("--script", ORDERS) as (simulator, address):
        with Editor() as editor:
            editor.initialize()
            with pytest.raises(Refused, match="token"):
                editor.request("attach", address=address, token="wrong")
            host, port = address.split(":")
            editor.request("attach", host=host, port=int(port), program=str(debug_object("orders")))
            editor.set_breakpoints(MAIN, 31)
            editor.move("configurationDone")
            editor.move("next")
            editor.move("restart")
            assert editor.where() == ("main", 31)
        returned = json.loads(simulator.communicate()[0])["receipts"][1]["ReturnData"]["data"]
    assert bytes(returned) == (17366).to_bytes(8, "big")


def test_code_with_no_object_shows_as_disassembly_and_a_lost_agent_ends_the_session():
    with waiting_simulator("--script", ORDERS) as (simulator, address), Editor() as editor:
        editor.initialize()
        editor.request("attach", address=address, stopOnEntry=True)
        editor.move("configurationDone")
        editor.move("next")
        (frame,) = editor.frames()
        assert (frame["name"], "source" in frame) == ("script+0x4", False)
        simulator.kill()
        editor.wait("terminated")
        assert "connection" in editor.output()


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL, None])
def test_no_simulator_outlives_the_adapter(debug_object, ending):
    with Editor() as editor:
        editor.run_to(debug_object("orders"), MONEY, 13)
        (simulator,) = children_of(editor.process.pid)
        if ending:
            editor.process.send_signal(ending)
        else:
            editor.process.stdin.close()
        assert editor.finish() == (-ending if ending == signal.SIGKILL else 0, "")
        wait_until(lambda: not is_alive(simulator))


def test_sources_that_are_gone_come_from_the_object_and_moved_ones_are_recognized(sway, tmp_path):
    saved = tmp_path / "orders.debug"
    fueldbg("build", sway / "orders", "-o", saved)
    moved = Path(shutil.move(sway / "orders", tmp_path / "elsewhere"))
    with Editor() as editor:
        editor.launch(saved, stopOnEntry=True)
        editor.move("configurationDone")
        source = editor.frames()[0]["source"]
        text = editor.request("source", source=source, sourceReference=source["sourceReference"])
        assert text["content"] == MAIN.read_text()
        body = editor.request("setBreakpoints", source=source, breakpoints=[{"line": 31}])
        assert body["breakpoints"][0]["verified"]
        editor.move("continue")

        assert editor.set_breakpoints(moved / "src/money.sw", 13)[0]["verified"]
        editor.move("continue")
        assert editor.frames()[-2]["source"] == {"name": "main.sw", "path": f"{moved}/src/main.sw"}


def test_frames_keep_the_editors_spelling_of_a_linked_folder(sway, tmp_path):
    link = tmp_path / "link"
    link.symlink_to(sway)
    with Editor() as editor:
        editor.run_to(link / "orders", link / "orders/src/money.sw", 13)
        assert editor.frames()[2]["source"]["path"] == f"{link}/orders/src/pricing.sw"


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff\xfe", b"[" * 5000, b'{"seq":1,"type":"event","event":"x"}']
    + [b'{"seq":1,"type":"request"}', b'{"seq":1,"type":"request","command":"next","arguments":3}'],
    ids=range(8),
)
def test_a_body_that_is_no_request_gets_an_error_and_the_conversation_goes_on(body):
    with Editor() as editor:
        editor.write(framed(body))
        assert "not a request" in editor.receive()["message"]
        editor.initialize()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", "no Content-Length"),
        (b"Content-Length: 4194305\r\n\r\n", "over the limit"),
        (b"x" * 2000, "over the limit"),
        (b"Content-Length: 9\r\n\r\n{}", "middle of a message"),
    ],
    ids=range(4),
)
@capped
def test_a_broken_stream_ends_the_adapter_with_a_message(data, reason):
    assert reason in fueldbg("dap", input=data.decode(), status=1).stderr


def test_requests_out_of_turn_are_refused(debug_object):
    with Editor() as editor:
        with pytest.raises(Refused, match="must come first"):
            editor.request("threads")
        editor.initialize()
        for command in ("next", "stackTrace", "pause", "restart", "variables", "disassemble"):
            with pytest.raises(Refused, match="no program has been launched"):
                editor.request(command)
        with pytest.raises(Refused, match="not supported"):
            editor.request("goto")
        editor.launch(debug_object("orders"))
        with pytest.raises(Refused, match="already"):
            editor.launch(debug_object("orders"))
        editor.move("configurationDone")
        with pytest.raises(Refused, match="has ended"):
            editor.request("continue")


@capped
def test_the_streams_may_be_files_and_a_flood_of_requests_is_answered(tmp_path):
    commands = ["initialize", *["threads"] * 5000]
    requests = [{"seq": n + 1, "type": "request", "command": it} for n, it in enumerate(commands)]
    (tmp_path / "in").write_bytes(b"".join(framed(json.dumps(it).encode()) for it in requests))
    run("sh", "-c", '"$0" dap <in >out', FUELDBG, cwd=tmp_path)
    assert (tmp_path / "out").read_text().count('"success":true') == len(commands)
