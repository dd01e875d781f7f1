// What the frames of a recording have built so far: its code, its rules and its chains.
#pragma once

#include "common/recording/frame.h"
#include "common/tx/block.h"
#include "common/tx/chain.h"
#include "common/tx/state.h"

struct timeline_rules {
    GBytes *text; // chain_config.json
    struct chain_config config;
};

struct timeline_chain {
    struct chain_state *state; // partial
    GHashTable *headers;       // a height, to its struct block_header
};

// Each is numbered from 0, in the order of the frames. Its address never changes.
struct timeline {
    GPtrArray *codes; // GBytes
    GPtrArray *rules;
    GPtrArray *chains;
};

struct timeline *timeline_create(void);
void timeline_destroy(struct timeline *timeline);
AUTOPTR(timeline, timeline_destroy)

// Passes over a frame that builds nothing. Changes to the chain after the last begin a new one.
bool timeline_apply(struct timeline *timeline, struct recording_frame frame, GError **error);

// The code that `number`, a word, stands for. Borrowed; NULL if there is none.
GBytes *timeline_code(const struct timeline *timeline, GBytes *number);

// Adds that block of the chain to the history. False if it is not known.
bool timeline_recall_block(const struct timeline_chain *chain, uint32_t height,
                           struct block_context *block);

// The value of a change that sets the block.
GBytes *timeline_block_value(const struct block_header *header);
