"""fuel-sim gives the results of fuel-vm, and clear messages for what it cannot run."""

import json

import fuel_asm as asm
import pytest
from caps import capped
from fuel_asm import CGAS, GGAS, ONE, ZERO, op
from harness import FUEL_SIM, RECORDED, ROOT, TOOLS, run

CONTRACT = "c0" * 32
CALL_DATA = bytes.fromhex(CONTRACT) + bytes(16)
CALLER = op("GTF", 16, ZERO, asm.GTF_SCRIPT_DATA) + op("CALL", 16, ZERO, 16, CGAS) + op("RET", ONE)
# Adds 1 to the word under the key that is the contract's own id, and reverts on reaching 3.
COUNTER = op("SRW", 16, 17, asm.FP) + op("ADDI", 16, 16, 1) + op("SWW", asm.FP, 17, 16)
COUNTER += op("MOVI", 17, 3) + op("JNEF", 16, 17, ZERO, 1) + op("RVRT", 16) + op("RET", 16)


@pytest.fixture
def simulate(tmp_path):
    def outcome(*more, **files):
        return json.loads(run(FUEL_SIM, "run", *asm.options(tmp_path, **files), *more).stdout)

    return outcome


@pytest.fixture
def refusal(tmp_path):
    def message(*more, status=1, **files):
        done = run(FUEL_SIM, "run", *asm.options(tmp_path, **files), *more, status=status)
        assert done.stdout == ""
        return done.stderr

    return message


def receipt(outcome, kind):
    return next(receipt[kind] for receipt in outcome["receipts"] if kind in receipt)


@pytest.mark.parametrize(("cases", "count"), [("programs", 40), ("vectors", 3000)])
def test_recorded_cases(cases, count):
    path = ROOT / f"tests/vm/{cases}.jsonl.xz"
    done = run(TOOLS / "vm-check", path, "--", FUEL_SIM, "run", timeout=1200)
    assert done.stdout.endswith(f"{count} passed, 0 failed\n")


def test_bytecode_runs_in_the_transaction_of_forc_test(simulate):
    outcome = simulate("--script", RECORDED / "orders/debug/program.bin")
    assert int.from_bytes(receipt(outcome, "ReturnData")["data"], "big") == 17366


def test_bytecode_can_call_the_contracts_of_the_state(simulate, tmp_path):
    script = op("GTF", 16, ONE, 0x225) + op("CALL", 16, ZERO, 16, CGAS) + op("RET", ONE)
    (tmp_path / "a script.bin").write_bytes(script)
    state = asm.state([asm.contract(CONTRACT, COUNTER)])
    assert len(simulate("--script", tmp_path / "a script.bin", state=state)["storage"]) == 1


def test_a_transaction_is_read_as_json_hex_or_bytes(simulate, tmp_path):
    script = op("GM", 16, 5) + op("GTF", 17, ZERO, 0x00E) + op("RETD", 16, 17)
    tx = asm.script_tx(script)
    outcome = simulate(tx=tx)
    canonical = bytes(receipt(outcome, "ReturnData")["data"])
    saved = "\ufeff" + json.dumps(tx, indent="\t").replace("\n", "\r\n")
    for content in (canonical, f"0x{canonical.hex().upper()}\r\n".encode(), saved.encode()):
        (tmp_path / "tx").write_bytes(content)
        assert simulate("--tx", tmp_path / "tx") == outcome


def test_the_trace_has_a_line_for_each_instruction(simulate, tmp_path):
    tx = asm.script_tx(op("MOVI", 16, 255) + op("DIV", 16, 16, ZERO), gas=16)
    simulate("--trace", tmp_path / "trace", tx=tx)
    assert (tmp_path / "trace").read_text().splitlines() == [
        "script 0 724000ff pc=2884 ggas=f cgas=f r16=ff",
        "script 4 12410000 ggas=e cgas=e",
    ]


def test_printed_text_goes_to_standard_error_with_escapes_shown(tmp_path):
    script = op("MOVI", 16, 1000) + op("GTF", 17, ZERO, asm.GTF_SCRIPT_DATA) + op("MOVI", 18, 7)
    tx = asm.script_tx(script + op("ECAL", 16, ONE, 17, 18) + op("RET", ONE), b"hi\x1b[2J\n")
    printed = run(FUEL_SIM, "run", *asm.options(tmp_path, tx=tx)).stderr
    assert printed.startswith("hi") and printed.endswith("[2J\n") and "\x1b" not in printed


def create_tx():
    fields = asm.script_tx(b"")["Script"]
    fields["body"] = {"bytecode_witness_index": 0, "salt": asm.ZEROS, "storage_slots": []}
    fields["outputs"] = [{"ContractCreated": {"contract_id": CONTRACT, "state_root": asm.ZEROS}}]
    return {"Create": fields | {"witnesses": [{"data": list(COUNTER)}]}}


def test_earlier_transactions_deploy_and_commit_unless_they_fail(simulate, tmp_path):
    call = asm.script_tx(CALLER, CALL_DATA, [CONTRACT])
    failing = asm.script_tx(CALLER[:-4] + op("RVRT", ONE), CALL_DATA, [CONTRACT])
    paths = asm.options(tmp_path, create=create_tx(), first=call, second=failing)[1::2]
    before = [word for path in paths for word in ("--before", path)]
    [slot] = simulate(*before, tx=call, block={})["storage"]
    assert (slot["before"][:16], slot["value"][:16]) == (f"{1:016x}", f"{2:016x}")


def test_earlier_transactions_can_be_lines_of_hex(simulate, refusal, tmp_path):
    echo = op("GM", 16, 5) + op("GTF", 17, ZERO, 0x00E) + op("LOGD", ZERO, ZERO, 16, 17)
    files = {
        "tx": asm.script_tx(echo + CALLER, CALL_DATA, [CONTRACT]),
        "state": asm.state([asm.contract(CONTRACT, COUNTER)]),
    }
    line = bytes(receipt(simulate(**files), "LogData")["data"]).hex()
    earlier = tmp_path / "earlier"
    earlier.write_text(f"0x{line}\r\n\n{line}\n")
    assert receipt(simulate("--before", earlier, **files), "Revert")["ra"] == 3
    earlier.write_text(f"{line}\n\n{line[:-2]}\n")
    assert "earlier transaction 2: the transaction is cut" in refusal("--before", earlier, **files)


def test_a_program_sees_the_block_that_is_given(simulate, refusal):
    history = [{"height": 8, "id": "b8" * 32, "time": 80}]
    block = {"height": 9, "time": 90, "coinbase": "cb" * 32, "gas_price": 2, "history": history}
    script = op("BHEI", 16) + op("SUBI", 17, 16, 1) + op("TIME", 18, 16) + op("TIME", 19, 17)
    script += op("GM", 20, 7) + op("LOG", 16, 18, 19, 20) + op("MOVI", 21, 96) + op("ALOC", 21)
    script += op("CB", asm.HP) + op("ADDI", 22, asm.HP, 32) + op("BHSH", 22, 17)
    script += op("ADDI", 22, 22, 32) + op("BHSH", 22, 16) + op("RETD", asm.HP, 21)
    tx = asm.script_tx(script, max_fee=5)
    outcome = simulate(tx=tx, block=block)
    assert [receipt(outcome, "Log")[name] for name in ("ra", "rb", "rc", "rd")] == [9, 90, 80, 2]
    assert bytes(receipt(outcome, "ReturnData")["data"]).hex() == "cb" * 32 + "b8" * 32 + asm.ZEROS
    assert "reads block 8, which the history lacks" in refusal(tx=tx, block=block | {"history": []})


def test_change_pays_for_the_gas_that_was_used(simulate, refusal):
    change = {"Change": {"to": asm.ZEROS, "amount": 0, "asset_id": asm.ZEROS}}
    block = {"gas_price": 10**9}  # one coin for each gas

    def tx(first):
        coins, script = [asm.coin(10**6)], first + op("RET", ONE)
        return asm.script_tx(script, coins=coins, outputs=[change], gas=1000, max_fee=50_000)

    noop, log = (simulate(tx=tx(op(name)), block=block)["outputs"][0] for name in ("NOOP", "LOG"))
    assert 990_000 < noop["Change"]["amount"] == log["Change"]["amount"] + 123 - 1 < 10**6
    assert "the most that it can cost" in refusal(tx=tx(op("NOOP")), block={"gas_price": 10**11})


def test_estimating_lets_a_predicate_use_any_gas(simulate):
    tx = asm.script_tx(op("RET", ONE), coins=[asm.coin(predicate=op("RET", ONE), gas=1)])
    assert simulate(tx=tx)["predicates"][0]["error"] == "OutOfGas"
    verdict = {"input": 0, "ok": True, "gas_used": 64, "error": None}
    assert simulate("--estimate-predicates", tx=tx)["predicates"] == [verdict]


def test_an_old_gas_table_lacks_the_newer_prices(simulate):
    parameters = asm.forc_chain()["consensus_parameters"]
    parameters["V1"]["gas_costs"] = {"V4": parameters["V1"]["gas_costs"]["V7"]}
    costs = parameters["V1"]["gas_costs"]["V4"]
    costs |= dict.fromkeys(["srw", "sww", "scwq", "srwq", "swwq"], 1)
    outcome = simulate("--vm", "0.66", tx=asm.script_tx(op("NIOP", 16)), chain=parameters)
    assert receipt(outcome, "Panic")["reason"]["reason"] == "GasCostNotDefined"


def test_a_gas_register_as_a_size_is_read_as_fuel_vm_reads_it(simulate):
    script = op("LOGD", ZERO, ZERO, ZERO, GGAS) + op("RETD", ZERO, GGAS)
    outcome = simulate(tx=asm.script_tx(script, gas=3000))
    assert receipt(outcome, "LogData")["len"] == receipt(outcome, "ReturnData")["len"] == 1558


def test_memory_follows_what_a_program_touches(tmp_path):
    script = op("MOVI", 16, 60) + op("SLLI", 16, 16, 20) + op("ALOC", 16) + op("RET", ONE)

    def peak(code):
        inputs = asm.options(tmp_path, tx=asm.script_tx(code))
        return int(run("/usr/bin/time", "-f", "%M", FUEL_SIM, "run", *inputs).stderr)

    assert peak(script) - peak(op("RET", ONE)) < 4096


def edited(path, value):
    tx = asm.script_tx(op("RET", ONE), contracts=[CONTRACT])
    *parents, last = path
    node = tx["Script"]
    for key in parents:
        node = node[key]
    node[last] = value
    return tx


COIN = ("inputs", 0, "CoinSigned")
SPEND = {"to": asm.ZEROS, "amount": 1001, "asset_id": asm.ZEROS}
OUTPUT = {"Contract": {"input_index": 1, "balance_root": asm.ZEROS, "state_root": asm.ZEROS}}


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("body", "script"), [1, 256], 'item 1 of "script" is not a byte'),
        (("body", "script_gas_limit"), -1, "script_gas_limit"),
        (("body", "script_gas_limit"), 10**8, "the most gas that it can use is 1000"),
        ((*COIN, "owner"), "12", 'inputs[0]: "owner" is not 32 bytes'),
        ((*COIN, "witness_index"), 1, "input 0: there is no witness 1"),
        ((*COIN, "witness_index"), 1 << 16, '"witness_index" is too large'),
        (("inputs", 0), {"Voucher": {}}, 'unknown kind "Voucher"'),
        (("inputs", 1), asm.coin(), "input 1: it repeats input 0"),
        (("inputs", 1, "Contract", "contract_id"), "ab" * 32, "the state has no contract 0xabab"),
        (
            ("inputs",),
            [asm.coin(index=n) for n in range(256)],
            "inputs is 256, and the limit is 255",
        ),
        (("witnesses",), [{"data": []}] * (1 << 16), '"witnesses" has more than 65535 items'),
        (("outputs",), [], "a contract needs one output"),
        (
            ("outputs",),
            [OUTPUT, {"Coin": SPEND}],
            "needs 1001 of an asset, and the inputs leave 1000",
        ),
        (
            ("outputs",),
            [OUTPUT] + [{"Change": SPEND}] * 2,
            "takes the change of that asset already",
        ),
        (("policies",), {"bits": "", "values": [0] * 4}, "no MaxFee policy"),
        (
            ("policies",),
            {"bits": "Maturity | MaxFee", "values": [0, 0, 2, 0]},
            "matures at block 2",
        ),
        (("policies",), {"bits": "MaxFee | Expiration", "values": [0, 0]}, "expired at block 0"),
        (("policies", "values"), [0], '"values" does not fit "bits"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@capped
def test_a_bad_transaction_is_refused_with_its_cause(refusal, path, value, message):
    state = asm.state([asm.contract(CONTRACT, COUNTER)])
    assert message in refusal(tx=edited(path, value), state=state)


def test_other_bad_inputs_are_refused_with_their_cause(refusal, tmp_path):
    tx = asm.script_tx(op("RET", ONE))
    chain = asm.forc_chain()
    costs = chain["consensus_parameters"]["V1"]["gas_costs"]
    del costs["V7"]["add"]
    assert 'chain.json: the gas cost "add": it is missing' in refusal(tx=tx, chain=chain)
    costs["V8"] = costs.pop("V7")
    assert "V7 is the latest known" in refusal(tx=tx, chain=chain)
    assert "state.json: not a state" in refusal(tx=tx, state=tx)
    assert 'contracts[0]: "code" is not hex' in refusal(
        tx=tx, state={"contracts": [{"contract_id": CONTRACT, "code": "xyz"}]}
    )
    assert "only a script transaction" in refusal(tx=create_tx())
    assert "no instruction at entry 4" in refusal("--entry", 4, tx=tx)
    assert "no test prelude" in refusal("--entry", 0, tx=tx)
    assert "missing.json" in refusal("--tx", tmp_path / "missing.json")
    assert "cannot write /dev/full" in refusal("--trace", "/dev/full", tx=tx)
    assert "either --tx or --script" in refusal(status=2)


@capped
def test_a_script_must_fit_in_memory(refusal, tmp_path):
    with open(tmp_path / "huge.bin", "wb") as huge:
        huge.truncate((1 << 26) + 1)
    assert "huge.bin" in refusal("--script", tmp_path / "huge.bin")


def test_bench_prints_the_report_of_fuelref():
    done = run(FUEL_SIM, "bench", "--script", RECORDED / "orders/debug/program.bin", "--runs", 2)
    report = json.loads(done.stdout)
    assert list(report) == ["steps", "runs", "plain", "breakpoints", "stepping"]
    assert report["runs"] == 2
    assert list(report["breakpoints"]) == ["seconds", "instructions_per_second"]
