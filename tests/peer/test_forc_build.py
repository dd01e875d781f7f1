"""`fueldbg build`, `test` and `run` with the real forc."""

import re
import shutil

import pytest
from harness import SWAY, fueldbg, run

GIT = ["git", "-c", "user.name=fueldbg", "-c", "user.email=fueldbg@invalid"]


@pytest.fixture
def sway(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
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


def test_libraries_with_and_without_tests(sway):
    write_package(sway, "checked", "library;\n#[test]\nfn adds() {\n    assert(1 + 1 == 2);\n}\n")
    (sway / "Forc.toml").write_text('[workspace]\nmembers = ["checked", "vault-abi"]\n')
    assert "1 passed" in fueldbg("test", sway).stdout


def test_a_script_calls_a_salted_contract_from_git(sway, tmp_path):
    repository = tmp_path / "repository"
    for package in ("vault", "vault-abi", "lean-std"):
        shutil.copytree(sway / package, repository / package)
    for step in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Add the vault"]):
        run(*GIT, *step, cwd=repository)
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
