// Where recordings are kept: in the cache, unless the user names a file.
#pragma once

#include "common/error.h"
#include "host/system/context.h"

enum { SHELF_MAX_RECORDINGS = 10 };

// Begins a recording that only the user can read, and makes it the latest. `path` may be NULL.
// Returns a descriptor to append to and to read, or -1. The caller frees `*path_ret`.
int shelf_begin(const char *path, const struct launch_context *context, char **path_ret,
                GError **error);

// The path of the latest recording, wherever that was written.
char *shelf_latest(const struct launch_context *context, GError **error);
