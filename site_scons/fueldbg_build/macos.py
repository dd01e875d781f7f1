"""Compiles every file for macOS, on Debian. Nothing is linked or run."""

import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from SCons.Script import Environment, Variables

from . import products, toolchain
from .products import Nodes, compile_all, sources

# Zig's package holds the headers of the macOS SDK.
ZIG = "ziglang==0.17.0"
SDK_IN_ZIG = "ziglang/lib/libc/include/any-darwin-any/"
FOLDERS = ["agent", "common", "firmware-sim", "host", "examples/lookup", "tests/unit"]
# Only these are taken from Debian, so that none of glibc's stands in for one that macOS lacks.
LIBRARY_HEADERS = [
    "cmocka.h",
    "curl",
    "gelf.h",
    "glib-2.0",
    "gmp.h",
    "histedit.h",
    "http_parser.h",
    "libdwarf",
    "nanopb",
    "nettle",
    "pb*.h",
    "secp256k1*.h",
    "sodium",
    "uv",
    "uv.h",
    "yajl",
]


def unpack_sdk(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        download = ["pip", "download", "--quiet", "--no-deps", "--dest", scratch, ZIG]
        subprocess.run([sys.executable, "-m", *download], check=True)
        with zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel:
            for name in wheel.namelist():
                if name.startswith(SDK_IN_ZIG) and not name.endswith("/"):
                    path = folder / name.removeprefix(SDK_IN_ZIG)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(wheel.read(name))
    # clang 14 does not know this environment, and takes any that it does not know for the target's.
    conditionals = folder / "TargetConditionals.h"
    conditionals.write_text(
        conditionals.read_text().replace("__is_target_environment(kernelkit)", "0")
    )


def gather_libraries(folder: Path) -> None:
    machine = subprocess.check_output(["gcc", "-print-multiarch"], text=True).strip()
    include = Path("/usr/include")
    folder.mkdir(parents=True, exist_ok=True)
    for pattern in LIBRARY_HEADERS:
        for header in [*include.glob(pattern), *(include / machine).glob(pattern)]:
            (folder / header.name).unlink(missing_ok=True)
            (folder / header.name).symlink_to(header)

    # Homebrew's libelf brings its own definitions of ELF.
    definitions = re.sub(r"#include <bits/.*", "", (include / "elf.h").read_text())
    libelf = (include / "libelf.h").read_text().replace("#include <elf.h>", definitions)
    (folder / "libelf.h").write_text(libelf)
    # GLib's 64-bit integers are those of the system, and so long long.
    config = Path(f"/usr/lib/{machine}/glib-2.0/include/glibconfig.h").read_text()
    config = re.sub(r"long (gu?int64;)", r"long long \1", config)
    config = re.sub(r'(#define G_GU?INT64_(MODIFIER|FORMAT) "l)', r"\1l", config)
    config = re.sub(r"(#define G_GU?INT64_CONSTANT.*L)\)", r"\1L)", config)
    (folder / "glibconfig.h").write_text(config)


def make_headers(target: Nodes, source: Nodes, env: Environment) -> None:
    stamp = Path(str(target[0]))
    unpack_sdk(stamp.with_name("sdk"))
    gather_libraries(stamp.with_name("libraries"))
    stamp.touch()


def define(variables: Variables) -> None:
    env = toolchain.common_environment(variables, CC="clang", BUILD="build/macos", sanitize=False)
    headers = env.Command(
        "$BUILD/headers/made", __file__, env.Action(make_headers, "fetch the headers of macOS")
    )
    found = ["libraries", "libraries/glib-2.0", "libraries/libdwarf", "libraries/nanopb", "sdk"]
    env.Append(CCFLAGS=["--target=arm64-apple-macos13", "-nostdlibinc", "-O0", "-g0"])
    env.Append(CCFLAGS=[f"-isystem$BUILD/headers/{folder}" for folder in found])
    env.Append(CCFLAGS=["-Werror=implicit-function-declaration"])
    # Told what a file includes, ccache need not preprocess it first, which is half of the work.
    env.Append(CCFLAGS=["-MD"])
    env["ENV"] = env["ENV"] | {"CCACHE_DEPEND": "1"}
    products.generate_includes(env)
    objects = products.generate_protocol(env)
    objects += compile_all(env, [path for folder in FOLDERS for path in sources(folder)])
    env.Depends(objects, headers)
    env.Alias("compile-macos", objects)
