// All that it takes to run a transaction again as a node ran it.
#pragma once

#include "common/json_writer.h"
#include "common/recording/timeline.h"

enum { REPLAY_MAX_RULES = 2 };

struct replay {
    struct b256 id;
    bool is_dry_run;  // it was not sent, and ran on the node's latest state
    GBytes *tx;       // canonical bytes
    GBytes *receipts; // the node's, as GraphQL's JSON; an empty list if it gave none

    GPtrArray *earlier; // GBytes: the transactions before it in its block
    GArray *failed;     // guint: the indices of those that failed, in order; NULL if not known
    uint64_t forced;    // so many at the start of the block paid no gas

    // Its world, which all transactions of the block share.
    struct b256 block_id; // zeros if not known
    struct block_context block;
    GBytes *chain;             // JSON, as fuel-sim reads it
    struct chain_state *state; // before the block; partial, except in a file of version 1
    bool checked_predicates;   // the node ran them
    // The releases whose rules the node may have followed, the likelier first; the rest are NULL.
    const struct vm_release *rules[REPLAY_MAX_RULES];
    GBytes *listing; // the block as GraphQL's JSON; NULL for a dry run or a file

    // Set by launch_prepare.
    const struct vm_release *release; // the one of `rules` that it runs under
    size_t receipt_count;
    char *difference;      // the first between our run and the node's, or NULL
    GString *remarks;      // whole lines, on what a node that checks everything would refuse
    GPtrArray *rejections; // for each predicate that runs, why it fails, or NULL

    // Only in an entry of a recording.
    bool is_trusted;                      // to give the node's receipts, so it need not be tried
    char *heading;                        // which it is, in whole lines
    const struct timeline_chain *reserve; // what is known beyond `state` and `block`
    struct timeline *timeline;            // owns the reserve, unless it is NULL

    // Only in one that was read from a file.
    GPtrArray *objects; // GBytes
    GArray *abis;       // struct given_abi, with just the id and the text
};

struct replay *replay_create(void);
void replay_destroy(struct replay *replay);
AUTOPTR(replay, replay_destroy)

// Adds it to the state or the block, if there is a reserve that knows it.
bool replay_draw_on_reserve(struct replay *replay, const struct state_key *key);

bool replay_read_chain(const struct replay *replay, struct chain_config *chain, GError **error);

// The members `block`, `block_id`, `chain`, `state` and `checked_predicates` of an object.
bool replay_read_world(struct replay *replay, const struct json *object, GError **error);
void replay_write_world(struct json_writer *writer, const struct replay *replay);

// Between a parsed value and the text that the members above hold.
GBytes *replay_json_text(const struct json *value);
const struct json *replay_parse_text(struct arena *arena, GBytes *text, GError **error);
void replay_put_text(struct json_writer *writer, const char *key, GBytes *text);
