"""No output destroys an input, and a file that is replaced stays what it was in other ways."""

import os
import re
import shutil
import socket
import stat
import subprocess

import pytest
from dap_client import Refused
from harness import (
    FUEL_SIM,
    FUELDBG,
    RECORDED,
    ROOT,
    TIMEOUT,
    commands,
    convert_arguments,
    fueldbg,
    run,
)
from projects import take_forc_runs

REFUSAL = "will not replace"
PROJECT_OUTPUTS = ["build -o", "profile --html", "profile --folded"]
PROJECT_OUTPUTS += ["coverage --lcov", "coverage --html"]
PROJECT_INPUTS = ["src/main.sw", "src/money.sw", "Forc.toml", "Forc.lock"]


def by_name(path, _):
    return path


def by_symbolic_link(path, folder):
    (folder / "link").symlink_to(path)
    return folder / "link"


def by_hard_link(path, folder):
    os.link(path, folder / "link")
    return folder / "link"


WAYS = [by_name, by_symbolic_link, by_hard_link]


def assert_refused(victim, *command, **options):
    before = victim.read_bytes()
    done = run(*command, status=1, **options)
    assert REFUSAL in done.stderr, done.stderr
    assert victim.read_bytes() == before
    return done


@pytest.fixture
def project(sway):
    (sway / "orders/Forc.lock").write_text("# locked\n")
    return sway / "orders"


@pytest.fixture
def own_object(debug_object, tmp_path):
    return shutil.copy(debug_object("orders"), tmp_path / "orders.debug")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("output", PROJECT_OUTPUTS)
def test_a_project_is_safe_before_anything_is_built(project, tmp_path, output, way):
    for name in PROJECT_INPUTS:
        (tmp_path / "link").unlink(missing_ok=True)
        path = way(project / name, tmp_path)
        assert_refused(project / name, FUELDBG, *output.split(), path, cwd=project)
    assert take_forc_runs(project.parent) == []


@pytest.mark.parametrize("way", WAYS)
def test_a_cached_build_guards_its_dependencies(project, tmp_path, way):
    fueldbg("build", project)
    victim = project.parent / "lean-std/src/vec.sw"
    done = assert_refused(victim, FUELDBG, "profile", project, "--html", way(victim, tmp_path))
    assert done.stdout == ""


@pytest.mark.parametrize("way", WAYS)
def test_an_object_and_its_sources_are_safe(sway, tmp_path, way):
    own = tmp_path / "orders.debug"
    fueldbg("convert", *convert_arguments("orders", sources=sway), "-o", own)
    for victim in own, sway / "orders/src/money.sw":
        (tmp_path / "link").unlink(missing_ok=True)
        path = way(victim, tmp_path)
        assert_refused(victim, FUELDBG, "show", own, "--html", path)
        assert assert_refused(victim, FUELDBG, "profile", own, "--folded", path).stdout == ""
        saving = commands("break scale", f"save breakpoints {path}")
        assert_refused(victim, FUELDBG, "run", own, *saving)


@pytest.mark.parametrize("name", ["program.bin", "map.json", "listing.txt", "abi.json"])
def test_convert_spares_what_forc_emitted(tmp_path, name):
    folder = shutil.copytree(RECORDED / "orders/debug", tmp_path / "out")
    arguments = [
        str(word).replace(str(RECORDED / "orders/debug"), str(folder))
        for word in convert_arguments("orders")
    ]
    assert_refused(folder / name, FUELDBG, "convert", *arguments, "-o", folder / name)


def test_a_state_file_is_safe_before_anything_is_built(project, tmp_path):
    state = tmp_path / "state.json"
    state.write_text("{}")
    assert_refused(state, FUELDBG, "profile", project, "--state", state, "--html", state)
    assert take_forc_runs(project.parent) == []


def test_a_replay_is_not_saved_over_its_inputs(own_object, tmp_path):
    saved = tmp_path / "bug.replay"
    saved.write_bytes(
        run("xz", "-dc", ROOT / "tests/e2e/objects/version-1.replay.xz", text=False).stdout
    )
    assert_refused(saved, FUELDBG, "replay", saved, "--save", saved)
    assert_refused(own_object, FUELDBG, "replay", saved, "-e", own_object, "--save", own_object)


@pytest.mark.parametrize("way", WAYS)
def test_a_trace_spares_the_script(tmp_path, way):
    script = shutil.copy(RECORDED / "orders/debug/program.bin", tmp_path / "program.bin")
    assert_refused(script, FUEL_SIM, "run", "--script", script, "--trace", way(script, tmp_path))


@pytest.mark.parametrize("program", [FUELDBG, FUEL_SIM])
def test_every_option_that_writes_is_checked_at_once(program, tmp_path):
    """With no valid input at all, the output is still what the command complains of."""
    victim = tmp_path / "main.sw"
    victim.write_text("script;")
    checked = 0
    for command in re.findall(r"^  ([a-z][a-z0-9-]+)  ", run(program, "--help").stdout, re.M):
        usage = run(program, command, "--help").stdout
        operand = ["missing"] if program == FUELDBG and command != "convert" else []
        for option in re.findall(r"(--[a-z-]+) (?:FILE|OBJECT) .*\bwrite\b", usage):
            assert_refused(victim, program, command, option, victim, *operand, cwd=tmp_path)
            checked += 1
    assert checked >= (8 if program == FUELDBG else 1)


def test_a_baseline_can_be_renewed(own_object, debug_object, tmp_path):
    folded = tmp_path / "gas.txt"
    fueldbg("profile", debug_object("orders", "release"), "--folded", folded)
    old = folded.read_text()
    alone = fueldbg("profile", own_object, "--compare", folded).stdout
    assert_refused(folded, FUELDBG, "profile", own_object, "--compare", folded, "--html", folded)
    assert fueldbg("profile", own_object, "--compare", folded, "--folded", folded).stdout == alone
    assert folded.read_text() != old
    before = own_object.read_bytes()
    fueldbg("profile", own_object, "--compare", own_object, "--folded", own_object, status=1)
    assert own_object.read_bytes() == before


def test_breakpoints_are_saved_again_but_not_over_other_commands(own_object, tmp_path):
    script = tmp_path / "commands"
    saving = ["run", own_object, "-x", script, *commands("b main", f"save breakpoints {script}")]
    script.write_text("break -pending scale\ndisable $bpnum\n")
    fueldbg(*saving)
    assert len(script.read_text().splitlines()) == 3
    for other in "break scale\necho hello\n", "# the rounding bug\nbreak scale\n":
        script.write_text(other)
        assert_refused(script, FUELDBG, *saving)


def test_an_editor_saves_over_no_source_and_into_no_stream(editor, project):
    editor.run_to(project, project / "src/money.sw", 13)
    with pytest.raises(Refused, match=REFUSAL):
        editor.type(f"save breakpoints {project}/Forc.toml")
    for line in "save breakpoints /dev/stdout", "source /dev/stdin":
        with pytest.raises(Refused, match="must be a regular file"):
            editor.type(line)


def test_two_outputs_cannot_share_a_file(own_object, tmp_path):
    (tmp_path / "link").symlink_to("both")
    both = ["--folded", tmp_path / "both", "--html", tmp_path / "link"]
    assert "same file" in fueldbg("profile", own_object, *both, status=2).stderr
    fueldbg("profile", own_object, "--folded", "/dev/null", "--html", "/dev/null")


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_a_replaced_file_keeps_its_mode_and_owner(own_object, tmp_path, mode):
    page = tmp_path / "page.html"
    page.write_text("old")
    page.chmod(mode)
    if os.geteuid() == 0:
        os.chown(page, 12345, 12346)
    before = page.stat()
    fueldbg("show", own_object, "--html", page)
    after = page.stat()
    assert after.st_size > before.st_size
    assert stat.S_IMODE(after.st_mode) == mode
    assert (after.st_uid, after.st_gid) == (before.st_uid, before.st_gid)


def test_what_cannot_be_written_is_refused_before_the_build(project, tmp_path):
    kept = tmp_path / "kept"
    kept.write_text("old")
    kept.chmod(0o444)
    (tmp_path / "loop").symlink_to("loop")
    for path, cause in [
        (kept, "read-only"),
        (tmp_path, "Is a directory"),
        (tmp_path / "no/such", "No such file"),
        (tmp_path / "loop", "Too many levels"),
        ("/dev/fd/77", "Bad file descriptor"),
    ]:
        assert cause in fueldbg("profile", project, "--folded", path, status=1).stderr
    assert take_forc_runs(project.parent) == []
    script = RECORDED / "orders/debug/program.bin"
    assert "read-only" in run(FUEL_SIM, "run", "--script", script, "--trace", kept, status=1).stderr
    assert kept.read_text() == "old"


def test_a_link_is_written_through_even_if_it_dangles(own_object, tmp_path):
    (tmp_path / "link").symlink_to("target")
    fueldbg("profile", own_object, "--folded", tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert "main;" in (tmp_path / "target").read_text()


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "log"])
@pytest.mark.parametrize("redirection", [">", ">>"])
def test_standard_output_is_continued(own_object, tmp_path, name, redirection):
    tables = fueldbg("profile", own_object, "--folded", tmp_path / "folded").stdout
    (tmp_path / "log").write_text("earlier\n")
    line = f'{{ "$0" profile "$1" --folded {name}; echo later; }} {redirection} log'
    run("sh", "-c", line, FUELDBG, own_object, cwd=tmp_path)
    earlier = "earlier\n" if redirection == ">>" else ""
    folded = (tmp_path / "folded").read_text()
    assert (tmp_path / "log").read_text() == f"{earlier}{tables}{folded}later\n"


def test_a_trace_is_appended_to_a_descriptor(tmp_path):
    (tmp_path / "log").write_text("earlier\n")
    line = '"$0" run --script "$1" --trace /dev/fd/3 3>> log'
    run("sh", "-c", line, FUEL_SIM, RECORDED / "orders/debug/program.bin", cwd=tmp_path)
    assert (tmp_path / "log").read_text().startswith("earlier\nscript 0 ")


def test_a_named_pipe_and_a_socket_are_written_to(own_object, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    command = [FUELDBG, "profile", own_object, "--folded"]
    with subprocess.Popen([*command, tmp_path / "pipe"], stdout=subprocess.DEVNULL) as writer:
        folded = (tmp_path / "pipe").read_text()
        assert writer.wait(TIMEOUT) == 0
    assert "main;" in folded
    ours, theirs = socket.socketpair()
    with ours, theirs, subprocess.Popen([*command, "/dev/stdout"], stdout=theirs) as writer:
        theirs.close()
        with ours.makefile() as stream:
            assert stream.read().endswith(folded)
        assert writer.wait(TIMEOUT) == 0
