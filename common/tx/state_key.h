// The name of one thing that a program can read from its chain.
#pragma once

#include "common/json_writer.h"
#include "common/tx/b256.h"

enum state_kind { STATE_SLOT, STATE_BALANCE, STATE_CODE, STATE_BLOB, STATE_BLOCK };

// What a kind does not use is zero.
struct state_key {
    enum state_kind kind;
    uint32_t height; // of a block
    struct b256 id;  // the contract or the blob
    struct b256 key; // the slot or the asset
};

// For GHashTable and for sorting.
guint state_key_hash(gconstpointer key);
gboolean state_key_equal(gconstpointer a, gconstpointer b);
gint state_key_compare(gconstpointer a, gconstpointer b);

// {"kind": "slot", "id": HEX, "key": HEX}, or {"kind": "block", "height": 7}.
void state_key_write_json(struct json_writer *writer, const char *member,
                          const struct state_key *key);
bool state_key_read_json(const struct json *object, struct state_key *ret, GError **error);
