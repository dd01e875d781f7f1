// Queries for single entries of the state before a replay's block. Each adds its answer to the
// replay, or to the state.
#pragma once

#include "host/node/node.h"
#include "host/node/replay.h"

// `key` is no block's.
bool state_query_one(struct node *node, struct replay *replay, const struct state_key *key,
                     GError **error);

// A slot and the next few, since a value often lies in several in a row.
bool state_query_slots(struct node *node, struct replay *replay, const struct state_key *first,
                       GError **error);

// The code, blob or balance that a node has now, which any node tells.
bool state_query_current(struct node *node, struct chain_state *state, const struct state_key *key,
                         GError **error);

// Any node tells its latest balances, and after a dry run those may still be the ones wanted.
bool state_query_latest_balance(struct node *node, struct replay *replay,
                                const struct state_key *key);
