"""fueldbg as strangers get it: from a clone, installed elsewhere, and from the Debian package."""

import os
import re
import shutil

import pytest
from harness import ROOT, run

PROGRAM = """
#include <fueldbg/agent.h>
#include <fueldbg/lookup.h>

void (*const linked[])(void) = {(void (*)(void))%s, (void (*)(void))%s};

int main(void) { return !linked[0]; }
"""


@pytest.fixture(scope="module")
def delivered(tmp_path_factory):
    """A folder with an installed prefix and an unpacked package, whose checkout is gone."""
    folder = tmp_path_factory.mktemp("delivered")
    clone = folder / "clone"
    run("git", "clone", "--quiet", ROOT.as_uri(), clone)
    options = [f"PREFIX={folder}/my prefix", "FORC_DEBUG=1"]
    run("scons", "-Q", "install", *options, cwd=clone, timeout=1800)
    run("scons", "-Q", "deb", cwd=clone, timeout=1800)
    [package] = clone.glob("build/*.deb")
    shutil.move(package, folder / "fueldbg.deb")
    run("dpkg-deb", "--extract", folder / "fueldbg.deb", folder / "package")
    shutil.move(clone / "examples", folder)
    shutil.rmtree(clone)
    return folder


@pytest.mark.parametrize("prefix", ["my prefix", "package/usr"])
def test_the_main_job_runs(delivered, prefix):
    environment = os.environ | {"FUELDBG_BUILD": str(delivered / prefix)}
    output = run(delivered / "examples/demo", env=environment, cwd="/").stdout
    assert "at src/money.sw:13" in output
    assert "returned 17366" in output


def test_the_package_names_its_libraries_and_leaves_forc_debug_alone(delivered):
    depends = run("dpkg-deb", "--field", delivered / "fueldbg.deb", "Depends").stdout
    assert all(name in depends for name in ("libuv1", "libdwarf", "libcurl4"))
    assert not (delivered / "package/usr/bin/forc-debug").exists()
    assert (delivered / "my prefix/bin/forc-debug").resolve().name == "fueldbg"


def test_the_package_names_the_licences_of_what_is_linked_into_it(delivered):
    text = (delivered / "package/usr/share/doc/fueldbg/copyright").read_text()
    sources = run("dpkg-deb", "--field", delivered / "fueldbg.deb", "Built-Using").stdout
    for name in [
        "glibc",
        "glib2.0",
        "gmp",
        "libsecp256k1",
        "libsodium",
        "nanopb",
        "nettle",
        "yajl",
    ]:
        assert re.search(rf"^    {name} \S+: (LGPL|MIT|ISC|Zlib)", text, re.M)
        assert f"{name} (= " in sources
    assert "Lloyd Hilaiel" in text and "Pieter Wuille" in text


def test_a_program_links_both_libraries_through_pkg_config(delivered, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": str(delivered / "package/usr/lib/pkgconfig")}
    names = ["fueldbg-agent", "fueldbg-lookup"]
    flags = run("pkg-config", "--cflags", "--libs", *names, env=environment).stdout.split()
    (tmp_path / "use.c").write_text(PROGRAM % ("fueldbg_agent_init", "fueldbg_lookup_open"))
    run("gcc", "-std=c11", "-Wall", "-Werror", "use.c", *flags, "-o", "use", cwd=tmp_path)
    run(tmp_path / "use")


@pytest.mark.parametrize("name, option", [("fueldbg", "--listing"), ("fuel-sim", "--listen")])
def test_man_pages_format_without_warnings(delivered, name, option):
    page = run("man", "--warnings", "-l", delivered / f"my prefix/share/man/man1/{name}.1")
    assert option in page.stdout
    assert page.stderr == ""


@pytest.mark.parametrize("line, words", [("att", "attach"), ("profile --fol", "--folded")])
def test_bash_completes_commands_and_options(delivered, line, words):
    script = f"""source "$0"; COMP_WORDS=(fueldbg {line}); COMP_CWORD={len(line.split())}
        _fueldbg; echo "${{COMPREPLY[@]}}" """
    completions = delivered / "my prefix/share/bash-completion/completions/fueldbg"
    assert run("bash", "-c", script, completions).stdout.strip() == words
