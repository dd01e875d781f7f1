// A chain as one of its blocks left it, for runs that fueldbg makes up and the node never sees.
#pragma once

#include "common/tx/tx.h"
#include "host/node/node.h"
#include "host/node/replay.h"

// A world with no transaction and no state yet: the next block, with the chain's parameters and
// rules. `height` is that of the block to follow, or NULL for the latest.
struct replay *fork_open(struct node *node, const uint64_t *height,
                         const struct launch_context *context, GError **error);

// Transactions that read about what a run will. One dry run of them tells all of that at once,
// where asking for each slot as the run meets it would take a request each.
struct fork_hint {
    const struct fork_hint *earlier; // or NULL
    const struct tx *tx;             // NULL in the last one if there is nothing to try
    uint64_t gas;                    // that its script needs, if it is an earlier one
};

enum fork_history {
    FORK_HISTORY_NEEDED, // the user named the block
    FORK_HISTORY_WANTED, // so that the state stays that of one block while the chain goes on
    FORK_HISTORY_KEPT,   // the same, once the node has shown that it has it
    FORK_HISTORY_LACKING,
};

// Adds what the hint reads to the world's state. Updates `*history` if the node turns out to
// keep none.
bool fork_prefetch(struct node *node, struct replay *world, const struct fork_hint *hint,
                   enum fork_history *history, GError **error);

// Whether the contract existed before the world's block. A node gives a contract's code whatever
// the block, so only a dry run tells.
bool fork_has_contract(struct node *node, const struct replay *world, const struct b256 *id,
                       bool *ret, GError **error);
