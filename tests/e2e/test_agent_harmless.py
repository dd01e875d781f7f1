"""Whatever a host or a stranger does, short of writing, the program's result is the same."""

import contextlib
import json
import os
import random
import signal
import socket
import stat
from pathlib import Path

import pytest
from caps import MIB, capped
from fuel_asm import HP, SP, SSP, op
from harness import FUEL_SIM, RECORDED, ROOT, TIMEOUT, run
from vm_cases import cases
from wire import client, const, listening, pb, place, register

SEED = int(os.environ.get("TEST_SEED", "1"))
SHARDS = 8
ORDERS = "orders/release/prices_the_sample_order"


def random_trap(rng, stop, slots):
    trigger = rng.choice([pb.INSTRUCTION] * 4 + [pb.MEMORY_CHANGE] * 2 + list(pb.Trigger.values()))
    trap = pb.Trap(id=rng.randint(1, 4), trigger=trigger, skip=rng.choice([0, 0, 3]))
    if trigger == pb.INSTRUCTION:
        trap.code, offset = place(stop) or (b"", 0)
        start = max(0, offset + 4 * rng.randint(-10, 40))
        trap.ranges = client.ranges([(start, start + 4 * rng.choice([1, 1, 5, 1000]))])
    elif trigger == pb.MEMORY_CHANGE:
        start = max(0, stop.registers[rng.choice([SSP, SP, HP])] + 8 * rng.randint(-8, 8))
        trap.ranges = client.ranges([(start, start + rng.choice([1, 8, 64]))])
    elif trigger == pb.SLOT_CHANGE:
        trap.code, trap.keys = rng.choice(slots)
    if rng.random() < 0.3:
        trap.condition = register(rng.randrange(64)) + const(1) + bytes([pb.OP_AND])
    return trap


def meddle(rng, case, target):
    """Sets traps, steps and rewinds at random. A moment must look the same at each visit."""
    changes = case["expect"]["storage"]
    slots = [(bytes.fromhex(c["contract_id"]), bytes.fromhex(c["key"])) for c in changes]
    slots = slots or [(client.SCRIPT, client.SCRIPT)]
    host, stop = target.attach()
    seen, length = {}, case["expect"]["steps"] + 20
    for _ in range(rng.randint(5, 40)):
        match rng.randrange(8):
            case 0 | 1:
                host.ask(set_trap=random_trap(rng, stop, slots))
            case 2:
                host.ask(clear_traps=rng.randint(0, 4))
            case 3:
                stop = host.resume(count=stop.count + rng.randint(1, 8))
            case 4:
                stop = host.resume(pb.SEEK, count=rng.choice([rng.randrange(length), *seen]))
            case 5:
                before, stop = stop, host.resume(pb.BACKWARD)
                assert stop.count < before.count or stop.count == 0
            case _:
                stop = host.resume(mute=rng.getrandbits(8), profile=rng.random() < 0.2)
        if stop.phase == pb.READY:
            state = stop.registers, stop.receipts, stop.mappings
            assert seen.setdefault(stop.count, state) == state, case["name"]
    if rng.random() < 0.5:
        host.ask(detach=True)


@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize("kind", ["programs", "vectors"])
def test_every_recorded_case_ends_the_same_under_random_debugging(kind, shard):
    for name, case in list(cases(kind).items())[shard::SHARDS]:
        with listening(case) as target:
            meddle(random.Random(f"{SEED} {name}"), case, target)
            assert target.outcome() == case["expect"], name


@pytest.mark.parametrize("junk", [False, True], ids=["dies", "sends junk"])
def test_a_host_that_breaks_at_a_random_byte_changes_nothing(junk):
    rng = random.Random(SEED)
    programs = [case for name, case in cases("programs").items() if "crunch" not in name]
    for case in programs * 2:
        with listening(case) as target:
            host, stop = target.attach()
            requests = []
            for _ in range(6):
                requests.append(pb.Request(set_trap=random_trap(rng, stop, [(bytes(32),) * 2])))
                requests.append(pb.Request(resume=pb.Resume(motion=rng.randrange(3))))
            stream = b"".join(map(client.frame, requests))
            stream = stream[: rng.randrange(len(stream))] + rng.randbytes(200 * junk)
            with contextlib.suppress(ConnectionError):
                for start in range(0, len(stream), 50):
                    host.socket.sendall(stream[start : start + 50])
            assert target.outcome() == case["expect"], case["name"]


@capped
def test_bad_requests_are_refused_and_the_connection_lives():
    with listening(cases("programs")[ORDERS]) as target:
        host, _ = target.attach()
        host.socket.sendall(bytes([3, 0x98, 0x06, 1]))  # field 99
        assert host.read_reply().status == pb.UNSUPPORTED
        replies = host.batch(
            pb.Request(set_trap=pb.Trap(id=1, ranges=bytes(host.hello.max_request))),
            pb.Request(set_trap=pb.Trap(id=0)),
            pb.Request(set_trap=pb.Trap(id=1, ranges=b"odd")),
            pb.Request(set_trap=pb.Trap(id=1, trigger=pb.MEMORY_CHANGE)),
            pb.Request(set_trap=pb.Trap(id=1, trigger=77)),
            pb.Request(resume=pb.Resume(motion=9)),
            pb.Request(resume=pb.Resume(motion=pb.BACKWARD, count=5)),
        )
        expected = [pb.TOO_LARGE, *[pb.INVALID] * 3, *[pb.UNSUPPORTED] * 2, pb.INVALID]
        assert [reply.status for reply in replies] == expected

        large = pb.Request(set_trap=pb.Trap(id=1, ranges=bytes(host.hello.max_request - 64)))
        fitting = host.hello.trap_memory // host.hello.max_request
        statuses = [reply.status for reply in host.batch(*[large] * (fitting + 1))]
        assert statuses[0] == pb.OK and statuses[-1] == pb.FULL
        host.ask(clear_traps=1)
        assert host.resume().phase == pb.SUCCEEDED


def is_closed(peer):
    with contextlib.suppress(ConnectionResetError):
        return peer.input.read() == b""
    return True


@capped
def test_a_stranger_learns_nothing_and_cannot_keep_the_host_out():
    case = cases("programs")[ORDERS]
    with listening(case) as target:
        attempts = [
            pb.Request(read=pb.Access(space=pb.REGISTERS, length=8)),
            pb.Request(detach=True),
            pb.Request(login=pb.Login()),
            pb.Request(login=pb.Login(token=target.token[:-1])),
            pb.Request(login=pb.Login(token=b"x" * len(target.token))),
        ]
        for attempt in attempts:
            stranger = target.connect()
            assert stranger.batch(attempt) == [pb.Reply(status=pb.DENIED)]
            assert is_closed(stranger)

        def crowd():
            for _ in range(100):
                target.connect().socket.sendall(b"\x20half a request")

        crowd()
        oldest, newest = target.clients[-65], target.clients[-64]
        assert is_closed(oldest)
        newest.socket.sendall(b"\xff" * 32)
        assert newest.read_reply().status == pb.MALFORMED
        host, stop = target.attach()
        assert stop.count == 0
        crowd()
        with pytest.raises(client.RefusedError, match="BUSY"):
            target.attach()
        listener = target.connect()
        assert host.resume().phase == pb.SUCCEEDED
        host.ask(detach=True)
        assert is_closed(listener)
        assert target.outcome() == case["expect"]


def test_the_token_file_is_private_and_goes_with_the_agent():
    with listening(cases("programs")[ORDERS]) as target:
        path = Path(os.environ["XDG_RUNTIME_DIR"], f"fueldbg/agent-{target.port}.token")
        assert [stat.S_IMODE(p.stat().st_mode) for p in (path, path.parent)] == [0o600, 0o700]
        target.attach()
        target.outcome()
    assert not path.exists()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_agent_and_takes_its_token_file(ending):
    with listening(cases("programs")[ORDERS]) as target:
        target.process.send_signal(ending)
        assert target.process.wait(TIMEOUT) == -ending
    assert list(Path(os.environ["XDG_RUNTIME_DIR"]).rglob("*.token")) == []


def test_a_token_in_the_environment_leaves_no_file(monkeypatch):
    monkeypatch.setenv("FUELDBG_TOKEN", "open sesame")
    with listening(cases("programs")[ORDERS]) as target:
        assert target.connect().log_in(b"open sesame").count == 0
        assert list(Path(os.environ["XDG_RUNTIME_DIR"]).rglob("*.token")) == []


@capped
def test_a_host_attaches_to_a_running_program_pauses_detaches_and_returns(tmp_path):
    endless, chain = tmp_path / "endless.bin", tmp_path / "chain.json"
    endless.write_bytes(op("ADDI", 16, 16, 1) + op("JI", 0))
    config = json.loads((ROOT / "tests/vm/chain_config.json").read_text())
    [parameters] = config["consensus_parameters"].values()
    [limits] = parameters["tx_params"].values()
    limits["max_gas_per_tx"] = 1 << 60
    chain.write_text(json.dumps(config))
    with listening(None, "--script", endless, "--chain", chain, "--no-wait") as target:
        host, first = target.attach()
        assert first.count > 0
        host.ask(resume=pb.Resume())
        with pytest.raises(client.RefusedError, match="RUNNING"):
            host.write(pb.REGISTERS, bytes(8), address=8 * 16)
        host.ask(pause=True)
        paused = host.wait()
        assert (paused.reason, paused.registers[16]) == (pb.PAUSED, (paused.count + 1) // 2)

        host.set_trap(1, code=client.SCRIPT)
        host.ask(detach=True)
        host, second = target.attach()
        assert first.count < paused.count < second.count
        assert host.resume(count=second.count + 10).reason == pb.ARRIVED  # the trap is gone
        # Far enough that there are too many checkpoints to keep.
        for count in (10, 80_000_000, 79_999_998, 131_072, 65_536, 40_000_000):
            assert host.resume(pb.SEEK, count=count).registers[16] == count // 2


def test_large_checkpoints_are_thinned_out(cap, tmp_path):
    cap.memory = 512 * MIB
    script = tmp_path / "script.bin"
    # Allocates 32 MiB, then counts for as long as its gas lasts.
    words = [op("MOVI", 17, 1 << 17), op("SLLI", 17, 17, 8), op("ALOC", 17), op("NOOP")]
    script.write_bytes(b"".join([*words, op("ADDI", 16, 16, 1), op("JI", 4)]))
    with listening(None, "--script", script) as target:
        host, _ = target.attach()
        host.resume(count=4_000_000)
        # Each of these leaves a checkpoint, and together they would pass the cap.
        for count in range(3_800_000, 0, -200_000):
            assert host.resume(pb.SEEK, count=count).registers[16] == (count - 4) // 2


def test_a_bad_or_busy_address_gets_one_message():
    command = [FUEL_SIM, "run", "--script", RECORDED / "orders/debug/program.bin", "--listen"]
    assert "is not an address" in run(*command, "4000", status=2).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run(*command, f"127.0.0.1:{taken.getsockname()[1]}", status=1)
    assert len(done.stderr.splitlines()) == 1 and "already in use" in done.stderr
