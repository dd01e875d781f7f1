// One run of `forc build`: its command line, its progress and its diagnostics.
#pragma once

#include "host/build/package.h"
#include "host/system/child.h"
#include "host/system/compiler.h"

// What the runs of one build share.
struct forc_tool {
    const struct launch_context *context;
    char *path;
    struct compiler_version version;
    const char
        *directory; // the root of the build, by which fuelup picks the compiler for all of it
    const char *profile;
    bool tests;
    bool refuses_listing; // it is newer than we know, and did not take our options for one
    GHashTable *reported; // the messages shown so far, which the next run would repeat
};

void forc_tool_report_once(struct forc_tool *tool, enum launch_message kind, const char *text);

// A package that forc says it compiles.
struct forc_unit {
    char *name;
    char *directory; // NULL for one that forc fetched, and that its lock file pins
    bool is_contract;
    size_t listing_offset;
};

struct forc_run {
    struct forc_tool *tool;
    bool is_contract;
    bool has_listing;
    char *directory;     // of the manifest that forc was given
    char *map;           // the path of the source map, once forc has written it
    int turn;            // from toolchain_take_turn, until the compiler itself runs; then -1
    struct child *child; // its standard output is the listing
    GArray *units;       // struct forc_unit, dependencies first
    size_t scanned;      // bytes of the listing that have been read as lines
    size_t searched;     // bytes that have been searched for the end of a line
};

// All outputs go in `folder`, which must exist. `profile` is NULL, or the lines that define the
// profile if they are to replace the package's own.
struct forc_run *forc_run_start(struct forc_tool *tool, const struct package *package, bool tests,
                                const char *profile, const char *folder, GError **error);
void forc_run_destroy(struct forc_run *run);

// Takes in and reports what forc has printed since the last call.
void forc_run_follow(struct forc_run *run);

// Once the child has ended: whether it may have failed only because it was asked for a listing.
bool forc_run_was_refused(const struct forc_run *run);

// Once the child has ended: reports its diagnostics, and fails if it did.
bool forc_run_finish(struct forc_run *run, GError **error);

// The package of a unit, found by its sources in the listing if it has no directory.
struct package *forc_run_load_unit(const struct forc_run *run, const struct forc_unit *unit,
                                   GError **error);
