// The call tree of a run: who called what with which arguments, and what came of it.
#pragma once

#include "common/arena.h"
#include "host/launch/launch.h"

enum {
    CALLS_MAX_ARGUMENT_SIZE = 1 << 16, // bytes read of one call's arguments
    CALLS_MAX_DEPTH = 256,             // of contract calls within calls
    CALLS_MAX_SLOTS_PER_WRITE = 256,   // shown for one instruction
    CALLS_MAX_HASHES = 20000,          // remembered, to tell the keys of map entries
};

struct call_tree {
    struct arena *arena;
    const char *text;  // indented lines, safe for a terminal
    GPtrArray *models; // const struct model: those whose code ran
};

// Runs it in a fuel-sim of its own. Objects come from the plan, which must outlive the tree, and
// from the store.
struct call_tree *call_tree_record(const struct launch_plan *plan, const struct launch_run *run,
                                   const struct launch_context *context, GError **error);
void call_tree_destroy(struct call_tree *tree);
AUTOPTR(call_tree, call_tree_destroy)
