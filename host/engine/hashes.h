// What contracts have hashed, which tells the keys of the entries that they have touched in a map.
// Nothing is noted as the program runs: the run is gone over again when someone asks.
#pragma once

#include "host/engine/session.h"

enum {
    HASHES_MAX_SIZE = 256,    // bytes of one input; a longer one is passed over
    HASHES_MAX_COUNT = 20000, // of the hashes that are looked at, from the start of the run
};

// For a follower. Once the program has moved on, or the following has ended, `*result` is the input
// of the S256 that comes next now, if that can be a key and a map's id.
void session_await_preimage(struct session *session, GBytes **result);

// Adds, as GBytes, what the contract has hashed in front of that id up to now: each once, and the
// earliest first. False if some may be missing, past the limit or because the target cannot go
// back.
bool session_hashed_keys(struct session *session, const uint8_t *contract, const uint8_t *map_id,
                         GPtrArray *keys);

// The user has changed something, so from here on the run may hash other things.
void hashes_forget_future(struct session *session);
