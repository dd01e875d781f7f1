"""Compilers, flags and libraries."""

import os
import shutil
import subprocess
import sys

from SCons.Script import Environment, Split, Variables

ON_MACOS = sys.platform == "darwin"
LIBRARY_SUFFIX = ".dylib" if ON_MACOS else ".so"
DROP_UNUSED = "-Wl,-dead_strip,-dead_strip_dylibs" if ON_MACOS else "-Wl,--as-needed,--gc-sections"
WARNINGS = Split("-Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef")
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

# The linker drops those that a program does not use.
SIMULATOR_PACKAGES = Split("glib-2.0 hogweed nettle gmp libsecp256k1 libsodium")
PACKAGES = " ".join([*SIMULATOR_PACKAGES, "libuv libelf libedit yajl"])
LIBRARIES_WITHOUT_PKG_CONFIG = ["dwarf", "http_parser", "protobuf-nanopb", "m", "pthread"]
THEIR_HEADERS = ["-isystem/usr/include/libdwarf", "-isystem/usr/include/nanopb"]


def configure(variables: Variables, fuzz: bool = False) -> Environment:
    if fuzz:
        env = common_environment(variables, CC="clang", sanitize=True, BUILD="build/fuzz")
        env.Append(CCFLAGS=["-fsanitize=fuzzer-no-link"], LINKFLAGS=["-fsanitize=fuzzer-no-link"])
    else:
        env = common_environment(variables)
    add_libraries(env)
    return env


def common_environment(variables: Variables, **fixed: object) -> Environment:
    """All but the libraries. `fixed` goes before the options of the command line."""
    env = Environment(variables=variables, ENV=os.environ, tools=["gcc", "link", "ar", "textfile"])
    variables.Update(env)  # loading the tools has reset CC
    env.Tool("install")
    env.Replace(**fixed)
    env["BUILD"] = env.Dir(env["BUILD"] or ("build/sanitize" if env["sanitize"] else "build"))
    env.Replace(CFLAGS=Split(env["CFLAGS"]))
    env.Append(
        CCFLAGS=["-std=gnu11", "-O2", "-g", "-ffunction-sections", *WARNINGS],
        CPPDEFINES=["_GNU_SOURCE"],
        CPPPATH=["#", "#include", "$BUILD/generated"],
        LINKFLAGS=[DROP_UNUSED, *Split(env["LDFLAGS"])],
    )
    if "clang" not in env["CC"]:
        env.Append(CCFLAGS=["-Wshadow=local"])
    if env["werror"]:
        env.Append(CCFLAGS=["-Werror"])
    if env["sanitize"]:
        env.Append(CCFLAGS=[*SANITIZERS, "-O1", "-fno-omit-frame-pointer"], LINKFLAGS=SANITIZERS)
        env.Append(CPPDEFINES=["FUELDBG_SANITIZED"])
    if shutil.which("ccache"):
        env["CCCOM"] = "ccache " + env["CCCOM"]
    env.Replace(CCCOMSTR="cc $SOURCE", LINKCOMSTR="link $TARGET", ARCOMSTR="ar $TARGET")
    env.Replace(RANLIBCOM="", ARFLAGS="rcs")
    env.Decider("content-timestamp")
    return env


def add_libraries(env: Environment) -> None:
    def merge(env: Environment, output: str, _unique: bool = True) -> None:
        flags = env.ParseFlags(output)
        # As system headers they raise no warnings, and SCons does not scan them.
        env.Append(CCFLAGS=[f"-isystem{folder}" for folder in flags["CPPPATH"]])
        env.Append(LIBS=flags["LIBS"], LIBPATH=flags["LIBPATH"])

    if ON_MACOS:
        brew = subprocess.check_output(["brew", "--prefix"], text=True).strip()
        # Homebrew keeps its libedit out of the way of Apple's, which is too old.
        env.AppendENVPath("PKG_CONFIG_PATH", f"{brew}/opt/libedit/lib/pkgconfig")
        env.ParseConfig(f"pkg-config --cflags --libs {PACKAGES} libdwarf", merge)
        env.Append(CCFLAGS=[f"-isystem{brew}/include", f"-isystem{brew}/include/nanopb"])
        env.Append(LIBPATH=[f"{brew}/lib"])
    else:
        env.ParseConfig(f"pkg-config --cflags --libs {PACKAGES}", merge)
        env.Append(CCFLAGS=THEIR_HEADERS)
    env.Append(LIBS=LIBRARIES_WITHOUT_PKG_CONFIG)


def links_statically(env: Environment) -> bool:
    """Neither macOS nor the sanitizers can."""
    return not ON_MACOS and not env["sanitize"]


def static_libraries() -> list[str]:
    """The names of those in fuel-sim."""
    ask = ["pkg-config", "--static", "--libs-only-l", *SIMULATOR_PACKAGES]
    names = [flag.removeprefix("-l") for flag in subprocess.check_output(ask, text=True).split()]
    return [name for name in names if name != "m"] + ["yajl_s", "protobuf-nanopb"]


def with_static_libraries(env: Environment) -> Environment:
    """For fuel-sim, which starts for each test: loading them was a third of a short run."""
    if not links_statically(env):
        return env
    flags = ["-Wl,-Bstatic", *(f"-l{name}" for name in static_libraries()), "-Wl,-Bdynamic", "-lm"]
    return env.Clone(_LIBFLAGS=flags)


def interpreter_flags(env: Environment) -> list[str]:
    """Keeps gcc from merging the jumps that end each opcode's handler, which the CPU predicts, and
    from moving a receipt or the registers with x86's string instructions, which start slowly."""
    if "clang" in env["CC"]:
        return []
    is_x86 = subprocess.check_output([*Split(env["CC"]), "-dumpmachine"]).startswith(b"x86_64")
    return ["-fno-gcse", "-fno-crossjumping", *(["-mstringop-strategy=libcall"] if is_x86 else [])]
