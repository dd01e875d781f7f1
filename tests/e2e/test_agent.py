"""What the agent in fuel-sim does for a host, seen through Google's protobuf library."""

import collections
import io
import os
import sys

import pytest
from fuel_asm import FP, HP, ONE, PC, SP, SSP, ZERO, op
from harness import RECORDED, run
from vm_cases import cases
from wire import (
    CLIENT_FOLDER,
    GENERATED,
    client,
    const,
    listening,
    pb,
    place,
    register,
    trace,
)

SCRIPT, ranges = client.SCRIPT, client.ranges
ORDERS = "orders/release/prices_the_sample_order"
VAULT = "vault/release/deposits_then_withdraws"


def program(name):
    return cases("programs")[name]


def at(*offsets):
    return ranges((offset, offset + 4) for offset in offsets)


def stops_until(host, reason, motion=pb.FORWARD):
    stops = []
    while (stop := host.resume(motion)).reason != reason:
        stops.append(stop)
    return stops


def traced(case):
    with listening(case) as target:
        return trace(*target.attach())


def busiest(stops, code):
    places = collections.Counter(place(stop) for stop in stops[:-1])
    return next(offset for (owner, offset), _ in places.most_common() if owner == code)


def test_the_example_client_drives_a_whole_run():
    with listening(None, "--script", RECORDED / "orders/debug/program.bin") as target:
        environment = os.environ | {"PYTHONPATH": GENERATED.name}
        done = run(sys.executable, CLIENT_FOLDER / "client.py", target.address, 4, env=environment)
        outcome = target.outcome()
    assert done.stdout.splitlines() == [
        "breakpoint 1 at 0x4 after 1 instructions",
        f"succeeded after {outcome['steps']} instructions",
    ]
    assert outcome["receipts"][1]["ReturnData"]["data"] == list((17366).to_bytes(8, "big"))


def test_a_breakpoint_set_before_its_contract_runs_is_hit_both_ways():
    case = program(VAULT)
    contract = bytes.fromhex(case["state"]["contracts"][0]["contract_id"])
    stops = traced(case)
    offset = busiest(stops, contract)
    expected = [(s.count, s.registers) for s in stops[:-1] if place(s) == (contract, offset)]
    with listening(case) as target:
        host, _ = target.attach()
        host.set_trap(7, code=contract, ranges=at(offset))
        forward = stops_until(host, pb.ENDED)
        backward = stops_until(host, pb.ARRIVED, pb.BACKWARD)
        assert target.outcome() == case["expect"]
    assert len(expected) > 3
    assert [(stop.count, stop.registers) for stop in forward] == expected
    assert [(stop.count, stop.registers) for stop in backward] == expected[::-1]
    assert [(s.hits[0].id, s.hits[0].hits) for s in forward[:2]] == [(7, 1), (7, 2)]
    assert [mapping.kind for mapping in forward[0].mappings] == [pb.SCRIPT, pb.CONTRACT]


@pytest.mark.parametrize(
    "kind", ["PREDICATE", "LOADED_CONTRACT", "LOADED_BLOB", "LOADED_MEMORY"], ids=str.lower
)
def test_a_breakpoint_waits_for_code_of_every_kind(kind):
    family = "predicate/" if kind == "PREDICATE" else "code/ldc/"
    for name, case in cases("vectors").items():
        if not name.startswith(family):
            continue
        for stop in traced(case)[1:-1]:
            mapping = stop.mappings[-1]
            if mapping.kind != pb.CodeKind.Value(kind) or stop.registers[PC] < mapping.address:
                continue
            code, offset = place(stop)
            with listening(case) as target:
                host, _ = target.attach()
                host.set_trap(1, code=code, ranges=at(offset))
                hit = host.resume()
                word = host.read(pb.MEMORY, address=hit.registers[PC], length=4)
                assert (hit.count, hit.registers) == (stop.count, stop.registers)
                assert host.read(pb.CODE, id=code)[offset : offset + 4] == word
            return
    pytest.fail("no recorded case runs such code")


def test_conditions_and_skips_are_settled_in_the_agent():
    stops = traced(program(ORDERS))
    offset = busiest(stops, SCRIPT)
    visits = [stop for stop in stops[:-1] if place(stop) == (SCRIPT, offset)]
    gas_left = register(9) + const(visits[0].registers[9]) + bytes([pb.OP_LT])
    with listening(program(ORDERS)) as target:
        host, _ = target.attach()
        host.set_trap(1, code=SCRIPT, ranges=at(offset), condition=gas_left, skip=1)
        stop = host.resume()
        assert (stop.count, stop.hits[0].hits, stop.hits[0].faulted) == (visits[2].count, 2, False)

        host.ask(clear_traps=1)
        host.set_trap(2, condition=const(1 << 25) + bytes([pb.OP_LOAD, 8]))
        faulted = host.resume()
        assert (faulted.count, faulted.hits[0].faulted) == (stop.count + 1, True)


def test_a_step_with_a_frame_rule_passes_over_a_contract_call():
    stops = traced(program(VAULT))
    call = next(stop.count - 1 for stop in stops if stop.registers[FP])
    back = next(stop for stop in stops[call + 1 :] if not stop.registers[FP])
    with listening(program(VAULT)) as target:
        host, _ = target.attach()
        host.resume(pb.SEEK, count=call)
        frame_rule = register(FP) + const(0) + bytes([pb.OP_EQ])
        host.set_trap(1, ranges=ranges([(0, 1 << 26)]), condition=frame_rule)
        assert host.resume().count == back.count
        assert host.resume(pb.BACKWARD).count == call


@pytest.mark.parametrize("watches", [1, 40])
def test_a_memory_watch_stops_after_each_change_and_going_back_before_it(watches):
    with listening(program(ORDERS)) as target:
        host, _ = target.attach()
        start = host.resume(count=100)
        address, size = start.registers[SSP], 400
        assert address + size <= start.registers[SP]
        seen, changes = host.read(pb.MEMORY, address=address, length=size), []
        for count in range(101, 900):
            host.resume(count=count)
            now = host.read(pb.MEMORY, address=address, length=size)
            changes += [count] * (now != seen)
            seen = now

        host.resume(pb.SEEK, count=100)
        bounds = [*range(address, address + 8 * watches, 8), address + size]
        host.set_trap(1, pb.MEMORY_CHANGE, ranges=ranges(zip(bounds, bounds[1:], strict=False)))
        assert len(changes) > 2
        assert [host.resume().count for _ in changes] == changes
        assert [host.resume(pb.BACKWARD).count + 1 for _ in changes] == changes[::-1]


def test_new_memory_is_no_change_to_a_watch(tmp_path):
    script = tmp_path / "script.bin"
    words = [op("MOVI", 16, 16), op("ALOC", 16), op("SW", HP, ZERO, 0), op("SW", HP, ONE, 1)]
    script.write_bytes(b"".join(words) + op("RET", ONE))
    top = 1 << 26
    with listening(None, "--script", script) as target:
        host, _ = target.attach()
        host.set_trap(1, pb.MEMORY_CHANGE, ranges=ranges([(top - 16, top - 8)]))
        host.set_trap(2, pb.MEMORY_CHANGE, ranges=ranges([(top - 8, top)]))
        [stop] = stops_until(host, pb.ENDED)
    assert (stop.count, [hit.id for hit in stop.hits]) == (4, [2])


@pytest.mark.parametrize("others", [0, 40])
def test_a_slot_watch_sees_each_new_value(others):
    case = program(VAULT)
    change = case["expect"]["storage"][0]
    contract, key = bytes.fromhex(change["contract_id"]), bytes.fromhex(change["key"])
    with listening(case) as target:
        host, _ = target.attach()
        untouched = b"".join(bytes([number + 1]) * 32 for number in range(others))
        host.set_trap(1, pb.SLOT_CHANGE, code=contract, keys=untouched + key)
        values = []
        while host.resume().reason == pb.TRAPPED:
            values.append(host.read(pb.STORAGE, id=contract, key=key).hex())
    assert values[-1] == change["value"]
    assert all(old != new for old, new in zip(values, values[1:], strict=False))


def test_traps_below_the_least_neither_fire_nor_count():
    with listening(program(VAULT)) as target:
        host, _ = target.attach()
        host.set_trap(1, pb.CALL)
        host.set_trap(2, pb.RETURN)
        assert [hit.id for hit in host.resume(least_trap=2).hits] == [2]
        assert host.resume(pb.BACKWARD, least_trap=2).count == 0
        assert [(hit.id, hit.hits) for hit in host.resume().hits] == [(1, 1)]


def test_receipts_and_code_are_reported_once_and_can_be_muted():
    case = program(VAULT)
    kinds = [next(iter(receipt)) for receipt in case["expect"]["receipts"]]
    with listening(case) as target:
        host, _ = target.attach()
        host.set_trap(1, pb.LOG)
        host.set_trap(2, pb.CALL)
        stopped_at = [kinds[stop.receipts - 1] for stop in stops_until(host, pb.ENDED)]
        assert stopped_at == [kind for kind in kinds if kind in ("Call", "LogData", "Log")]
        receipts = [event.receipt for event in host.reports if event.HasField("receipt")]
        assert [receipt.index for receipt in receipts] == list(range(len(kinds)))
        assert len(host.reports) == len(kinds) + kinds.count("Call")
        log = kinds.index("LogData")
        data = bytes(case["expect"]["receipts"][log]["LogData"]["data"])
        assert receipts[log].encoded.endswith(data)
        assert host.read(pb.RECEIPT, address=log) == receipts[log].encoded

        host.reports.clear()
        host.ask(clear_traps=0)
        host.resume(pb.SEEK, count=0)
        assert host.resume(mute=0xFFFFFFFF & ~(1 << pb.LOG)).reason == pb.ENDED
        assert [kinds[e.receipt.index] for e in host.reports] == ["LogData"] * kinds.count(
            "LogData"
        )


def test_a_trap_for_new_code_leaves_out_what_the_host_knows():
    case = program("router/release/spreads_a_deposit")
    known = [SCRIPT]
    with listening(case) as target:
        host, _ = target.attach()
        host.set_trap(1, pb.ENTER, keys=SCRIPT)
        while (stop := host.resume()).reason == pb.TRAPPED:
            known.append(stop.mappings[-1].id)
            assert place(stop) == (known[-1], 0)
            host.ask(clear_traps=1)
            host.set_trap(1, pb.ENTER, keys=b"".join(known))
    deployed = [contract["contract_id"] for contract in case["state"]["contracts"]]
    assert sorted(code.hex() for code in known[1:]) == sorted(deployed)


@pytest.mark.parametrize(
    ("name", "trigger", "phase", "kind"),
    [
        ("orders/debug/fails_at_second_assert", pb.REVERT, pb.REVERTING, "Revert"),
        ("orders/debug/overflows_in_inlined_code", pb.PANIC, pb.PANICKING, "Panic"),
    ],
)
def test_a_failure_stops_at_its_instruction_with_the_state_intact(name, trigger, phase, kind):
    case = program(name)
    with listening(case) as target:
        host, _ = target.attach()
        host.set_trap(1, trigger)
        stop = host.resume()
        assert (stop.phase, stop.count) == (phase, case["expect"]["steps"] - 1)
        assert stop.registers[PC] == case["expect"]["receipts"][-2][kind]["pc"]
        assert bool(stop.panic_reason) == (kind == "Panic")
        assert host.resume().phase == pb.FAILED
        again = host.resume(pb.BACKWARD)
        assert (again.phase, again.count, again.registers) == (phase, stop.count, stop.registers)
        before = host.resume(pb.SEEK, count=stop.count)
        assert (before.phase, before.registers) == (pb.READY, stop.registers)
        assert target.outcome() == case["expect"]


def test_a_write_becomes_part_of_history():
    case = program(VAULT)
    contract = bytes.fromhex(case["state"]["contracts"][0]["contract_id"])
    slot = {"id": contract, "key": b"k" * 32}
    with listening(case) as target:
        host, _ = target.attach()
        stop = host.resume(count=50)
        cell = {"address": stop.registers[SSP] - 8}
        old = host.read(pb.MEMORY, length=8, **cell)
        host.write(pb.MEMORY, b"12345678", **cell)
        host.write(pb.STORAGE, b"value", **slot)
        host.write(pb.REGISTERS, (77).to_bytes(8, "big"), address=8 * 45)

        assert host.resume(pb.SEEK, count=49).registers[45] != 77
        assert host.read(pb.MEMORY, length=8, **cell) == old
        assert host.resume(count=51).registers[45] == 77
        assert host.read(pb.MEMORY, length=8, **cell) == b"12345678"
        assert host.read(pb.STORAGE, **slot) == b"value"

        host.resume(pb.SEEK, count=20)
        host.write(pb.MEMORY, old, **cell)  # an earlier write makes a new future
        assert host.resume(count=51).registers[45] != 77
        with pytest.raises(client.RefusedError, match="INVALID"):
            host.write(pb.REGISTERS, bytes(8), address=8)
        assert target.outcome() == case["expect"]


def test_a_write_at_a_panic_lets_the_instruction_run_again():
    with listening(program("orders/debug/overflows_in_inlined_code")) as target:
        host, _ = target.attach()
        host.set_trap(1, pb.PANIC)
        stop = host.resume()
        word = int.from_bytes(host.read(pb.MEMORY, address=stop.registers[PC], length=4), "big")
        host.write(pb.REGISTERS, bytes(8), address=8 * (word >> 12 & 63))
        after = host.resume(count=stop.count + 1)
    assert (after.phase, after.registers[PC]) == (pb.READY, stop.registers[PC] + 4)


def test_going_back_crosses_many_checkpoints():
    case = program("crunch/release/checksum_matches")
    with listening(case) as target:
        host, _ = target.attach()
        marks = [host.resume(count=count) for count in (1, 70_000, 2_500_000, 3_700_000)]
        assert host.resume().count == case["expect"]["steps"]
        for mark in marks[::-1] + marks:
            assert host.resume(pb.SEEK, count=mark.count).registers == mark.registers
        host.set_trap(1, code=SCRIPT, ranges=at(place(marks[0])[1]))
        assert host.resume(pb.BACKWARD, count=1000).count == 1000
        assert host.resume().reason == pb.ENDED
        assert host.resume(pb.BACKWARD).count == 1
        assert target.outcome() == case["expect"]


def test_a_search_is_exact_when_a_large_heap_makes_checkpoints_sparse(tmp_path):
    script = tmp_path / "script.bin"
    # Allocates 8 MiB and touches it, then counts $r16 down from 250,000 and stores each value.
    words = [op("MOVI", 16, 1 << 17), op("SLLI", 16, 16, 6), op("ALOC", 16), op("MCL", HP, 16)]
    words += [op("MOVI", 16, 250_000), op("SUBI", 16, 16, 1), op("SW", HP, 16), op("JNZI", 16, 5)]
    words += [op("RET", ONE)]
    script.write_bytes(b"".join(words))
    heap = (1 << 26) - (8 << 20)
    with listening(None, "--script", script) as target:
        host, _ = target.attach()
        for left in (1, 5_461, 5_462, 49_152, 249_999):
            host.ask(clear_traps=0)
            assert host.resume().phase == pb.SUCCEEDED
            condition = register(16) + const(left) + bytes([pb.OP_EQ])
            host.set_trap(
                1, pb.MEMORY_CHANGE, ranges=ranges([(heap, heap + 8)]), condition=condition
            )
            assert host.resume(pb.BACKWARD).count == 3 * (250_000 - left) + 3
            host.set_trap(2, code=SCRIPT, ranges=at(20))
            assert host.resume(pb.BACKWARD).count == 3 * (250_000 - left) + 2


def test_a_profile_adds_up_to_the_gas_used():
    case = program(VAULT)
    with listening(case) as target:
        host, _ = target.attach()
        assert host.resume(profile=True).reason == pb.ENDED
        data = host.read(pb.PROFILE)
    stream, records = io.BytesIO(data), []
    while length := stream.read(1):  # every record is shorter than 128 bytes
        records.append(pb.ProfileRecord.FromString(stream.read(length[0])))
    samples = [record.sample for record in records if record.HasField("sample")]
    assert sum(sample.count for sample in samples) == case["expect"]["steps"]
    gas_used = case["expect"]["receipts"][-1]["ScriptResult"]["gas_used"]
    assert sum(sample.gas for sample in samples) == gas_used
    assert [r.code.kind for r in records if r.HasField("code")] == [pb.SCRIPT, pb.CONTRACT]
    calls = [record.call for record in records if record.HasField("call")]
    assert len(calls) == sum("Call" in receipt for receipt in case["expect"]["receipts"])
    assert {(call.contract, call.code, call.returned) for call in calls} == {(1, 1, True)}
    assert calls[0].method == "deposit"
    assert sum(call.gas for call in calls) == sum(it.gas for it in samples if it.code == 1)


def test_a_batch_answers_each_read_by_itself():
    with listening(program(ORDERS)) as target:
        host, stop = target.attach()
        reads = [
            pb.Access(space=pb.REGISTERS, address=8 * PC, length=8),
            pb.Access(space=pb.MEMORY, address=1 << 25, length=8),
            pb.Access(space=pb.CODE, id=SCRIPT),
            pb.Access(space=pb.CODE, id=b"short"),
            pb.Access(space=pb.STORAGE, id=SCRIPT, key=SCRIPT),
            pb.Access(space=99),
        ]
        replies = host.batch(*(pb.Request(read=read) for read in reads))
    statuses = [pb.Status.Name(reply.status) for reply in replies]
    assert statuses == ["OK", "ABSENT", "OK", "INVALID", "ABSENT", "UNSUPPORTED"]
    assert int.from_bytes(replies[0].data, "big") == stop.registers[PC]
    assert replies[2].data == bytes(program(ORDERS)["tx"]["Script"]["body"]["script"])
