// Gathers from a node what a replay needs. It only sends queries.
#pragma once

#include "common/tx/tx.h"
#include "host/launch/node/graphql.h"
#include "host/launch/node/replay.h"

enum {
    FETCH_MAX_OLD_BLOCKS = 2000, // whose hash or time a block's transactions read
};

// A transaction that is in a block.
struct replay *fetch_executed(struct node *node, const struct b256 *id,
                              const struct launch_context *context, GError **error);

// A transaction as it would run now.
struct replay *fetch_dry_run(struct node *node, const struct tx *tx,
                             const struct launch_context *context, GError **error);
