"""Input that no limit refuses, but that is built to be slow or large, fits under the cap."""

import json
import os
import shutil

import pytest
from caps import MIB, capped
from debugger import batch
from harness import RECORDED, SWAY, convert_arguments, fueldbg

pytestmark = capped

MONEY = SWAY / "orders/src/money.sw"


def numbered(pattern, count):
    return "".join(pattern.format(n, n + 1) for n in range(count))


ODD_SOURCES = {
    "size": lambda: "\0" * (16 * MIB - MONEY.stat().st_size),
    "open brackets": lambda: "fn f()" + "{(" * MIB,
    "nested blocks": lambda: "fn f()" + "{" * MIB + "}" * MIB,
    "generics": lambda: "fn f" + "<" * MIB,
    "conditions": lambda: "fn f() {" + "if " * 300_000 + "}",
    "else chain": lambda: "fn f() {" + "if a {} else " * 80_000 + "{} }",
    "imports": lambda: "use " + "a::{" * 200_000,
    "storage": lambda: "storage {" + "a {" * 300_000,
    "namesakes": lambda: "impl<T> A for T { fn scale() {} }\n" * 40_000,
    "types": lambda: numbered("struct S{0} {{ a: S{1} }}\n", 50_000),
    "constants": lambda: numbered("const C{0}: u64 = C{1} + C{1};\n", 40_000),
}


@pytest.mark.parametrize("kind", ODD_SOURCES)
def test_a_source_that_is_odd_but_within_the_limits(tmp_path, kind):
    path = tmp_path / "out"
    sources = shutil.copytree(SWAY, tmp_path / "sway")
    (sources / "orders/src/money.sw").write_text(MONEY.read_text() + ODD_SOURCES[kind]())
    fueldbg("convert", *convert_arguments("orders", sources=sources), "-o", path)
    output = batch("run", path, run=["break money.sw:13", "continue", "print WHOLE"])
    assert "WHOLE = 10000" in output


def test_log_ids_that_differ_only_in_their_upper_half(tmp_path):
    path = tmp_path / "abi.json"
    abi = json.loads((RECORDED / "orders/debug/abi.json").read_text())
    abi["loggedTypes"] += [abi["loggedTypes"][0] | {"logId": str(n << 32)} for n in range(200_000)]
    path.write_text(json.dumps(abi))
    fueldbg("convert", *convert_arguments("orders"), "--abi", path, "-o", tmp_path / "out")
    assert "Invoice {" in batch("run", tmp_path / "out")


def test_a_long_array_under_a_long_key(cap, sway):
    cap.memory = 384 * MIB
    with (sway / "orders/Forc.toml").open("a") as manifest:
        manifest.write(f"[{'a' * 1000}]\nb = [{'1,' * 500_000}]\n")
    assert fueldbg("build", sway / "orders").stdout.endswith("orders.debug\n")


def test_loops_of_links_and_a_pipe_among_the_sources(sway):
    for name, target in {"a": ".", "b": ".", "c": "..", "d.sw": "/dev/zero"}.items():
        (sway / "orders/src" / name).symlink_to(target)
    os.mkfifo(sway / "orders/src/pipe.sw")
    assert fueldbg("build", sway / "orders").stdout.endswith("orders.debug\n")
