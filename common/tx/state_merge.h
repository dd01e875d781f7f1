// One state laid into another, and single entries of a state by their names.
#pragma once

#include "common/tx/state.h"

// A new reference to the entry's bytes, as chain_state_record takes them, or NULL if there is
// none. `key` is no block's.
GBytes *chain_state_entry(const struct chain_state *state, const struct state_key *key);

// A new array of struct state_key: all that a state without packs has, or knows to hold nothing.
GArray *chain_state_known_keys(const struct chain_state *state);

// Whether both have the same entry there, or neither has one.
bool chain_states_agree(const struct chain_state *state, const struct chain_state *other,
                        const struct state_key *key);

// Adds to a partial state what another knows. If the two disagree on an entry, it adds nothing
// and returns false.
bool chain_state_merge(struct chain_state *state, const struct chain_state *other);
