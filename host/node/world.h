// What an executed transaction and an unsent one both need from a node.
#pragma once

#include "host/node/node.h"
#include "host/node/replay.h"

enum { WORLD_MAX_OLD_BLOCKS = 2000 }; // whose hash or time a block's transactions read

struct node_facts {
    const struct vm_release *release;      // the one that it was built with
    bool checks_coins;                     // and so runs predicates
    const char *version;                   // as it says it, which lasts as long as the node
    bool records_blocks, records_dry_runs; // it can tell what they read
    bool never_upgraded;                   // its first and latest blocks name the same executor
};

// A query for the facts. `latest` is what to ask of the latest block, with the executor in its
// header; `genesis` is what else to ask of the first.
#define WORLD_FACTS(latest, genesis)                                                               \
    "nodeInfo{nodeVersion utxoValidation} chain{latestBlock{" latest "}} "                         \
    "genesis:block(height:\"0\"){header{stateTransitionBytecodeVersion}" genesis "}"

// From the reply to that.
bool world_read_facts(struct node *node, const struct json *data, struct node_facts *facts,
                      GError **error);

// Asks for the facts, and fails for a node that is too old to record the reads of a block, or of a
// dry run.
bool world_greet(struct node *node, bool for_dry_run, const struct launch_context *context,
                 struct node_facts *facts, GError **error);

// Sets the replay's chain, and its rules by the header of its block or of the one before.
bool world_fetch_parameters(struct node *node, const struct node_facts *facts, uint64_t version,
                            const struct json *header, struct replay *replay, GError **error);

// Prepares for runs after a block that was asked for with BLOCK_REPLY_CONTEXT: sets the replay's
// block to that one, and its chain and rules.
bool world_follow_block(struct node *node, const struct node_facts *facts, const struct json *block,
                        struct replay *replay, uint64_t *version_ret, GError **error);

// As world_fetch_parameters, by the number of the executor that the header names.
bool world_fetch_rules(struct node *node, const struct node_facts *facts, uint64_t version,
                       uint64_t executor, struct replay *replay, GError **error);

bool world_ask_height(struct node *node, uint64_t *ret, GError **error);

// Adds the headers of these blocks to the history.
bool world_fetch_headers(struct node *node, const uint64_t *heights, size_t count,
                         struct block_context *block, GError **error);

// Takes the state from the reads, and fetches the headers that they name. `list` is where the
// reply had the reads.
bool world_take_reads(struct node *node, const struct json *list, struct reads *reads,
                      struct replay *replay, GError **error);
