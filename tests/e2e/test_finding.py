"""Which object running code gets: from the store, or from the project around the user."""

import os
import re
import shutil
from pathlib import Path

import pytest
from debugger import script_target
from harness import RECORDED, ROOT, commands, fueldbg
from projects import take_forc_runs
from vm_cases import cases
from wire import listening


def attach(*options, cwd, profile="debug", target=None):
    """What `attach` prints, messages last, when it lists a source file of the orders script."""
    with target or script_target("orders", profile) as waiting:
        run = commands("list money.sw:1")
        done = fueldbg("attach", waiting.address, *options, *run, cwd=cwd, status=None)
    return done.stdout + done.stderr


def mark(sway, word):
    """Changes the first comment of money.sw, and not its size."""
    source = sway / "orders/src/money.sw"
    text = source.read_text()
    at = len("//! ")
    source.write_text(text[:at] + word + text[at + len(word) :])


def build_in(sway):
    fueldbg("build", sway / "orders", env=os.environ | {"FAKE_FORC_SWAY": str(sway)})


@pytest.fixture
def copy(sway):
    """Another project with the same code. Their comments say ONE and TWO."""
    other = sway.with_name("copy")
    shutil.copytree(sway, other)
    mark(sway, "ONE")
    mark(other, "TWO")
    return other


def store():
    return Path(os.environ["XDG_CACHE_HOME"], "fueldbg/objects")


@pytest.mark.parametrize("below", ["orders", "orders/src", "."])
def test_the_project_around_the_user_is_preferred(sway, copy, below):
    build_in(sway)
    build_in(copy)
    for folder, word in ((sway, "ONE"), (copy, "TWO")):
        output = attach(cwd=folder / below)
        assert f"//! {word}" in output and "note:" not in output
    assert take_forc_runs(sway) == ["orders debug"] * 2


def test_an_open_choice_is_told(sway, copy, tmp_path):
    build_in(sway)
    build_in(copy)
    output = attach(cwd=tmp_path)
    assert "//! TWO" in output
    assert f"the source is that of {copy}/orders, not of {sway}/orders; choose with -e" in output
    chosen = attach("-e", sway / "orders", cwd=tmp_path)
    assert "//! ONE" in chosen and "note:" not in chosen


def test_a_project_that_was_never_built_is_preferred_to_its_copy(sway, copy):
    build_in(copy)
    assert f"the source of orders is that of {copy}/orders, outside" in attach(cwd=sway / "gate")
    assert "//! ONE" in attach(cwd=sway / "orders")


def test_an_edited_package_replaces_its_own_object(sway, copy):
    build_in(sway)
    build_in(copy)
    for folder in (sway, copy):
        mark(folder, "NEW")
        build_in(folder)
        assert "//! NEW" in attach(cwd=folder)
    assert len(list(store().iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "profile"), [("version-1", "release"), ("version-1-variables", "debug")]
)
def test_the_store_of_an_earlier_release_is_used_and_kept(sway, tmp_path, name, profile):
    fueldbg("build", sway / "gate", "--build-profile", profile)
    [path] = store().iterdir()
    assert re.fullmatch(r"[0-9a-f]{64}\.debug", path.name)
    old = (ROOT / f"tests/e2e/objects/{name}.debug").read_bytes()
    path.write_bytes(old)
    with script_target("gate", profile) as target:
        run = commands("list main")
        done = fueldbg("attach", target.address, *run, cwd=tmp_path, status=None)
    assert "fn main(pin" in done.stdout and "note:" not in done.stdout + done.stderr
    fueldbg("build", sway / "gate", "--build-profile", profile)
    assert path.read_bytes() == old and len(list(store().iterdir())) == 2


def test_a_given_object_that_matches_nothing_gets_a_note(debug_object, tmp_path):
    wanted, other = debug_object("orders"), debug_object("vault")
    output = attach("-e", wanted, "-e", other, cwd=tmp_path)
    assert output.count("matches none") == 1
    assert f"note: {other} matches none of the code that ran" in output


def test_the_note_comes_once_for_all_tests(sway, debug_object):
    done = fueldbg("test", sway / "vault", "-e", debug_object("gate"), status=None)
    assert done.stderr.count("matches none of the code that ran") == 1


@pytest.mark.parametrize(
    ("profile", "runs"), [("release", ["release"]), ("debug", ["debug", "release"])]
)
def test_the_profile_is_found_unasked(sway, profile, runs):
    output = attach(cwd=sway / "orders", profile=profile)
    assert "//! Arithmetic" in output and "note:" not in output
    assert take_forc_runs(sway) == [f"orders {name}" for name in runs]


def test_only_the_likely_member_of_a_workspace_is_built(sway):
    (sway / "Forc.toml").write_text('[workspace]\nmembers = ["gate", "other", "vault"]\n')
    shutil.copytree(sway / "vault", sway / "other")
    for file, old in (("Forc.toml", '"vault"'), ("src/main.sw", "fn withdraw")):
        path = sway / "other" / file
        path.write_text(path.read_text().replace(old, old.replace("w", "v").replace("va", "o")))
    with listening(cases("programs")["vault/release/deposits_then_withdraws"]) as target:
        run = commands("catch call", "continue", "continue", "break credit", "continue")
        done = fueldbg("attach", target.address, *run, cwd=sway / "gate", status=None)
    assert "credit (" in done.stdout
    assert take_forc_runs(sway) == ["vault release"]


def test_says_how_the_code_differs_from_the_project(sway):
    sizes = {
        (name, profile): (RECORDED / name / profile / "program.bin").stat().st_size
        for name in ("orders", "crunch")
        for profile in ("debug", "release")
    }
    output = attach(cwd=sway / "crunch", profile="release")
    assert "no debug object matches the code of script" in output
    assert (
        f"it has {sizes['orders', 'release']} bytes, and the nearest is the release build "
        f"of crunch, with {sizes['crunch', 'release']} (the debug build of crunch has "
        f"{sizes['crunch', 'debug']})"
    ) in output


def test_a_project_that_does_not_build_is_a_note(sway, monkeypatch):
    monkeypatch.setenv("FAKE_FORC_HOOK", "echo error: no luck >&2; false")
    output = attach(cwd=sway / "orders")
    assert "may be this project's, which does not build: forc failed: no luck" in output
    assert "The program returned" in output


@pytest.mark.parametrize(
    ("release", "period"),
    [("0.66.4", "before 0.66.5"), ("0.68.7", "from 0.66.3 to before 0.69.1")],
)
def test_says_that_another_compiler_built_the_code(sway, release, period):
    code = RECORDED / f"registry/forc-{release}/tests/program.bin"
    output = attach(cwd=sway / "orders", target=listening(None, "--script", code))
    assert f"it was compiled by a forc {period}, and yours by a later one" in output


def changed_script(original, address, folder):
    code = bytearray(original.read_bytes())
    code[address] ^= 1
    (folder / "changed.bin").write_bytes(code)
    return listening(None, "--script", folder / "changed.bin")


def test_says_where_code_of_the_same_size_differs(sway, debug_object, tmp_path):
    original = RECORDED / "orders/debug/program.bin"
    addresses = [hex(address) for address in range(0, original.stat().st_size, 4)]
    places = fueldbg("addr2line", "-e", debug_object("orders"), *addresses).stdout.splitlines()
    index, line = next(
        (i, found[1])
        for i, place in enumerate(places)
        if (found := re.search(r"money.sw:(\d+)", place))
    )
    output = attach(cwd=sway / "orders", target=changed_script(original, 4 * index + 3, tmp_path))
    assert f"they first differ at src/money.sw:{line}" in output


@pytest.mark.parametrize("release", ["0.66.4"])
def test_other_constants_are_told_where_the_hash_leaves_them_out(registry, release, tmp_path):
    fueldbg("build", registry, "--tests", "-o", tmp_path / "tests.debug")
    original = RECORDED / f"registry/forc-{release}/tests/program.bin"
    data = int.from_bytes(original.read_bytes()[8:16], "big")
    for target, is_told in (
        (lambda: listening(None, "--script", original), False),
        (
            lambda: changed_script(original, original.read_bytes().index(b"fuel", data), tmp_path),
            True,
        ),
    ):
        output = attach("-e", tmp_path / "tests.debug", cwd=tmp_path, target=target())
        assert ("instructions of registry but other constants" in output) == is_told
