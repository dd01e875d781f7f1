// What a recorder asks of a node. It only reads. One thread at a time may use a source.
#pragma once

#include "host/node/world.h"
#include "host/recorder/attempt.h"
#include "host/recorder/parameter_store.h"

struct node_block {
    struct b256 id;
    struct block_context context;                  // with no history
    const struct node_parameters *parameters;      // both last as long as the source
    const struct node_parameters *next_parameters; // for what follows it
    GArray *ids;                                   // struct b256: its transactions but the mint

    // For host/recorder/follower.
    GPtrArray *attempts; // for those
    bool follows_gap;    // the blocks before it were passed over, and so is it
    uint64_t last_begun; // the latest `begun` of its attempts
};

void node_block_destroy(struct node_block *block);
AUTOPTR(node_block, node_block_destroy)

struct node_source;

// `store` and `context` must outlive it.
struct node_source *source_create(const char *url, struct parameter_store *store,
                                  const struct launch_context *context);
void source_destroy(struct node_source *source);

// Must succeed before any of the rest is called. Gives the latest block.
struct node_block *source_greet(struct node_source *source, struct node_facts *facts,
                                GError **error);

struct node_block *source_latest_block(struct node_source *source, GError **error);

// Some of the blocks from that height on, or from the first that the node has if that is later.
GPtrArray *source_blocks(struct node_source *source, uint64_t height, bool *has_more_ret,
                         GError **error);

// An attempt, with the node's receipts, for each of the block's `ids`.
GPtrArray *source_transactions(struct node_source *source, struct node_block *block,
                               GError **error);

// A part of the state, as it was after one block.
struct lesson {
    uint64_t height;
    struct chain_state *state;
};

void lesson_destroy(struct lesson *lesson);
AUTOPTR(lesson, lesson_destroy)

// What the block read, if the node keeps its history.
struct lesson *source_block_reads(struct node_source *source, uint64_t height, GError **error);

// The key's latest value, and perhaps all else that the transaction would read now. Code and blobs
// never change, so their lesson has no height.
struct lesson *source_latest_state(struct node_source *source, const struct state_key *key,
                                   const struct tx *tx, GError **error);

bool source_header(struct node_source *source, uint64_t height, struct block_header *ret,
                   GError **error);
