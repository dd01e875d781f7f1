"""Tests, fuzzers and benchmarks."""

from SCons.Script import COMMAND_LINE_TARGETS, Environment, Variables

from . import macos, products, toolchain
from .products import Nodes, Products, compile_all, sources

# Debian's, which sees the Python packages that apt installs.
PYTHON = "/usr/bin/python3"


def command(env: Environment, name: str, needs: Nodes, action: str) -> Nodes:
    target = env.Alias(name, needs, f"FUELDBG_BUILD=${{BUILD.abspath}} {action}")
    env.AlwaysBuild(target)
    return list(target)


def test_programs(env: Environment, built: Products, folder: str, prefix: str, to: str) -> Nodes:
    """A program for each PREFIX*.c; the folder's other files are their helpers."""
    mains = sources(folder, f"{prefix}*.c")
    helpers = compile_all(env, [path for path in sources(folder) if path not in mains])
    support = [env.StaticLibrary(f"$BUILD/lib/{prefix}support", helpers)] if helpers else []
    return [
        env.Program(
            f"$BUILD/{to}/{main.stem}", compile_all(env, [main]) + support + built.libraries
        )
        for main in mains
    ]


def define_fuzzers(variables: Variables, programs: Nodes) -> None:
    env = toolchain.configure(variables, fuzz=True)
    built = products.define(env)
    linking = env.Clone()
    linking.Append(LINKFLAGS=["-fsanitize=fuzzer"])
    fuzzers = test_programs(linking, built, "tests/fuzz", "fuzz_", "bin")
    needs = env.Alias("fuzzers", fuzzers + programs)  # some targets drive a real fuel-sim
    command(env.Clone(BUILD=env.Dir("build")), "test-fuzz", needs, f"{PYTHON} -m pytest tests/fuzz")


def define(env: Environment, variables: Variables, built: Products) -> None:
    with_cmocka = env.Clone()
    with_cmocka.Append(LIBS=["cmocka"])
    # As deep as libexec/fueldbg, so that they find our programs as the host does.
    units = test_programs(with_cmocka, built, "tests/unit", "test_", "tests/unit")
    env.Alias("units", units)
    everything = built.programs + built.public_libraries
    pytest = f"{PYTHON} -m pytest"
    command(env, "test-unit", units + built.programs, f"{pytest} tests/unit")
    command(env, "test-e2e", everything, f"{pytest} -n auto --dist loadgroup tests/e2e")
    command(
        env, "test", units + everything, f"{pytest} -n auto --dist loadgroup tests/unit tests/e2e"
    )
    command(env, "test-install", [], f"{pytest} tests/install")
    command(env, "test-peer", everything, f"{pytest} tests/peer")
    command(env, "test-node", everything, f"{pytest} tests/node")
    command(env, "bench", everything, f"{PYTHON} tests/bench/run.py")
    if "compile-macos" in COMMAND_LINE_TARGETS:
        macos.define(variables)
    if any("fuzz" in str(target) for target in COMMAND_LINE_TARGETS):
        define_fuzzers(variables, built.programs)
