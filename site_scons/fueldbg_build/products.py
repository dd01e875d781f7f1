"""The libraries and programs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from SCons.Script import Environment

from . import page, toolchain

Nodes = list[Any]

PRELOADED = f"libexec/fueldbg/libfueldbg-record{toolchain.LIBRARY_SUFFIX}"
VITEST_SCRIPT = "libexec/fueldbg/vitest.cjs"


@dataclass
class Products:
    programs: Nodes
    public_libraries: Nodes
    libraries: Nodes  # all of our code but the main functions, in link order


def sources(folder: str, pattern: str = "*.c") -> list[Path]:
    return sorted(Path(folder).rglob(pattern))


def compile_all(env: Environment, paths: list[Path], **overrides: Any) -> Nodes:
    return [env.Object(f"$BUILD/obj/{p.with_suffix('')}", str(p), **overrides) for p in paths]


def generate_protocol(env: Environment) -> Nodes:
    objects = compile_all(env, sources("proto"), CCFLAGS=["$CCFLAGS", "-fPIC"])
    for proto in sources("proto", "*.proto"):
        stem = f"$BUILD/generated/{proto.stem}.pb"
        source, _header = env.Command(
            [f"{stem}.c", f"{stem}.h"],
            [str(proto), str(proto.with_suffix(".options"))],
            "protoc -I${SOURCE.dir} --nanopb_out=-I${SOURCE.dir}:${TARGET.dir} $SOURCE",
        )
        objects += env.Object(source, CCFLAGS=["$CCFLAGS", "-fPIC"])
    return objects


def embed_page(target: Nodes, source: Nodes, env: Environment) -> None:
    """Writes the page's bytes as a C initializer list, with a NUL at the end."""
    text = page.assemble(Path(str(source[0])).parent)
    Path(str(target[0])).write_text(",".join(map(str, text + b"\0")) + "\n")


def generate_includes(env: Environment) -> None:
    commands = [f"COMMAND({p.stem.removeprefix('cmd_')})" for p in sources("host/cli", "cmd_*.c")]
    env.Textfile("$BUILD/generated/commands.inc", [*commands, ""])
    parts = [*map(str, sources("host/report/page", "*.*")), page.__file__]
    env.Command("$BUILD/generated/page.inc", parts, env.Action(embed_page, None))


def preloaded_library(env: Environment) -> Nodes:
    """For `record`. It goes into other people's programs, so it has libc alone and no sanitizer."""
    plain = env.Clone(LIBS=["pthread", "dl"])
    for flags in ("CCFLAGS", "LINKFLAGS"):
        plain[flags] = [flag for flag in plain[flags] if "sanitize" not in flag]
    plain.Append(CCFLAGS=["-fPIC", "-fvisibility=hidden"], LINKFLAGS=["-shared"])
    objects = [
        plain.Object(f"$BUILD/obj/preloaded/{path.with_suffix('')}", str(path))
        for path in sources("host/preload") + sources("common/os")
    ]
    return list(plain.Program(f"$BUILD/{PRELOADED}", objects))


def define(env: Environment) -> Products:
    def library(name: str, folder: str, but: list[Path], extra: Nodes, flags: list[str]) -> Nodes:
        paths = [path for path in sources(folder) if path.name != "main.c" and path not in but]
        objects = compile_all(env, paths, CCFLAGS=["$CCFLAGS", *flags]) + extra
        return list(env.StaticLibrary(f"$BUILD/lib/{name}", objects))

    def program(linker: Environment, target: str, main: str, libraries: Nodes) -> Nodes:
        return list(linker.Program(f"$BUILD/{target}", compile_all(env, [Path(main)]) + libraries))

    generate_includes(env)
    common = library("common", "common", [], [], [])
    agent = library("fueldbg-agent", "agent", [], generate_protocol(env), ["-fPIC"])
    lookup = library("fueldbg-lookup", "host/lookup", [], [], ["-fPIC"])
    host = library("host", "host", sources("host/lookup") + sources("host/preload"), [], [])
    sim = library("sim", "firmware-sim", [], [], toolchain.interpreter_flags(env))

    # Loading even libc takes longer than a lookup does.
    alone = env.Clone(
        LIBS=[],
        LINKFLAGS=[*env["LINKFLAGS"], *(["-static"] if toolchain.links_statically(env) else [])],
    )
    front = program(alone, "bin/fueldbg", "host/front/main.c", host + lookup + common)
    of_host = host + lookup + agent + common
    simulator = toolchain.with_static_libraries(env)
    programs = [
        *front,
        *env.Command("$BUILD/bin/forc-debug", front, "ln -sf fueldbg $TARGET"),
        *program(env, "libexec/fueldbg/fueldbg-host", "host/cli/main.c", of_host),
        *program(env, "libexec/fueldbg/fueldbg-dwarf", "host/object/reader/main.c", of_host),
        *program(simulator, "bin/fuel-sim", "firmware-sim/main.c", sim + agent + common),
        *preloaded_library(env),
        *env.InstallAs(f"$BUILD/{VITEST_SCRIPT}", "host/preload/vitest.cjs"),
    ]
    return Products(programs, agent + lookup, host + lookup + sim + agent + common)
