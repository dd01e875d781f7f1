// fuelup, whose `forc` only picks a compiler by the working directory and then runs it.
#pragma once

#include "common/error.h"
#include "host/system/context.h"

#define TOOLCHAIN_FILE "fuel-toolchain.toml"

// The path of the toolchain file that holds in `directory`, or NULL.
char *toolchain_find_file(const char *directory);

// A text that changes when fuelup would pick another compiler in `directory`.
char *toolchain_describe(const char *directory, const struct launch_context *context);

// For a pinned version, fuelup removes and remakes its link to the compiler at every call, so of
// two calls at once one may find no compiler, or the other's. This waits until no other build is at
// that point. Close `*turn` once the compiler runs; it is left alone where nothing is pinned.
bool toolchain_take_turn(const char *forc, const char *directory,
                         const struct launch_context *context, int *turn, GError **error);
