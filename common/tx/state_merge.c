#include "common/tx/state_merge.h"

#include "common/bytes.h"

GBytes *chain_state_entry(const struct chain_state *state, const struct state_key *key)
{
    if (key->kind == STATE_BALANCE) {
        const uint64_t *amount = chain_state_balance(state, &key->id, &key->key);
        uint8_t word[sizeof *amount];
        store_be64(word, amount ? *amount : 0);
        return amount ? g_bytes_new(word, sizeof word) : NULL;
    }
    GBytes *bytes = key->kind == STATE_SLOT   ? chain_state_slot(state, &key->id, &key->key)
                    : key->kind == STATE_CODE ? chain_state_code(state, &key->id)
                                              : chain_state_blob(state, &key->id);
    return bytes ? g_bytes_ref(bytes) : NULL;
}

// `contract` is NULL for the blobs, whose keys are ids.
static void list_map(GArray *keys, enum state_kind kind, const struct b256 *contract,
                     GHashTable *map)
{
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, map);
    for (gpointer name; g_hash_table_iter_next(&iter, &name, NULL);) {
        struct state_key key = {kind, .id = contract ? *contract : b256_load(name)};
        if (contract)
            key.key = b256_load(name);
        g_array_append_val(keys, key);
    }
}

GArray *chain_state_known_keys(const struct chain_state *state)
{
    GArray *keys = g_array_new(false, false, sizeof(struct state_key));
    GHashTableIter iter;
    if (state->absent) {
        g_hash_table_iter_init(&iter, state->absent);
        for (gpointer key; g_hash_table_iter_next(&iter, &key, NULL);)
            g_array_append_vals(keys, key, 1);
    }
    list_map(keys, STATE_BLOB, NULL, state->blobs);
    g_hash_table_iter_init(&iter, state->contracts);
    for (gpointer value; g_hash_table_iter_next(&iter, NULL, &value);) {
        const struct contract_state *contract = value;
        if (contract->code)
            g_array_append_val(keys, ((struct state_key){STATE_CODE, .id = contract->id}));
        list_map(keys, STATE_SLOT, &contract->id, contract->slots);
        list_map(keys, STATE_BALANCE, &contract->id, contract->balances);
    }
    return keys;
}

bool chain_states_agree(const struct chain_state *state, const struct chain_state *other,
                        const struct state_key *key)
{
    g_autoptr(GBytes) ours = chain_state_entry(state, key);
    g_autoptr(GBytes) theirs = chain_state_entry(other, key);
    return ours && theirs ? g_bytes_equal(ours, theirs) : ours == theirs;
}

bool chain_state_merge(struct chain_state *state, const struct chain_state *other)
{
    g_autoptr(GArray) list = chain_state_known_keys(other);
    const struct state_key *keys = (const struct state_key *)list->data;
    for (guint i = 0; i < list->len; i++) {
        if (chain_state_knows(state, &keys[i]) && !chain_states_agree(state, other, &keys[i]))
            return false;
    }
    for (guint i = 0; i < list->len; i++) {
        g_autoptr(GBytes) value = chain_state_entry(other, &keys[i]);
        chain_state_record(state, &keys[i], value, NULL);
    }
    return true;
}
