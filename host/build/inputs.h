// The files that a build depends on, and whether they have changed.
#pragma once

#include <time.h>

#include "common/json_writer.h"
#include "host/build/package.h"

// These add paths to an array of strings. A file that is missing counts too: it may appear.

// The manifest and the sources.
void inputs_add_package(GPtrArray *paths, const struct package *package);

// What else decides the result: the workspace, the lock file, and fuelup's toolchain file.
void inputs_add_surroundings(GPtrArray *paths, const struct package *package);

// The folders of its path dependencies and patches, as the manifests spell them. These may lead
// through symbolic links.
void inputs_add_routes(GPtrArray *paths, const struct package *package);

// Writes the state of a file, or where a folder's path leads, as an element of a JSON array.
void inputs_record(struct json_writer *writer, const char *path);

// Spares the products of one run from each looking at the files that they share. For any thread.
struct input_memo *input_memo_create(struct arena *arena);

// As inputs_record, for what that run has read. With `read_at`, a file that has changed since then
// is written so that it never matches: what forc saw of it is not known.
void inputs_record_read(struct input_memo *memo, struct json_writer *writer, const char *path,
                        const struct timespec *read_at);

// Such an array, for these files as they are now.
const struct json *inputs_snapshot(struct arena *arena, const GPtrArray *paths);

// Whether each file of such an array is as it was. One that was only touched is.
bool inputs_are_unchanged(const struct json *records);
