"""`fueldbg build`, with a forc that replays the recordings."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from harness import BUILD, FUELDBG, TIMEOUT, fueldbg, run
from projects import take_forc_runs


def built(*arguments, **options):
    return [Path(line) for line in fueldbg("build", *arguments, **options).stdout.splitlines()]


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_builds_with_no_flags_inside_a_project(sway):
    before = sorted(sway.rglob("*"))
    done = fueldbg("build", cwd=sway / "orders/src")
    assert "Compiling script orders" in done.stderr
    fueldbg("verify", done.stdout.strip())
    assert sorted(sway.rglob("*")) == before


def test_output_is_what_convert_makes(sway, tmp_path, debug_object):
    def lines(path):
        return fueldbg("addr2line", "-e", path, "-fis", *map(hex, range(0, 2000, 4))).stdout

    assert built(sway / "orders", "--release", "-o", tmp_path / "out") == []
    assert lines(tmp_path / "out") == lines(debug_object("orders", "release"))


@pytest.mark.parametrize(
    ("arguments", "names", "runs"),
    [
        (["vault", "--tests"], ["vault-tests"], ["vault tests"]),
        (["router"], ["router", "vault"], ["router vault debug"]),
        (["router/router"], ["router"], ["router vault debug"]),
        (["router", "--package", "vault", "--release"], ["vault"], ["vault release"]),
        (["awkward/src/odd dir/tabs.sw"], ["awkward"], ["awkward debug"]),
    ],
)
def test_what_is_built(sway, arguments, names, runs):
    assert [path.stem for path in built(*arguments, cwd=sway)] == names
    assert take_forc_runs(sway) == runs


CHANGES = {
    "source": lambda sway: append(sway / "orders/src/money.sw", "\n"),
    "dependency": lambda sway: append(sway / "lean-std/src/storage/storage_key.sw", "\n"),
    "manifest": lambda sway: append(sway / "orders/Forc.toml", "# edited\n"),
    "lock file": lambda sway: append(sway / "orders/Forc.lock", "\n"),
    "toolchain file": lambda sway: append(sway / "fuel-toolchain.toml", "\n"),
    "object removed": lambda sway: built(sway / "orders")[0].unlink(),
    "stamp damaged": lambda sway: built(sway / "orders")[0].with_name("stamp.json").write_text("{"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_rebuilds_once_after_a_change(sway, change):
    built(sway / "orders")
    take_forc_runs(sway)
    CHANGES[change](sway)
    built(sway / "orders")
    built(sway / "orders")
    assert take_forc_runs(sway) == ["orders debug"]


def test_does_not_take_the_build_of_another_fueldbg(sway, tmp_path):
    for folder in ("bin", "libexec"):
        shutil.copytree(BUILD / folder, tmp_path / "other" / folder, copy_function=shutil.copy)
    run(tmp_path / "other/bin/fueldbg", "build", sway / "orders")
    take_forc_runs(sway)
    built(sway / "orders")
    assert take_forc_runs(sway) == ["orders debug"]


def test_does_not_rebuild_after_a_touch_or_an_unrelated_edit(sway):
    built(sway / "orders")
    take_forc_runs(sway)
    os.utime(sway / "orders/src/main.sw")
    append(sway / "gate/src/main.sw", "\n")
    assert fueldbg("build", sway / "orders").stderr == ""
    assert take_forc_runs(sway) == []


@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda path: path.write_text("damaged"),
        lambda path: path.write_bytes(path.read_bytes().replace(b"fn scale", b"fn scalp")),
    ],
)
def test_an_unchanged_build_mends_the_store(sway, harm):
    [path] = built(sway / "orders")
    [stored] = Path(os.environ["XDG_CACHE_HOME"], "fueldbg/objects").iterdir()
    harm(stored)
    built(sway / "orders")
    assert stored.read_bytes() == path.read_bytes()
    assert take_forc_runs(sway) == ["orders debug"]


@pytest.mark.parametrize(
    "manifest",
    [
        '[dependencies.extra]\npath = "../link/lean-std"',
        '[contract-dependencies]\nextra = { path = "../link/lean-std" }',
        '[patch."https://example.com/a.git"]\nextra = { path = "../link/lean-std" }',
    ],
)
def test_sees_a_link_to_a_dependency_that_is_pointed_elsewhere(sway, manifest):
    append(sway / "gate/Forc.toml", f"\n{manifest}\n")
    for name in ("one", "two"):
        shutil.copytree(sway / "lean-std", sway / name / "lean-std")
    for name in ("one", "one", "two", "two"):
        (sway / "link").unlink(missing_ok=True)
        (sway / "link").symlink_to(name)
        built(sway / "gate")
    assert take_forc_runs(sway) == ["gate debug"] * 2


def test_sees_a_link_to_the_standard_library_that_is_pointed_elsewhere(sway, monkeypatch):
    monkeypatch.setenv("FORC_IMPLICIT_STD_PATH", str(sway / "link"))
    for name in ("lean-std", "vault-abi"):
        (sway / "link").unlink(missing_ok=True)
        (sway / "link").symlink_to(name)
        built(sway / "gate")
    assert take_forc_runs(sway) == ["gate debug"] * 2


def test_sees_a_link_that_is_pointed_elsewhere_during_the_build(sway):
    append(sway / "gate/Forc.toml", '\n[dependencies.extra]\npath = "../link"\n')
    (sway / "link").symlink_to("lean-std")
    hook = "sleep 0.05; ln -sfn vault-abi ../link"
    built(sway / "gate", env=os.environ | {"FAKE_FORC_HOOK": hook})
    built(sway / "gate")
    assert take_forc_runs(sway) == ["gate debug"] * 2


def test_the_cache_holds_no_value_of_a_variable(sway, monkeypatch):
    cache = Path(os.environ["XDG_CACHE_HOME"])
    old_stamp = cache / "fueldbg/builds/app-0011223344556677-debug/stamp.json"
    old_stamp.parent.mkdir(parents=True)
    old_stamp.write_text('{"recipe":"0.2.0 1 2.3 /bin/forc FORC_PUB_TOKEN=s3cret"}')
    monkeypatch.setenv("FORC_PUB_TOKEN", "s3cret")
    for host in ("one", "one", "two"):
        monkeypatch.setenv("FORC_IMPLICIT_STD_GIT", f"https://me:s3cret@{host}/std")
        built(sway / "gate")
    assert take_forc_runs(sway) == ["gate debug"] * 2
    files = [path for path in cache.rglob("*") if path.is_file()]
    assert files and not [path for path in files if b"s3cret" in path.read_bytes()]


def test_sees_an_edit_in_a_deep_folder(sway):
    deep = sway.joinpath("gate/src", *"a" * 40)
    deep.mkdir(parents=True)
    for _ in range(2):
        append(deep / "part.sw", "\n")
        built(sway / "gate")
    assert take_forc_runs(sway) == ["gate debug"] * 2


def test_a_contract_dependency_that_moved_and_left_a_link(sway):
    before = fueldbg("test", sway / "router/router", status=None)
    (sway / "moved/router").mkdir(parents=True)
    (sway / "router/vault").rename(sway / "moved/router/vault")
    (sway / "router/vault").symlink_to(sway / "moved/router/vault")
    after = fueldbg("test", sway / "router/router", status=before.returncode)
    assert after.stdout.count(" ok") == before.stdout.count(" ok") > 0


def test_sees_an_edit_that_keeps_size_and_time(sway):
    source = sway / "gate/src/main.sw"
    built(sway / "gate")
    status = source.stat()
    source.write_text(source.read_text().replace("Unlocks", "unlocks"))
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    built(sway / "gate")
    assert take_forc_runs(sway) == ["gate debug"] * 2


def test_an_edit_during_the_build_is_not_missed(sway):
    built(sway / "gate", env=os.environ | {"FAKE_FORC_HOOK": "sleep 0.05; echo >> src/main.sw"})
    built(sway / "gate")
    assert take_forc_runs(sway) == ["gate debug"] * 2


DIAGNOSTIC = """\033[1m\033[91merror\033[0m
  --> /p/src/main.sw:53:20
   |
53 |         let part = amont;\a
   |                    ^^^^^ Variable "amont" does not exist in this scope.
____

error: Failed to compile gate
"""


def test_passes_compiler_errors_through_and_keeps_the_old_object(sway, tmp_path, monkeypatch):
    [path] = built(sway / "gate")
    content = path.read_bytes()
    append(sway / "gate/src/main.sw", "\n")
    (tmp_path / "errors").write_text(DIAGNOSTIC)
    monkeypatch.setenv("FAKE_FORC_HOOK", f"cat {tmp_path}/errors >&2; false")
    errors = fueldbg("build", sway / "gate", status=1).stderr
    assert (
        "53 |         let part = amont;" in errors and "\033" not in errors and "\a" not in errors
    )
    assert errors.endswith('/p/src/main.sw:53:20: Variable "amont" does not exist in this scope.\n')
    assert path.read_bytes() == content


def test_does_not_wait_for_forc_after_its_last_error(sway, tmp_path, monkeypatch):
    last_words = "\033[31m  Aborting due to 1 error.\033[0m"
    (tmp_path / "errors").write_text(
        DIAGNOSTIC.replace("error: Failed to compile gate", last_words)
    )
    monkeypatch.setenv("FAKE_FORC_HOOK", f"cat {tmp_path}/errors >&2; sleep 3600")
    errors = fueldbg("build", sway / "gate", status=1).stderr
    assert errors.endswith('/p/src/main.sw:53:20: Variable "amont" does not exist in this scope.\n')


def test_warnings_of_a_contracts_two_builds_come_once_and_only_if_true(sway, tmp_path, monkeypatch):
    def warnings(**names):
        each = [f"warning\n1 | {name}\n  | --- {text}\n____\n\n" for name, text in names.items()]
        return "".join(each) + f'  Compiled contract "vault" with {len(names)} warnings.\n'

    uncalled, unused = "This function is never called.", "This declaration is never used."
    plain = warnings(dead=uncalled, test_helper=uncalled)
    (tmp_path / "tests").write_text(plain + warnings(dead=uncalled, method=uncalled, local=unused))
    monkeypatch.setenv("FAKE_FORC_HOOK", f"cat {tmp_path}/$FAKE_FORC_PROFILE >&2")
    errors = fueldbg("build", "--tests", sway / "vault").stderr
    shown = [line.removeprefix("1 | ") for line in errors.splitlines() if line.startswith("1 | ")]
    assert shown == ["dead", "local"]


def test_an_older_forc_gives_lines_and_says_what_is_missing(sway, monkeypatch):
    monkeypatch.setenv("FAKE_FORC_VERSION", "0.60.0")
    done = fueldbg("build", sway / "orders")
    assert done.stderr.count("lines only") == 1
    fueldbg("verify", done.stdout.strip())
    assert "lines only" in fueldbg("test", sway / "orders", status=1).stderr


def start_build(package, hook):
    environment = os.environ | {"FAKE_FORC_HOOK": hook}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([FUELDBG, "build", package], env=environment, **pipes)


def test_two_builds_at_once_run_forc_once(sway, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    first = start_build(sway / "orders", f"cat {gate}")
    with gate.open("w"):
        second = start_build(sway / "orders", "")
        assert "Waiting for another build of orders" in second.stderr.readline()
    outputs = [process.communicate(timeout=TIMEOUT)[0] for process in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0) and outputs[0] == outputs[1]
    assert take_forc_runs(sway) == ["orders debug"]


def test_a_killed_build_leaves_no_forc_and_no_damage(sway, tmp_path):
    os.mkfifo(alive := tmp_path / "alive")
    process = start_build(sway / "orders", f"sleep {TIMEOUT} > {alive}")
    with alive.open() as pipe:
        started = time.monotonic()
        process.kill()
        process.communicate()
        assert pipe.read() == "" and time.monotonic() < started + TIMEOUT / 2
    [path] = built(sway / "orders")
    assert sorted(os.listdir(path.parent)) == ["orders.debug", "package", "stamp.json"]


def test_forgets_the_builds_of_deleted_packages(sway):
    [gone], [kept] = built(sway / "gate"), built(sway / "crunch")
    shutil.rmtree(sway / "gate")
    built(sway / "orders")
    assert not gone.parent.exists() and kept.exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["."], 1, "no Forc.toml in"),
        (["nowhere"], 1, "No such file"),
        (["vault-abi"], 1, "vault-abi is a library"),
        (["router", "--package", "safe"], 1, "no package named safe, only router, vault"),
        (["router", "-o", "x"], 2, "choose with --package"),
    ],
)
def test_refusals(sway, arguments, status, message):
    assert message in fueldbg("build", *arguments, cwd=sway, status=status).stderr


def test_a_malformed_manifest(sway):
    (sway / "gate/Forc.toml").write_text('[project]\nname = "gate\n')
    assert (
        "Forc.toml: line 2: the string does not end"
        in fueldbg("build", sway / "gate", status=1).stderr
    )


def test_no_forc(sway, monkeypatch):
    monkeypatch.delenv("FUELDBG_FORC")
    monkeypatch.setenv("PATH", str(sway))
    assert "forc is not on PATH" in fueldbg("build", sway / "gate", status=1).stderr
