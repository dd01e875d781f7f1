// Gathers from a node what it takes to replay a transaction that is in a block.
#pragma once

#include "host/node/node.h"
#include "host/node/replay.h"

struct replay *fetch_executed(struct node *node, const struct b256 *id,
                              const struct launch_context *context, GError **error);

enum standing {
    STANDING_SAME,    // the node has the replay's transaction in the replay's block
    STANDING_OTHER,   // in another block, or in its pool: it is another chain, or one begun anew
    STANDING_UNKNOWN, // it does not know the transaction, or does not answer
};

// Why it is unknown goes to `error`.
enum standing fetch_standing(struct node *node, const struct replay *replay, GError **error);
