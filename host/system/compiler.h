// Finding the user's forc and learning what it can print.
#pragma once

#include "host/system/child.h"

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

// A copy without the escape sequences that set colours.
char *compiler_strip_colour(const char *text, size_t size);

// In one line, the end of what a `forc` printed that did not do its job. fuelup, which stands in
// front of the real one, prints its errors on standard output and exits with 0.
char *compiler_last_words(const struct child *child);

// Whether it prints the listing that inline frames, variables and tests come from.
bool compiler_has_listing(struct compiler_version version);

// Whether it is 0.`minor` or later.
bool compiler_is_at_least(struct compiler_version version, unsigned minor);

#define COMPILER_NEWEST_KNOWN "0.72.1"

// Whether it came after that one, and so may take other options or print another listing.
bool compiler_is_unknown(struct compiler_version version);
