// A state as a stack of packs: sorted tables that are searched where they lie. A state that is made
// from them reads only the entries that it is asked for, and shares them with every other.
//
// A pack goes from fueldbg to its own fuel-sim and is never stored, so its layout is this
// machine's.
#pragma once

#include "common/tx/state.h"

// Each stack is an array of GBytes, the oldest first, and never changes. Drop it with
// g_ptr_array_unref.
GPtrArray *state_pack_whole(const struct chain_state *state);

// For a state that was made from packs: those, and its changes on top. It costs what the changes
// do, as packs are only merged with those of about their size.
GPtrArray *state_pack_changes(struct chain_state *state);

// `packs` may be NULL, for an empty state.
struct chain_state *state_from_packs(GPtrArray *packs);
struct chain_state *state_load_packs(const char *const *paths, GError **error);

// The rest is for the state's own functions, and does nothing to a state that has no packs.

// Brings that entry into the state's tables, unless it has been there.
void state_draw(const struct chain_state *state, const struct state_key *key);
// It may stop once the tables have `enough` of that kind which hold something.
void state_draw_kind(const struct chain_state *state, enum state_kind kind, size_t enough);
void state_draw_all(const struct chain_state *state);
void state_note_change(struct chain_state *state, const struct state_key *key);
