// One run of `forc build`: its command line, its progress and its diagnostics.
#pragma once

#include "common/arena.h"
#include "host/build/forc_hold.h"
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

struct forc_order {
    const char *directory; // of the manifest of a package or a workspace
    bool is_workspace;
    // The workspace is not the user's. Unless a source is at fault, a failure is then no error, and
    // gives no maps.
    bool is_attempt;
    bool tests;
    bool prints_bytecode;
    const char *folder;     // for all outputs; it must exist
    GHashTable *settled;    // the names of the packages whose warnings the user has seen before
    struct forc_hold *hold; // or NULL; a run that ends before its release fails
};

// A package that forc says it compiles.
struct forc_unit {
    const char *status; // the line that says so
    const char *name;
    const char *directory; // NULL for one that forc fetched, and that its lock file pins
    bool is_contract;
    const char *listing; // the path of a file with all that forc printed for it
};

struct forc_run {
    struct arena *arena;
    bool has_listing;
    GPtrArray *units; // struct forc_unit, dependencies first
    // The text of the source map of the package, or of each member in the order of the units.
    GPtrArray *maps;
};

// Reports progress and diagnostics, and fails if forc does.
struct forc_run *forc_run_build(struct forc_tool *tool, const struct forc_order *order,
                                GError **error);
void forc_run_destroy(struct forc_run *run);
AUTOPTR(forc_run, forc_run_destroy)

// The package of a unit, found by its sources in the listing if it has no directory.
struct package *forc_unit_load(const struct forc_unit *unit, GError **error);
