"""`fueldbg build`, `test` and `run` with the real forc."""

import re
import shutil
from pathlib import Path

import pytest
from harness import SWAY, fueldbg, run
from processes import wait_until
from watching import next_round, save, watching

GIT = ["git", "-c", "user.name=fueldbg", "-c", "user.email=fueldbg@invalid"]


@pytest.fixture
def sway(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("RUST_LOG", "error")
    return shutil.copytree(SWAY, tmp_path / "my prójects")


def write_package(sway, name, source, more=""):
    (sway / name / "src").mkdir(parents=True)
    (sway / name / "src/main.sw").write_text(source)
    project = f'[project]\nname = "{name}"\nlicense = "NOASSERTION"\nentry = "main.sw"\n'
    std = '[dependencies]\nstd = { path = "../lean-std" }\n'
    (sway / name / "Forc.toml").write_text(project + std + more)
    return sway / name


@pytest.mark.parametrize("profile", [[], ["--release"]])
def test_agrees_with_forc_test_and_leaves_its_files(sway, profile, monkeypatch):
    def files():
        paths = (sway / "vault/out").rglob("*")
        return {path: path.stat().st_mtime_ns for path in paths}

    with monkeypatch.context() as patch:
        patch.delenv("RUST_LOG")
        theirs = run("forc", "test", *profile, cwd=sway / "vault", status=101).stdout
    theirs = re.sub("\033\\[[0-9;]*m", "", theirs)
    before = files()
    ours = fueldbg("test", *profile, cwd=sway / "vault", status=101).stdout
    verdict = r"test (\w+) \.\.\. (\w+) \((?:\S+, )?(\d+) gas\)"
    assert len(re.findall(verdict, ours)) == 6
    assert re.findall(verdict, ours) == re.findall(verdict, theirs)
    assert before and files() == before


def test_a_compile_error(sway):
    package = write_package(sway, "typo", "script;\nfn main() -> u64 {\n    amont\n}\n")
    errors = fueldbg("build", package, status=1).stderr
    assert f'{package}/src/main.sw:3:5: Variable "amont" does not' in errors.splitlines()[-1]


def test_watch_holds_forc_between_the_library_and_the_package(sway, tmp_path):
    source = "library;\n#[test]\nfn adds() {\n    assert(1 + 1 == %s);\n}\n"
    package = write_package(sway, "sums", source % 2)
    with watching(package) as process:
        assert "1 passed" in next_round(process)
        for value, expected in [(3, "1 failed"), ("four", "does not exist"), (2, "1 passed")]:
            wait_until(lambda: any(map(Path.is_fifo, tmp_path.glob("cache/**/gate"))))
            save(package / "src/main.sw", source % value)
            shown = next_round(process)
            assert expected in shown and re.findall(r"Compiling \w+ (\S+)", shown) == ["sums"]


def test_libraries_with_and_without_tests(sway):
    write_package(sway, "checked", "library;\n#[test]\nfn adds() {\n    assert(1 + 1 == 2);\n}\n")
    (sway / "Forc.toml").write_text('[workspace]\nmembers = ["checked", "vault-abi"]\n')
    assert "1 passed" in fueldbg("test", sway).stdout


def test_a_script_calls_a_salted_contract_from_git(sway, tmp_path):
    repository = tmp_path / "repository"
    for package in ("vault", "vault-abi", "lean-std"):
        shutil.copytree(sway / package, repository / package)
    commit_all(repository)
    source = """script;
        abi Vault { #[storage(read, write)] fn deposit(account: u64, amount: u64) -> u64; }
        fn main(amount: u64) -> u64 { abi(Vault, bank::CONTRACT_ID).deposit(1, amount) }"""
    dependency = f"""[contract-dependencies.bank]
        git = "file://{repository}"
        branch = "main"
        package = "vault"
        salt = "0x{"5a" * 32}"
        """
    output = fueldbg("run", write_package(sway, "caller", source, dependency), 250).stdout
    assert "Deposited { account: 1, amount: 250, balance: 250 }" in output
    assert "returned 250" in output


def commit_all(repository):
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Change"]):
        run(*GIT, *step, cwd=repository)


def write_rates(sway, folder, rate):
    """A library with a standard library of its own, as a repository needs."""
    shutil.rmtree(folder / "rates", ignore_errors=True)
    shutil.copytree(sway / "lean-std", folder / "lean-std", dirs_exist_ok=True)
    write_package(folder, "rates", f"library;\npub const RATE: u64 = {rate};\n")


def write_bank_and_caller(sway, bank_more, caller_more=""):
    abi = "abi Bank { fn rate() -> u64; }\n"
    bank = "impl Bank for Contract { fn rate() -> u64 { rates::RATE } }\n"
    write_package(sway, "bank", f"contract;\n{abi}{bank}", bank_more)
    source = f"script;\n{abi}fn main() -> u64 {{ abi(Bank, bank::CONTRACT_ID).rate() }}\n"
    calls = '[contract-dependencies]\nbank = { path = "../bank" }\n'
    return write_package(sway, "caller", source, calls + caller_more)


def test_a_contract_dependency_follows_a_branch_as_the_root_does(sway, tmp_path):
    repository = tmp_path / "repository"
    write_rates(sway, repository, 30)
    commit_all(repository)
    rates = f'rates = {{ git = "file://{repository}", branch = "main" }}\n'
    caller = write_bank_and_caller(sway, rates)
    assert "returned 30" in fueldbg("run", caller).stdout
    write_rates(sway, repository, 45)
    commit_all(repository)
    with (caller / "src/main.sw").open("a") as source:
        source.write("// An edit of the caller alone.\n")
    assert "returned 45" in fueldbg("run", caller).stdout


def test_a_patch_applies_and_is_watched(sway, tmp_path):
    url = f"file://{tmp_path}/nowhere"
    rates = f'rates = {{ git = "{url}", tag = "v1" }}\n'
    caller = write_bank_and_caller(
        sway, f'{rates}[patch."{url}"]\nrates = {{ path = "../own/rates" }}\n'
    )
    for rate in (30, 45):
        write_rates(sway, sway / "own", rate)
        assert f"returned {rate}" in fueldbg("run", caller).stdout


def test_a_contract_dependency_gets_the_profile_of_the_root(sway):
    write_rates(sway, sway / "own", 30)
    profile = "[build-profile.small]\noptimization-level = 1\ndump = {}\n"
    caller = write_bank_and_caller(sway, 'rates = { path = "../own/rates" }\n', profile)
    assert "returned 30" in fueldbg("run", caller, "--build-profile", "small").stdout
    stored = (sway.parent / "cache/fueldbg/objects").iterdir()
    dumps = b"".join(path.read_bytes() for path in stored)
    assert f"{sway}/bank/src/main.sw".encode() in dumps and b"outputs/" not in dumps


def test_a_link_to_a_dependency_that_is_pointed_elsewhere(sway):
    source = "script;\nfn main() -> u64 { rates::RATE }\n"
    package = write_package(sway, "user", source, 'rates = { path = "../link/rates" }\n')
    for rate in (30, 45):
        write_rates(sway, sway / f"v{rate}", rate)
    for rate in (30, 45):
        (sway / "link").unlink(missing_ok=True)
        (sway / "link").symlink_to(f"v{rate}")
        assert f"returned {rate}" in fueldbg("run", package).stdout


def test_members_with_the_same_code_show_their_own_sources(sway):
    for name in ("one", "two"):
        write_package(
            sway, name, f"library;\n#[test]\nfn fails() {{\n    revert(7); // {name}\n}}\n"
        )
    (sway / "Forc.toml").write_text('[workspace]\nmembers = ["one", "two"]\n')
    assert re.findall("// (.*)", fueldbg("test", sway, status=101).stdout) == ["one", "two"]


def test_one_run_serves_the_members_that_changed(sway, tmp_path, monkeypatch):
    """A test reaches its contract only if every byte of that was restored."""
    names = ["dial", "second", "third"]
    source = (sway / "dial/src/main.sw").read_text()
    for number, name in enumerate(names[1:]):
        write_package(sway, name, source.replace("900_000_000", f"90000{number}000"))
    (sway / "Forc.toml").write_text(f"[workspace]\nmembers = {names}\n")
    counted = tmp_path / "forc"
    counted.write_text(f'#!/bin/sh\necho "$1" >> {tmp_path}/runs\nexec forc "$@"\n')
    counted.chmod(0o755)
    monkeypatch.setenv("FUELDBG_FORC", str(counted))
    for edited in (names, names[1:]):
        for name in edited:
            with (sway / name / "src/main.sw").open("a") as file:
                file.write("\n")
        done = fueldbg("test", sway)
        assert "3 passed" in done.stdout
        assert sorted(re.findall("Compiling contract (\\w+)", done.stderr)) == edited
    assert (tmp_path / "runs").read_text().count("build") == 2
    assert not list(sway.rglob("out"))


def test_a_release_that_we_cannot_read_still_runs_tests(sway, tmp_path, monkeypatch):
    """Some of these have no entry in the source map, and are found by their order."""
    failing = "fn stop() { revert(3) }\n#[test(should_revert)]\nfn %s() { stop(); }\n"
    source = "library;\nmod outer;\n#[test]\nfn empty() {}\n" + failing % "last"
    package = write_package(sway, "nested", source)
    (package / "src/outer").mkdir()
    (package / "src/outer.sw").write_text("library;\nmod inner;\n" + failing % "middle")
    (package / "src/outer/inner.sw").write_text("library;\n#[test]\nfn first() {}\n")
    before = fueldbg("test", package).stdout
    newer = tmp_path / "forc"
    newer.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && exec echo forc 0.90.0\nforc "$@" | sed s/^move/copy/\n'
    )
    newer.chmod(0o755)
    monkeypatch.setenv("FUELDBG_FORC", str(newer))
    after = fueldbg("test", package)
    assert "4 passed" in before and after.stdout == before and "lines only" in after.stderr
