// Changes to a chain's state: what transactions did to it, and what its node told of it.
#pragma once

#include "common/recording/frame.h"
#include "common/tx/state.h"

enum change_kind {
    CHANGE_SET,      // the key has this value, or is known to hold nothing
    CHANGE_COMPLETE, // the key's contract has no other slots or balances than those that were set
    CHANGE_FORGET,   // nothing is known any more of the key's contract; with an id of zeros, of any
};

struct state_change {
    enum change_kind kind;
    struct state_key key;
    // Holds a reference, and is NULL for nothing. A balance is a word, and a block is its id and
    // then its time as a word. In a frame, code and blobs are the number of their bytes.
    GBytes *value;
};

// An array of struct state_change that releases their values.
GArray *change_array_create(void);

// Takes its own reference to `value`.
void changes_add(GArray *changes, enum change_kind kind, struct state_key key, GBytes *value);

// Adds what `base` does not know of the partial state `news`, and with `overrides` also what it
// knows to be otherwise.
void changes_add_news(GArray *changes, const struct chain_state *base,
                      const struct chain_state *news, bool overrides);

static inline bool change_sets_code(const struct state_change *change)
{
    return change->value && (change->key.kind == STATE_CODE || change->key.kind == STATE_BLOB);
}

void frame_put_key(GByteArray *out, const struct state_key *key);
struct state_key frame_key(struct cursor *body);

void frame_put_changes(GByteArray *out, const GArray *changes);
GArray *frame_changes(struct cursor *body);
