"""`fueldbg show` in the terminal."""

import json
import re

import pytest
from harness import fueldbg

INSTRUCTION = re.compile(r"^ +0x([0-9a-f]{4,})  ", re.M)


def test_functions_are_listed_by_size(debug_object):
    rows = [
        line.split() for line in fueldbg("show", debug_object("orders")).stdout.splitlines()[2:]
    ]
    sizes = [int(row[0]) for row in rows]
    assert sizes == sorted(sizes, reverse=True)
    names = {row[5] for row in rows}
    assert {"price_order", "scale", "cost_of"} <= names
    assert "u64::multiply" not in names
    assert "u64::multiply" in fueldbg("show", debug_object("orders"), "--library").stdout


@pytest.mark.parametrize("profile", ["debug", "release"])
def test_each_instruction_stands_under_the_line_that_addr2line_gives(debug_object, profile):
    path = debug_object("orders", profile)
    shown, line = {}, None
    for text in fueldbg("show", path, "price_order", "--library").stdout.splitlines():
        if instruction := INSTRUCTION.match(text):
            shown[f"0x{instruction[1]}"] = line
        elif position := re.match(r" +\S*?(\w+\.sw):(\d+)", text):
            line = position[1], int(position[2])
    assert len(shown) > 50
    answers = json.loads(
        fueldbg("addr2line", "-e", path, "-i", "--output-style=JSON", *shown).stdout
    )
    innermost = [answer["Symbol"][0] for answer in answers]
    assert list(shown.values()) == [(f["FileName"].split("/")[-1], f["Line"]) for f in innermost]


def test_an_inlined_function_shows_each_copy_under_the_numbers_of_dump(debug_object):
    path = debug_object("orders")
    copies = re.findall(r"^cost_of, (INL\d+) of", fueldbg("show", path, "cost_of").stdout, re.M)
    dumped = re.findall(r"\[(INL\d+) .*\] cost_of$", fueldbg("dump", "inlines", path).stdout, re.M)
    assert len(copies) == 4
    assert copies == dumped


def test_folding_hides_library_lines_but_no_instruction(debug_object):
    folded = fueldbg("show", debug_object("orders"), "net_price").stdout
    whole = fueldbg("show", debug_object("orders"), "net_price", "--library").stdout
    assert INSTRUCTION.findall(folded) == INSTRUCTION.findall(whole)
    assert "ops.sw:" in whole and "ops.sw:" not in folded
    assert "pricing.sw:56  let price = cost_of(line.unit_price, units);" in folded


def test_colour_is_only_for_terminals(debug_object):
    plain = fueldbg("show", debug_object("orders"), "scale").stdout
    coloured = fueldbg("show", debug_object("orders"), "scale", "--color").stdout
    assert plain != coloured
    assert plain == re.sub(r"\x1b\[\d*m", "", coloured)


def test_a_mistyped_name_gets_a_suggestion(debug_object):
    assert (
        "did you mean net_price?"
        in fueldbg("show", debug_object("orders"), "net_prce", status=1).stderr
    )


def test_a_plain_line_table_shows_every_instruction(debug_object):
    shown = fueldbg("show", debug_object("tariff")).stdout
    addresses = [int(address, 16) for address in INSTRUCTION.findall(shown)]
    assert addresses == list(range(0, 4 * len(addresses), 4))
    assert "main.sw:" in shown


@pytest.mark.parametrize("profile", ["debug", "release"])
@pytest.mark.parametrize(
    "package, loop",
    [("orders", "pricing.sw:90"), ("crunch", "main.sw:86"), ("router", "main.sw:55")],
)
def test_the_head_of_an_inlined_for_does_not_return_to_the_caller(
    debug_object, package, loop, profile
):
    path = debug_object(package, profile)
    addresses = "".join(f"{address:#x}\n" for address in range(0, 16000, 4))
    found = fueldbg("addr2line", "-e", path, "-aips", input=addresses).stdout
    chains = found.replace("\n (inlined by)", "").splitlines()
    in_head = "".join("x" if loop in chain.split() else "." for chain in chains)
    assert "x" * 20 in in_head
    assert not re.search(r"x\.{1,3}x", in_head)
