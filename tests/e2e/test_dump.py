"""The three dumps, checked against addr2line and against each other."""

import json
import re
import shutil

import pytest
import yaml
from harness import SWAY, convert_arguments, fueldbg

BUILDS = [("orders", "debug"), ("awkward", "tests"), ("vault", "release"), ("tariff", "debug")]
COLUMNS = "row address file line column discriminator flags context scope function_name"
ROW = re.compile(r" *(\d+) +(\w+) +(.+?) +([\d-]+) +([\d-]+) +(\d+) +(\S+) +(\S+) +(\S+) +(.+)")


class RemarkLoader(yaml.SafeLoader):
    pass


RemarkLoader.add_constructor("!Passed", lambda loader, node: loader.construct_mapping(node, True))


def dump(*arguments):
    return fueldbg("dump", *arguments).stdout


def stacks(path):
    """By address, the name, file, line and column of each frame, as addr2line gives them."""
    count = int(re.search(r"instructions: (\d+)", fueldbg("verify", path).stdout)[1])
    queries = "".join(f"{4 * index}\n" for index in range(count))
    done = fueldbg("addr2line", "-e", path, "--output-style=JSON", "-f=short", "-s", input=queries)
    return {
        4 * index: [
            (frame["FunctionName"], frame["FileName"], frame["Line"], frame["Column"])
            for frame in json.loads(line).get("Candidates", [json.loads(line)])[0]["Symbol"]
        ]
        for index, line in enumerate(done.stdout.splitlines())
    }


def frame(name, path, line, column):
    return (name, path.rpartition("/")[2], int(line), int(column))


def text_rows(text):
    head, *lines = text.splitlines()
    assert head.split() == COLUMNS.split()
    for line in lines:
        cells = zip(COLUMNS.split(), ROW.fullmatch(line).groups(), strict=True)
        row = {name: cell for name, cell in cells if cell not in ("-", "??")}
        yield row | {"address": int(row["address"], 16)}


def rebuild(rows, addresses):
    """A row holds until the next, and its context is an earlier row."""
    sites, starts = {}, {}
    for row in rows:
        position = (row.get("file", ""), row.get("line", 0), row.get("column", 0))
        stack = [frame(row.get("function_name", ""), *position)]
        stack += sites[row["context"]] if "context" in row else []
        if "SITE" in row["flags"]:
            sites[row["row"]] = stack
        else:
            starts[row["address"]] = stack
    stack = None
    return {address: (stack := starts.get(address, stack)) for address in addresses}


@pytest.mark.parametrize("build", BUILDS, ids="-".join)
def test_every_stack_is_rebuilt_from_the_line_table_alone(debug_object, build):
    path = debug_object(*build)
    expected = stacks(path)
    assert rebuild(text_rows(dump("lines", path)), expected) == expected
    assert rebuild(yaml.safe_load(dump("lines", path, "--yaml")), expected) == expected
    outermost = {address: stack[-1:] for address, stack in expected.items()}
    assert rebuild(text_rows(dump("lines", path, "--root")), expected) == outermost


@pytest.mark.parametrize("build", BUILDS[:3], ids="-".join)
def test_every_stack_is_rebuilt_from_the_loc_directives(debug_object, build):
    path = debug_object(*build)
    files, sites, found, function, stack = {}, {}, {}, "", None
    directive = r" *\.loc (\d+ \d+ \d+).*?(?:function_name (.+), inlined_at (\d+ \d+ \d+))?  // .*"
    for line in dump("lines", path, "--loc").splitlines():
        if match := re.fullmatch(r' *\.file (\d+) "(.*)"', line):
            files[match[1]] = match[2]
        elif match := re.fullmatch(r"(\S.*):", line):
            function = match[1]
        elif match := re.fullmatch(directive, line):
            file, *place = match[1].split()
            stack = [frame(match[2] or function, files[file], *place), *sites.get(match[3], [])]
            sites |= {match[1]: stack} if "SITE" in line else {}
        elif line.strip() == "// NO_MAP":
            stack = [(function, "", 0, 0)]
        elif line:
            found[int(line.split()[0], 16)] = stack
    assert found == stacks(path)


def test_the_inline_tree_has_copies_and_calls(debug_object):
    text = dump("inlines", debug_object("orders"), "net_price", "--tree")
    assert re.match(r"Inlines into net_price \[0x\w{4}, 0x\w{4}\)\n", text)
    assert re.search(
        r"\n  \[INL\d\d pricing.sw:56:17 +\d+ instructions\] cost_of"
        r"\n    \[INL\d\d money.sw:8:16 +\d+ instructions\] u64::multiply\n",
        text,
    )
    assert "\n    [call  pricing.sw:47:33] share\n" in text


def test_positions_use_the_trees_numbers(debug_object):
    path = debug_object("orders")
    text = dump("inlines", path, "net_price")
    copy = re.search(r"\[(INL\d+) pricing.sw:56:17", text)[1]
    chain = rf"INL\d+ @ ops.sw:\d+:\d+\[.-\] <- {copy} @ money.sw:8:16\[S-\]"
    chain += r" <- INLRT @ pricing.sw:56:17\[S-\]"
    assert re.search(chain, text) and "  PROLOG\n" in text and "  EPILOG\n" in text
    assert "pricing.sw:47:33[-C] <- " in text
    rows = text_rows(dump("lines", path, "net_price"))
    assert (copy, "cost_of") in {(row["scope"], row["function_name"]) for row in rows}
    folded = dump("inlines", path, "net_price", "--root")
    assert " <- " not in folded and "INLRT @ pricing.sw:57:25[-C]" in folded


def test_the_standard_library_is_folded_unless_asked_for(debug_object):
    path = debug_object("orders")
    copies = int(re.search(r"inlined copies: (\d+)", fueldbg("verify", path).stdout)[1])
    whole, folded = dump("inlines", path, "--tree", "--library"), dump("inlines", path, "--tree")
    hidden = int(re.search(r"folded inside the standard library: (\d+)", folded)[1])
    assert whole.count("[INL") == copies == folded.count("[INL") + hidden
    assert whole.count("[call") == folded.count("[call")
    assert "] Vec<T>::new\n" in folded
    assert len(dump("callsites", path, "--library").splitlines()) == copies
    functions = yaml.safe_load(dump("inlines", path, "--yaml", "--library"))
    assert sum("Inline" in call for it in functions for call in it["Calls"]) == copies


@pytest.mark.parametrize("build", BUILDS[:3], ids="-".join)
def test_remarks_are_unique_and_the_same_in_yaml(debug_object, build):
    path = debug_object(*build)
    remarks = [line.split(": ", 2)[2] for line in dump("callsites", path).splitlines()]
    assert len({remark.split(" at callsite ")[1] for remark in remarks}) == len(remarks) > 0
    documents = yaml.load_all(dump("callsites", path, "--yaml"), RemarkLoader)
    joined = ["".join(next(iter(part.values())) for part in it["Args"]) for it in documents]
    assert joined == remarks


def test_a_remark_reads_as_llvms_do(debug_object):
    assert (
        "remark: money.sw:8:16: u64::multiply inlined into net_price "
        "at callsite cost_of:1:16 @ net_price:3:17;\n"
    ) in dump("callsites", debug_object("orders"))


@pytest.mark.parametrize(
    "name", ["it's: {a} #é", 'a"\\\n\t\x1b\x85\u2028'], ids=["marks", "controls"]
)
def test_any_path_stays_text(tmp_path, name):
    sources = shutil.copytree(SWAY, tmp_path / name)
    arguments = convert_arguments("orders", sources=sources)
    path = tmp_path / "odd.debug"
    fueldbg("convert", *arguments, "-o", path)
    documents = yaml.load_all(dump("callsites", path, "--yaml"), RemarkLoader)
    assert f"{sources}/orders/src/money.sw" in {it["DebugLoc"]["File"] for it in documents}
    directives = dump("lines", path, "--loc").split("\n")
    assert "\x1b" not in "".join(directives)
    assert all(line.endswith('.sw"') for line in directives if ".file" in line)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["inline"], 2, "did you mean inlines?"),
        (["callsites", "--loc"], 2, "--loc is a form of `dump lines`"),
        (["lines", "net_prise"], 1, "did you mean net_price?"),
        (["inlines", "scale"], 1, "scale is always inlined; one function that holds it is share"),
    ],
)
def test_mistakes_are_named(debug_object, arguments, status, message):
    done = fueldbg("dump", arguments[0], debug_object("orders"), *arguments[1:], status=status)
    assert message in done.stderr


def test_a_plain_line_table_has_no_inlines(debug_object):
    assert (
        "only a line table" in fueldbg("dump", "inlines", debug_object("tariff"), status=1).stderr
    )
