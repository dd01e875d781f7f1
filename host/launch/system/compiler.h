// Finding the user's forc and learning what it can print.
#pragma once

#include "common/error.h"

#include "host/launch/system/context.h"

// The path of $FUELDBG_FORC, or of the first `forc` on PATH. The error says how to get one.
char *compiler_find(const struct launch_context *context, GError **error);

struct compiler_version {
    unsigned major;
    unsigned minor;
    unsigned patch;
};

// Runs `forc --version` in `directory`, where a toolchain file may pick the version.
bool compiler_read_version(const char *forc, const char *directory,
                           const struct launch_context *context, struct compiler_version *version,
                           GError **error);

// Whether it prints the listing that inline frames, variables and tests come from.
bool compiler_has_listing(struct compiler_version version);

// Whether it is 0.`minor` or later.
bool compiler_is_at_least(struct compiler_version version, unsigned minor);
