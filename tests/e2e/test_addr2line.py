"""fueldbg addr2line prints what the standard tools print, and they accept our DWARF."""

import json
import re
import shutil
import struct
import subprocess

import pytest
from caps import capped
from harness import FUELDBG, RECORDED, SWAY, TIMEOUT, convert_arguments, fueldbg, run

BUILDS = [
    ("orders", "debug"),
    ("awkward", "debug"),
    ("vault", "release"),
    ("router", "tests"),
    ("tariff", "debug"),
]


def every_address(package, profile):
    """Each word of the program, its data too, and some addresses that start no instruction."""
    size = (RECORDED / package / profile / "program.bin").stat().st_size
    addresses = [*range(0, size + 8, 4), 0x101, 0x203, 2**64 - 1]
    return "".join(f"{address:#x}\n" for address in addresses)


def addr2line(path, *arguments, **options):
    return fueldbg("addr2line", "-e", path, *arguments, **options).stdout


def unshared_addresses(path, build):
    """Leaves out those of merged functions, of which the standard tools name only one."""
    queries = every_address(*build)
    answers = addr2line(path, "--output-style=JSON", input=queries).splitlines()
    pairs = zip(queries.splitlines(keepends=True), answers, strict=True)
    return "".join(query for query, answer in pairs if "Candidates" not in json.loads(answer))


def assert_same(ours, theirs):
    """Shows the first difference: pytest takes minutes to compare long texts."""
    ours, theirs = ours.split("\n"), theirs.split("\n")
    first = next((i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), 0)
    near = slice(max(first - 3, 0), first + 3)
    assert ours[near] == theirs[near]
    assert len(ours) == len(theirs)


@pytest.fixture(scope="module")
def orders(debug_object):
    return debug_object("orders")


@pytest.fixture(scope="module")
def in_scale(orders):
    """An address in the multiplication on line 13 of money.sw."""
    answers = addr2line(orders, "--output-style=JSON", input=every_address("orders", "debug"))
    return next(
        int(answer["Address"], 16)
        for answer in map(json.loads, answers.splitlines())
        if [frame["FunctionName"] for frame in answer["Symbol"]][:2] == ["u64::multiply", "scale"]
    )


@pytest.mark.parametrize("build", BUILDS, ids="-".join)
def test_the_gnu_style_is_gnu_addr2line_byte_for_byte(debug_object, build):
    path = debug_object(*build)
    queries = unshared_addresses(path, build)
    for flags in ("-a", "-f", "-afi", "-ip", "-afipsC"):
        theirs = run("addr2line", "-e", path, flags, input=queries).stdout
        assert_same(addr2line(path, flags, input=queries), theirs)


@pytest.mark.parametrize("style", ["LLVM", "JSON"])
@pytest.mark.parametrize("build", BUILDS, ids="-".join)
def test_the_other_styles_are_llvm_symbolizer_byte_for_byte(debug_object, build, style):
    path = debug_object(*build)
    queries = unshared_addresses(path, build)
    for flags in ("", "-a -p -s", "--no-inlines", "-f=short", "--functions=none -p", "--verbose"):
        arguments = [f"--output-style={style}", *flags.split()]
        theirs = run("llvm-symbolizer", "--obj", path, *arguments, input=queries).stdout
        assert_same(addr2line(path, *arguments, input=queries), theirs)


def test_gnu_queries_may_be_names_or_junk(orders):
    queries = ["10", "a0", "0X40", " 9d0 x", "main", "main+0x44", "main + 8", "?", "f" * 20]
    text = "\r\n".join([*queries, "", "40"])
    theirs = run("addr2line", "-e", orders, "-afi", input=text).stdout
    assert addr2line(orders, "-afi", input=text) == theirs
    theirs = run("addr2line", "-e", orders, "-afi", "-j", ".text", *queries).stdout
    assert addr2line(orders, "-afi", "-j", ".text", *queries) == theirs
    assert addr2line(orders, "-a", "main") == addr2line(orders, "-a", "main_0")


@pytest.mark.parametrize("style", ["LLVM", "JSON"])
def test_llvm_queries_may_have_prefixes_objects_and_any_base(orders, in_scale, style):
    def check(*arguments, **options):
        arguments = [f"--output-style={style}", *arguments]
        theirs = run("llvm-symbolizer", *arguments, **options).stdout
        theirs = theirs.replace("\n??:?\n", "\n")  # versions after 14 end DATA with a position
        assert fueldbg("addr2line", *arguments, **options).stdout == theirs

    numbers = [in_scale, oct(in_scale), f"0{in_scale:o}", bin(in_scale)]
    check(f"--obj={orders}", *numbers)
    check(f"-e={orders}", "-p", *numbers)
    check("--obj", orders, "-a", "--adjust-vma=0x1000", in_scale + 0x1000)
    check("--obj", orders, "--print-source-context-lines=3", in_scale)
    check("--obj", orders, input=f"CODE {in_scale}\nDATA {in_scale}\nDATA 0xffff\n")
    check("--inlining", "-demangle=false", input=f'{orders} {in_scale}\nCODE "{orders}" 0x40\n')


@capped
def test_junk_gets_one_answer_a_line(orders):
    assert addr2line(orders, "--output-style=LLVM", input="junk\x1b\n") == "junk\\x1b\n"
    answer = json.loads(addr2line(orders, "--output-style=JSON", input='"junk"\n'))
    assert answer["Error"] == {"Message": 'unable to parse arguments: "junk"'}
    long_line = "40 " + "x" * 200_000
    assert addr2line(orders, input=f"{long_line}\n44\n") == addr2line(orders, "40", "44")


@capped
def test_arguments_come_from_a_file_as_editors_save_it(orders, tmp_path):
    spaced = shutil.copy(orders, tmp_path / "with space.debug")
    (tmp_path / "arguments").write_bytes(f'\ufeff-e "{spaced}"\r\n\t-afi 9d0\r\n'.encode())
    from_file = fueldbg("addr2line", f"@{tmp_path}/arguments").stdout
    assert from_file == addr2line(orders, "-afi", "9d0")
    assert "limit of 16 MiB" in fueldbg("addr2line", "@/dev/zero", status=2).stderr


def test_queries_come_from_a_file_as_editors_save_it(orders):
    for style in ("--output-style=GNU", "--output-style=LLVM"):
        saved = addr2line(orders, style, input="\ufeff0x9d0\r\n\t0x40 \r\n0x44")
        assert saved == addr2line(orders, style, "0x9d0", "0x40", "0x44")


def test_help_and_version_have_short_forms():
    assert fueldbg("addr2line", "-a", "-h").stdout == fueldbg("addr2line", "--help").stdout
    assert fueldbg("--version").stdout.startswith(fueldbg("addr2line", "-v").stdout)


def test_each_answer_is_flushed_before_the_next_query_is_read(orders):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = ["timeout", str(TIMEOUT), FUELDBG, "addr2line", "-e", orders]
    with subprocess.Popen(command, **pipes) as process:
        for query, start_of_next in (("9d0", "9"), ("d4", "")):
            process.stdin.write(f"{query}\n{start_of_next}")
            process.stdin.flush()
            assert process.stdout.readline() == addr2line(orders, query.rjust(3, "9"))
    assert process.returncode == 0


def test_an_instruction_index_is_shown_in_its_source(orders, in_scale):
    lines = addr2line(orders, "-s", "--opcode-index", in_scale // 4).splitlines()
    frame = lines.index(" (inlined by) scale at money.sw:13:26")
    source = (SWAY / "orders/src/money.sw").read_text().splitlines()
    shown, underline = lines[frame + 3], lines[frame + 4]
    assert lines[frame + 1] == f"    11 | {source[10]}"
    assert shown == f"    13 | {source[12]}"
    assert shown[underline.index("^") : len(underline)] == "amount * parts"


def test_a_receipt_gives_its_frames(orders, in_scale):
    frames = addr2line(orders, "-s", "--pc", 10368 + in_scale, "--is", 10368)
    assert re.findall(r"(\S+) at (\w+\.sw:\d+)", frames)[1:3] == [
        ("scale", "money.sw:13"),
        ("share", "money.sw:19"),
    ]


def test_control_characters_in_paths_and_sources_are_shown(tmp_path, in_scale):
    sources = shutil.copytree(SWAY, tmp_path / 'a\x1b[2J"é')
    money = sources / "orders/src/money.sw"
    lines = money.read_text().split("\n")
    lines[10] = "//\x1b\x07" + lines[10][4:]
    money.write_text("\n".join(lines))
    arguments = convert_arguments("orders", sources=sources)
    fueldbg("convert", *arguments, "-o", tmp_path / "odd.debug")
    shown = addr2line(tmp_path / "odd.debug", "--opcode-index", in_scale // 4)
    assert 'a\\x1b[2J"é/orders' in shown and "//\\x1b\\x07" in shown and "\x1b" not in shown
    answer = json.loads(addr2line(tmp_path / "odd.debug", "--output-style=JSON", in_scale))
    assert answer[0]["Symbol"][1]["FileName"] == str(money)


def test_an_object_with_no_index_or_on_a_pipe_gives_the_same_answers(orders, tmp_path):
    queries = every_address("orders", "debug")
    run("llvm-objcopy", "--remove-section=.fueldbg.index", orders, tmp_path / "plain.debug")
    expected = addr2line(orders, "-afi", input=queries)
    assert_same(addr2line(tmp_path / "plain.debug", "-afi", input=queries), expected)
    with_source = ["--print-source-context-lines=1", "9d0"]
    assert addr2line(tmp_path / "plain.debug", *with_source) == addr2line(orders, *with_source)
    piped = addr2line("/dev/stdin", "9d0", input=orders.read_bytes(), text=False)
    assert piped.decode() == addr2line(orders, "9d0")


def test_a_link_named_after_a_tool_stands_in_for_it(orders, tmp_path):
    for tool in ("addr2line", "llvm-symbolizer"):
        (tmp_path / tool).symlink_to(FUELDBG)
        ours = run(tmp_path / tool, "-e", orders, "1000").stdout
        assert ours == run(tool, "-e", orders, "1000").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["40"], "-e OBJECT is required"),
        (["-e"], "-e needs a value"),
        (["-e", "x", "-az"], "unknown option '-z'"),
        (["-e", "x", "--output-style=XML"], "takes GNU, LLVM or JSON, not 'XML'"),
        (["-e", "x", "--pc", "8"], "--pc and --is go together"),
        (["-e", "x", "--pc", "8", "--is", "12"], "--pc is below --is"),
        (["-e", "x", "--opcode-index", "-1"], "takes a whole number"),
    ],
)
def test_bad_usage_is_named(arguments, message):
    assert message in fueldbg("addr2line", *arguments, status=2).stderr


def test_a_bad_object_is_one_message(orders, tmp_path):
    whole = orders.read_bytes()
    header = whole.index(b"fueldbg\0\2\0\0\0")
    scopes = header + struct.unpack_from("<I", whole, header + 112)[0]
    (tmp_path / "short").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "empty").write_bytes(b"")
    (tmp_path / "loop").write_bytes(whole[: scopes + 4] + bytes(4) + whole[scopes + 8 :])
    for path, message in [
        (tmp_path / "missing", "No such file"),
        (tmp_path, "Is a directory"),
        (tmp_path / "empty", "not a debug object"),
        (RECORDED / "orders/debug/map.json", "not a debug object"),
        (FUELDBG, "not the Fuel VM's"),
        (tmp_path / "short", "damaged or cut short"),
        (tmp_path / "loop", "damaged or cut short"),
    ]:
        done = fueldbg("addr2line", "-e", path, "-fi", "20", status=1)
        assert message in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


def test_a_full_disk_is_an_error(orders):
    done = run("sh", "-c", '"$0" addr2line -e "$1" 40 >/dev/full', FUELDBG, orders, status=1)
    assert "cannot write the output: No space left" in done.stderr
