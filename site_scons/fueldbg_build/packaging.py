"""Installation, and the Debian package."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from SCons.Script import Environment

from .licences import Linked
from .products import PRELOADED, VITEST_SCRIPT, Nodes, Products, sources

SUMMARY = "Source-level debugger for Sway on the Fuel VM"
COMPLETIONS = {
    "bash": "share/bash-completion/completions/{}",
    "zsh": "share/zsh/vendor-completions/_{}",
    "fish": "share/fish/vendor_completions.d/{}.fish",
}
DYNAMIC_PROGRAMS = ["bin/fuel-sim", "libexec/fueldbg/fueldbg-host", "libexec/fueldbg/fueldbg-dwarf"]
LIBRARIES = {
    "fueldbg-agent": ("The debug agent, to embed in a Fuel VM", "-lprotobuf-nanopb"),
    "fueldbg-lookup": ("Addresses to Sway source positions", ""),
}


def version() -> str:
    return str(re.findall(r'VERSION "(.*)"', Path("common/version.h").read_text())[0])


def output(*command: object, cwd: Path | None = None) -> bytes:
    return subprocess.check_output([str(word) for word in command], cwd=cwd)


def place(path: Path, content: bytes, mode: int = 0o644) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # a program that is running cannot be written over
    path.write_bytes(content)
    path.chmod(mode)


def pkg_config_file(name: str) -> bytes:
    description, more_libraries = LIBRARIES[name]
    return (
        "prefix=${pcfiledir}/../..\n\n"
        f"Name: {name}\nDescription: {description}\nVersion: {version()}\n"
        f"Cflags: -I${{prefix}}/include\nLibs: -L${{prefix}}/lib -l{name} {more_libraries}\n"
    ).encode()


def install_into(prefix: Path, env: Environment) -> None:
    build = Path(env["BUILD"].abspath)
    for program in ("bin/fueldbg", *DYNAMIC_PROGRAMS):
        place(prefix / program, (build / program).read_bytes(), 0o755)
    for helper in (PRELOADED, VITEST_SCRIPT):
        place(prefix / helper, (build / helper).read_bytes())
    for name in LIBRARIES:
        place(prefix / f"lib/lib{name}.a", (build / f"lib/lib{name}.a").read_bytes())
        place(prefix / f"lib/pkgconfig/{name}.pc", pkg_config_file(name))
    for header in sources("include", "*.h"):
        place(prefix / header, header.read_bytes())
    for proto in sources("proto", "fueldbg.*"):
        place(prefix / "share/fueldbg" / proto.name, proto.read_bytes())
    for page in [Path("README.md"), Path("CHANGELOG.md"), *sources("docs", "*.*")]:
        place(prefix / "share/doc/fueldbg" / page, page.read_bytes())
    for name in ("fueldbg", "fuel-sim"):
        ask = [build / "bin" / name, "help"]
        place(prefix / f"share/man/man1/{name}.1", output(*ask, "--man"))
        for shell, path in COMPLETIONS.items():
            place(prefix / path.format(name), output(*ask, f"--completions={shell}"))
    if env["FORC_DEBUG"]:
        alias = prefix / "bin/forc-debug"
        if os.path.lexists(alias) and alias.resolve().name != "fueldbg":
            alias.rename(alias.with_suffix(".original"))
            print(f"The forc-debug that was there is now {alias}.original")
        alias.unlink(missing_ok=True)
        alias.symlink_to("fueldbg")


def install(target: Nodes, source: Nodes, env: Environment) -> None:
    prefix = Path(env["DESTDIR"] + os.path.abspath(os.path.expanduser(env["PREFIX"])))
    install_into(prefix, env)
    print(f"Installed in {prefix}")


def package_dependencies(programs: list[Path], scratch: Path) -> str:
    place(scratch / "debian/control", b"")  # dpkg-shlibdeps insists on one
    found = output("dpkg-shlibdeps", "-O", *programs, cwd=scratch).decode()
    # libcurl is loaded when it is needed, so the linker does not know of it.
    return found.strip().removeprefix("shlibs:Depends=") + ", libcurl4"


def build_package(target: Nodes, source: Nodes, env: Environment) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "root")
        install_into(root / "usr", env)
        dynamic = [root / "usr" / program for program in (*DYNAMIC_PROGRAMS, PRELOADED)]
        output("strip", root / "usr/bin/fueldbg", *dynamic)
        linked = Linked(env)
        place(root / "usr/share/doc/fueldbg/copyright", linked.copyright())
        fields = {
            "Package": "fueldbg",
            "Version": version(),
            "Architecture": output("dpkg", "--print-architecture").decode().strip(),
            "Maintainer": "The fueldbg project",
            "Section": "devel",
            "Priority": "optional",
            "Depends": package_dependencies(dynamic, Path(scratch)),
            "Built-Using": linked.built_using(),
            "Description": SUMMARY,
        }
        place(root / "DEBIAN/control", "".join(f"{k}: {v}\n" for k, v in fields.items()).encode())
        output("dpkg-deb", "--root-owner-group", "--build", root, target[0])


def define(env: Environment, built: Products) -> None:
    needs = built.programs + built.public_libraries
    env.AlwaysBuild(env.Alias("install", needs, env.Action(install, None)))
    action = env.Action(build_package, "package $TARGET")
    env.Alias("deb", env.AlwaysBuild(env.Command(f"$BUILD/fueldbg_{version()}.deb", needs, action)))
