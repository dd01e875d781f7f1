"""Builds fueldbg. `scons -h` lists the targets and options."""

import os

from fueldbg_build import checks, products, toolchain

variables = Variables()
variables.AddVariables(
    ("CC", "the C compiler", os.environ.get("CC", "gcc")),
    ("CFLAGS", "more compiler flags", ""),
    ("LDFLAGS", "more linker flags", ""),
    BoolVariable("sanitize", "build with ASan and UBSan, into build/sanitize", False),
    BoolVariable("werror", "treat warnings as errors", False),
    ("BUILD", "the folder to build in, in place of build", ""),
)
SetOption("num_jobs", os.cpu_count())
SetOption("implicit_cache", False)

env = toolchain.configure(variables)
built = products.define(env)
checks.define(env, variables, built)
Default(built.programs)

Help(
    """Targets:
  (none)       the programs, in build/bin
  test         the unit and end-to-end tests; test-unit and test-e2e run one kind
  test-peer    tests against the real forc and fuel-vm
  test-node    tests against a real fuel-core
  fuzzers      the libFuzzer targets, in build/fuzz/bin; test-fuzz gives each a short run
  bench        the benchmarks

Options:
"""
    + variables.GenerateHelpText(env)
)
