"""Compilers, flags and libraries."""

import os
import shutil
import subprocess

from SCons.Script import Environment, Split, Variables

WARNINGS = Split("-Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef")
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]

# The linker drops those that a program does not use.
SIMULATOR_PACKAGES = Split("glib-2.0 hogweed nettle gmp libsecp256k1 libsodium")
PACKAGES = " ".join([*SIMULATOR_PACKAGES, "libuv libelf libedit yajl"])
LIBRARIES_WITHOUT_PKG_CONFIG = ["dwarf", "http_parser", "protobuf-nanopb", "m", "pthread"]
THEIR_HEADERS = ["-isystem/usr/include/libdwarf", "-isystem/usr/include/nanopb"]


def configure(variables: Variables, fuzz: bool = False) -> Environment:
    env = Environment(variables=variables, ENV=os.environ, tools=["gcc", "link", "ar", "textfile"])
    variables.Update(env)  # loading the tools has reset CC
    env.Tool("install")
    if fuzz:
        env.Replace(CC="clang", sanitize=True, BUILD="build/fuzz")
        env.Append(CCFLAGS=["-fsanitize=fuzzer-no-link"], LINKFLAGS=["-fsanitize=fuzzer-no-link"])
    env["BUILD"] = env.Dir(env["BUILD"] or ("build/sanitize" if env["sanitize"] else "build"))
    env.Replace(CFLAGS=Split(env["CFLAGS"]))
    env.Append(
        CCFLAGS=["-std=gnu11", "-O2", "-g", "-ffunction-sections", *WARNINGS],
        CPPDEFINES=["_GNU_SOURCE"],
        CPPPATH=["#", "#include", "$BUILD/generated"],
        LINKFLAGS=["-Wl,--as-needed,--gc-sections", *Split(env["LDFLAGS"])],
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
    add_libraries(env)
    return env


def add_libraries(env: Environment) -> None:
    def merge(env: Environment, output: str, _unique: bool = True) -> None:
        flags = env.ParseFlags(output)
        # As system headers they raise no warnings, and SCons does not scan them.
        env.Append(CCFLAGS=[f"-isystem{folder}" for folder in flags["CPPPATH"]])
        env.Append(LIBS=flags["LIBS"], LIBPATH=flags["LIBPATH"])

    env.ParseConfig(f"pkg-config --cflags --libs {PACKAGES}", merge)
    env.Append(LIBS=LIBRARIES_WITHOUT_PKG_CONFIG, CCFLAGS=THEIR_HEADERS)


def with_static_libraries(env: Environment) -> Environment:
    """For fuel-sim, which starts for each test: loading them was a third of a short run."""
    if env["sanitize"]:
        return env
    ask = ["pkg-config", "--static", "--libs-only-l", *SIMULATOR_PACKAGES]
    static = [flag for flag in subprocess.check_output(ask, text=True).split() if flag != "-lm"]
    flags = ["-Wl,-Bstatic", *static, "-lyajl_s", "-lprotobuf-nanopb", "-Wl,-Bdynamic", "-lm"]
    return env.Clone(_LIBFLAGS=flags)


def interpreter_flags(env: Environment) -> list[str]:
    """Keeps gcc from merging the jumps that end each opcode's handler, which the CPU predicts, and
    from moving a receipt or the registers with x86's string instructions, which start slowly."""
    if "clang" in env["CC"]:
        return []
    is_x86 = subprocess.check_output([*Split(env["CC"]), "-dumpmachine"]).startswith(b"x86_64")
    return ["-fno-gcse", "-fno-crossjumping", *(["-mstringop-strategy=libcall"] if is_x86 else [])]
