"""Builds fueldbg. `scons -h` lists the targets and options."""

import os

from fueldbg_build import checks, packaging, products, toolchain

variables = Variables()
variables.AddVariables(
    ("CC", "the C compiler", os.environ.get("CC", "clang" if toolchain.ON_MACOS else "gcc")),
    ("CFLAGS", "more compiler flags", ""),
    ("LDFLAGS", "more linker flags", ""),
    BoolVariable("sanitize", "build with ASan and UBSan, into build/sanitize", False),
    BoolVariable("werror", "treat warnings as errors", False),
    ("BUILD", "the folder to build in, in place of build", ""),
    ("PREFIX", "where to install", "/usr/local"),
    ("DESTDIR", "a staging folder to put before PREFIX", ""),
    BoolVariable("FORC_DEBUG", "also install as forc-debug, the name that editors run", False),
)
SetOption("num_jobs", os.cpu_count())

env = toolchain.configure(variables)
built = products.define(env)
checks.define(env, variables, built)
packaging.define(env, built)
Default(env.Alias("programs", built.programs))

Help(
    """Targets:
  programs     the default: the programs, in build/bin
  install      the programs, libraries, headers, man pages and completions, under PREFIX
  deb          a Debian package, in build
  test         the unit and end-to-end tests; test-unit and test-e2e run one kind
  test-install installation from a clone of the last commit, and the package
  test-peer    tests against the real forc and fuel-vm
  test-node    tests against a real fuel-core
  compile-macos every file, for macOS; it is neither linked nor run
  fuzzers      the libFuzzer targets, in build/fuzz/bin; test-fuzz gives each a short run
  bench        the benchmarks

Options:
"""
    + variables.GenerateHelpText(env)
)
