// The builds that the user's own runs of forc leave in a package's `out` folder. Those lack the
// listing that a debug object needs, so each is compiled once more, to the same code.
#pragma once

#include "common/error.h"
#include "host/system/context.h"

enum { BUILDS_SEARCH_DEPTH = 4, BUILDS_PROFILE_COUNT = 2 };

// The folders within `out`.
extern const char *const builds_profiles[BUILDS_PROFILE_COUNT];

// Adds the real paths of the folders with a Forc.toml at or below `directory`, to an array that
// frees them. Fails if there is none.
bool builds_add_packages(GPtrArray *packages, const char *directory, GError **error);

// What has been dealt with, well or not, so that it is not tried again. It starts as zeros.
struct builds_seen {
    gint64 modified[BUILDS_PROFILE_COUNT];
    unsigned converted;
};

// Puts the package's builds into the store, unless they are there or have been seen.
bool builds_convert_new(const char *package, struct builds_seen *seen,
                        const struct launch_context *context, GError **error);
