"""fueldbg convert: how exact its frames are, the forms of input that it takes, and its refusals."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from caps import capped
from debugger import batch, frames
from harness import FUELDBG, RECORDED, SWAY, TOOLS, fueldbg, run

BUILDS = sorted(f"{p.parts[-3]}/{p.parts[-2]}" for p in RECORDED.glob("*/*/truth.jsonl.xz"))


@dataclass
class Copy:
    """A recorded build and its sources, free to be damaged."""

    folder: Path

    def edit(self, name, change):
        path = self.folder / name
        before = path.read_bytes()
        path.write_bytes(change(before))
        assert path.read_bytes() != before

    def convert(self, *options, listing=True, **expected):
        files = {"bytecode": "program.bin", "map": "map.json", "abi": "abi.json"}
        files |= {"listing": "listing.txt"} if listing else {}
        arguments = [f"--{option}={name}" for option, name in files.items()]
        arguments += ["--prefix-map", "/home/dev/sway=my sources", *options, "-o", "out.debug"]
        return fueldbg("convert", *arguments, cwd=self.folder, **expected)

    def object(self, **options):
        self.convert(**options)
        return (self.folder / "out.debug").read_bytes()

    def refusal(self, **options):
        """The one line of a failure that has left an older object as it was."""
        (self.folder / "out.debug").write_bytes(b"older")
        names = set(self.folder.iterdir())
        (message,) = self.convert(status=1, **options).stderr.splitlines()
        assert (self.folder / "out.debug").read_bytes() == b"older"
        assert set(self.folder.iterdir()) == names
        return message


def copy_of(build, folder):
    shutil.copytree(RECORDED / build, folder, dirs_exist_ok=True)
    shutil.copytree(SWAY, folder / "my sources")
    return Copy(folder)


@pytest.fixture
def orders(tmp_path):
    return copy_of("orders/debug", tmp_path)


def symbolize(path, addresses):
    words = [hex(address) for address in addresses]
    answers = fueldbg("addr2line", "-e", path, "-fi", "--output-style=JSON", *words).stdout
    return [answer["Symbol"] for answer in json.loads(answers)]


@pytest.mark.parametrize("build", BUILDS)
def test_every_instruction_has_its_true_frames(debug_object, build):
    lookup = [FUELDBG, "addr2line", "-e", debug_object(*build.split("/")), "-fi"]
    truth = RECORDED / build / "truth.jsonl.xz"
    report = run(TOOLS / "score", truth, "--", *lookup, "--output-style=JSON").stdout
    score = json.loads(report.splitlines()[-1])
    assert score["right"] == score["judged"] > 0, report
    assert score["located"] == score["all"], report


def test_a_map_of_offsets_gives_each_entry_its_line_and_column(debug_object):
    recorded = json.loads((RECORDED / "tariff/debug/map.json").read_text())
    entries = recorded["map"]
    stacks = symbolize(debug_object("tariff"), [int(index) * 4 for index in entries])
    for entry, (frame,) in zip(entries.values(), stacks, strict=True):
        path = SWAY / Path(recorded["paths"][entry["path"]]).relative_to("/home/dev/sway")
        before = path.read_bytes()[: entry["range"]["start"]]
        expected = str(path), before.count(b"\n") + 1, len(before) - before.rfind(b"\n")
        assert (frame["FileName"], frame["Line"], frame["Column"]) == expected


@pytest.mark.parametrize("build", ["awkward/debug", "vault/tests", "crunch/release"])
def test_a_map_alone_gives_its_lines_and_says_what_is_missing(tmp_path, build):
    (notice,) = copy_of(build, tmp_path).convert(listing=False).stderr.splitlines()
    assert "lines only" in notice
    entries = json.loads((tmp_path / "map.json").read_text())["map"]
    stacks = symbolize(tmp_path / "out.debug", [int(index) * 4 for index in entries])
    found = [{"line": frame["Line"], "col": frame["Column"]} for (frame,) in stacks]
    assert found == [entry["range"]["start"] for entry in entries.values()]


def test_forcs_own_dwarf_serves_as_a_map(orders):
    entries = json.loads((orders.folder / "map.json").read_text())["map"]
    del entries[max(entries, key=int)]  # forc leaves it out
    orders.convert("--map=debug_symbols.obj", listing=False)
    stacks = symbolize(orders.folder / "out.debug", [int(index) * 4 for index in entries])
    found = [frame["Line"] for (frame,) in stacks]
    assert found == [entry["range"]["start"]["line"] for entry in entries.values()]


def test_a_listing_that_names_no_function_gives_lines(orders):
    orders.edit("listing.txt", lambda text: re.sub(rb"\[(fn|entry) init: \w+\]: ", b"", text))
    assert "lines only" in orders.convert().stderr


def test_the_bytecode_picks_its_program_from_a_listing(orders):
    clean = orders.object()
    other = (RECORDED / "gate/debug/listing.txt").read_bytes()
    orders.edit("listing.txt", lambda text: other + text + other)
    assert orders.object() == clean


@pytest.mark.parametrize("name", ["listing.txt", "map.json"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n") + b"\r\n",
        lambda text: re.sub(rb"\x1b\[[\d;]*m", b"", text) + b"\n\n",
        lambda text: text.replace(b"\n", b" \t\n") + b" ",
    ],
    ids=["BOM", "CRLF", "no colour", "trailing blanks"],
)
def test_files_as_users_save_them_give_the_same_object(orders, name, change):
    clean = orders.object()
    orders.edit(name, change)
    assert orders.object() == clean


@pytest.mark.parametrize("name", ["program.bin", "map.json", "listing.txt", "abi.json"])
def test_a_missing_file_is_named(orders, name):
    (orders.folder / name).unlink()
    assert re.search(f"{name}.*No such file", orders.refusal())


def replacing(old, new):
    return lambda text: text.replace(old, new, 1)


def recorded(path):
    return lambda _: (RECORDED / path).read_bytes()


MONEY = "my sources/orders/src/money.sw"
DAMAGE = [
    ("program.bin", lambda _: b"not bytecode at all, only some words", "lacks the prelude"),
    ("program.bin", lambda code: code[:1000], "program.bin is cut short"),
    ("program.bin", recorded("orders/release/program.bin"), "not the listing of program.bin"),
    ("map.json", lambda text: text[:5000], "map.json: .*line 1"),
    ("map.json", lambda _: b"[" * 1000, "deeper than the limit"),
    ("map.json", recorded("orders/debug/abi.json"), "not a source map"),
    ("map.json", recorded("orders/release/map.json"), "map.json is not the map of program.bin"),
    ("map.json", replacing(b'"path":0', b'"path":99'), "names path 99"),
    ("map.json", replacing(b'"path":0', b'"path":-1'), "holds the number -1"),
    ("map.json", replacing(b'"line"', b'"row"'), "entry 14 lacks"),
    ("abi.json", recorded("orders/debug/map.json"), "not an ABI file"),
    ("listing.txt", lambda _: b"", "holds no final IR"),
    ("listing.txt", lambda text: text.decode().encode("utf-16"), "UTF-16"),
    ("listing.txt", lambda text: text[:-20000], "not the listing of program.bin: "),
    ("listing.txt", lambda text: re.sub(rb"(?m)^!.*|,? !\d+", b"", text), "print-md"),
    ("listing.txt", replacing(b"= load", b"= fetch"), r"forc 0\.61 to 0\.72.*line \d+ .* fetch"),
    ("listing.txt", lambda text: text.replace(b"; copy memory", b"; blit"), "do not follow from"),
    (MONEY, lambda text: b"// A new comment.\n" + text, "money.sw has changed"),
    (MONEY, replacing(b"let product", b"let  product"), "money.sw has changed"),
    (MONEY, replacing(b"fn share", b"fn shape"), "money.sw has changed"),
    (MONEY, lambda text: text.replace(b"\n", b"\r\n"), "money.sw has changed"),
    (MONEY, lambda text: text[:200], "money.sw has changed"),
]


@pytest.mark.parametrize(("name", "change", "message"), DAMAGE, ids=[d[2] for d in DAMAGE])
@capped
def test_damage_is_refused_with_its_cause(orders, name, change, message):
    orders.edit(name, change)
    assert re.search(message, orders.refusal())


@pytest.mark.parametrize("other", ["orders/release", "crunch/debug", "gate/debug"])
def test_a_map_alone_must_fit_its_bytecode(orders, other):
    orders.edit("map.json", recorded(f"{other}/map.json"))
    assert "map.json is not the map of program.bin" in orders.refusal(listing=False)


def test_a_map_of_offsets_must_fit_its_sources(tmp_path):
    tariff = copy_of("tariff/debug", tmp_path)
    tariff.edit("my sources/legacy/tariff/src/rates.sw", lambda text: b"\n" + text)
    assert "rates.sw has changed" in tariff.refusal(listing=False)


def test_moved_sources_suggest_a_prefix_map(orders):
    (orders.folder / MONEY).unlink()
    assert re.search(r"money\.sw.*--prefix-map", orders.refusal())
    assert "OLD=NEW" in orders.convert("--prefix-map=nonsense", status=2).stderr


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("program.bin", 64 << 20),
        ("map.json", 256 << 20),
        ("listing.txt", 1 << 30),
        ("abi.json", 32 << 20),
        (MONEY, 16 << 20),
    ],
)
@capped
def test_a_file_past_its_limit_is_refused(orders, name, limit):
    with (orders.folder / name).open("ab") as file:
        file.truncate(limit + 1)
    assert re.search(f"{Path(name).name}.* limit", orders.refusal())


def test_a_method_that_was_inlined_late_keeps_its_wrapper(recorded):
    commands = ["break main.sw:9", "continue", "backtrace", "continue", "backtrace"]
    assert frames(batch("run", recorded("wrapped", "debug"), 250, run=commands)) == [
        "Weight::eq main.sw:9",
        "Parcel::eq main.sw:19",
        "weigh main.sw:26",
        "main main.sw:31",
        "Weight::eq main.sw:9",
        "weigh main.sw:27",
        "main main.sw:31",
    ]
