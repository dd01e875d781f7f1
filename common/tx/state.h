// The contracts and blobs of a chain: what counts in fuel-core's state_config.json.
#pragma once

#include "common/tx/state_key.h"

struct contract_state {
    struct b256 id;
    GBytes *code;         // NULL for an id that has slots or balances but is not deployed
    GHashTable *slots;    // struct b256 to GBytes
    GHashTable *balances; // struct b256 to uint64_t *
    bool is_whole;        // in a partial state: it has no other slots or balances than these
};

struct chain_state {
    GHashTable *contracts; // struct b256 to struct contract_state
    GHashTable *blobs;     // struct b256 to GBytes
    uint64_t last_block_height;
    // NULL if the state is the whole chain's. Otherwise it is partial: this is the set of struct
    // state_key known to hold nothing, and whatever else is missing is not known.
    GHashTable *absent;
    // Both NULL unless it lies on packs (state_pack.h). The tables above then hold only what has
    // been used, so it is for one thread, and for the functions below alone.
    GPtrArray *packs;
    GHashTable *statuses; // a struct state_key, to whether it was drawn from them or changed
};

struct chain_state *chain_state_create(void);
void chain_state_destroy(struct chain_state *state);
AUTOPTR(chain_state, chain_state_destroy)

// The setters take their own reference to a GBytes, and replace what was there.
void chain_state_set_code(struct chain_state *state, const struct b256 *contract, GBytes *code);
void chain_state_set_blob(struct chain_state *state, const struct b256 *id, GBytes *payload);

// Sets a contract's code and its first slots, which are struct tx_storage_slot.
void chain_state_deploy(struct chain_state *state, const struct b256 *contract, GBytes *code,
                        const GArray *slots);

// NULL removes the slot, or the balance's entry.
void chain_state_set_slot(struct chain_state *state, const struct b256 *contract,
                          const struct b256 *key, GBytes *value);
void chain_state_set_balance(struct chain_state *state, const struct b256 *contract,
                             const struct b256 *asset, const uint64_t *amount);

// Each is borrowed, and NULL if there is none.
GBytes *chain_state_code(const struct chain_state *state, const struct b256 *contract);
GBytes *chain_state_blob(const struct chain_state *state, const struct b256 *id);
GBytes *chain_state_slot(const struct chain_state *state, const struct b256 *contract,
                         const struct b256 *key);
const uint64_t *chain_state_balance(const struct chain_state *state, const struct b256 *contract,
                                    const struct b256 *asset);

void chain_state_make_partial(struct chain_state *state);

// Whether the getters above tell the truth about it. `key` is no block's.
bool chain_state_knows(const struct chain_state *state, const struct state_key *key);

// Sets it from its bytes in a node's database: a balance is a big-endian word. NULL is nothing.
bool chain_state_record(struct chain_state *state, const struct state_key *key, GBytes *value,
                        GError **error);

// A new array of struct b256, sorted: the contracts that have code.
GArray *chain_state_deployed(const struct chain_state *state);

// Whether all contracts together have more slots than that.
bool chain_state_has_more_slots(const struct chain_state *state, size_t count);

struct chain_state *chain_state_from_json(const struct json *json, GError **error);
struct chain_state *chain_state_load(const char *path, GError **error);

// A state_config.json, sorted by id and key.
void chain_state_write_json(struct json_writer *writer, const char *key,
                            const struct chain_state *state);
