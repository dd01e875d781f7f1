// All that it takes to run a transaction again as a node ran it.
#pragma once

#include "common/json.h"
#include "common/tx/b256.h"

struct replay {
    struct b256 id;
    uint64_t height;
    bool is_dry_run; // it was not sent, and ran on the node's latest state
    // tx and earlier are canonical bytes; the others are JSON, as fuel-sim reads them.
    GBytes *tx, *state, *chain, *block;
    GPtrArray *earlier; // GBytes: the transactions before it in its block
    GBytes *receipts;   // the node's, as GraphQL's JSON

    // Set by launch_prepare.
    size_t receipt_count;
    char *difference; // the first between our receipts and the node's, or NULL

    // Only in one that was read from a file.
    GPtrArray *objects; // GBytes
    GArray *abis;       // struct given_abi, with just the id and the text
};

struct replay *replay_create(void);
void replay_destroy(struct replay *replay);
AUTOPTR(replay, replay_destroy)

// A parsed value as the text that the members above hold.
GBytes *replay_json_text(const struct json *value);
