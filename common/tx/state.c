#include "common/tx/state.h"

#include "common/bytes.h"
#include "common/tx/state_pack.h"
#include "common/tx/tx.h"

static GHashTable *map_create(GDestroyNotify destroy_value)
{
    return g_hash_table_new_full(b256_key_hash, b256_key_equal, g_free, destroy_value);
}

// Takes over `value`; NULL removes the key.
static void map_set(GHashTable *map, const struct b256 *key, gpointer value)
{
    if (value)
        g_hash_table_insert(map, g_memdup2(key, sizeof(*key)), value);
    else
        g_hash_table_remove(map, key);
}

static void contract_destroy(gpointer pointer)
{
    struct contract_state *contract = pointer;
    g_bytes_unref(contract->code);
    g_hash_table_unref(contract->slots);
    g_hash_table_unref(contract->balances);
    g_free(contract);
}

struct chain_state *chain_state_create(void)
{
    struct chain_state *state = g_new0(struct chain_state, 1);
    state->contracts = map_create(contract_destroy);
    state->blobs = map_create((GDestroyNotify)g_bytes_unref);
    return state;
}

void chain_state_destroy(struct chain_state *state)
{
    if (!state)
        return;
    g_hash_table_unref(state->contracts);
    g_hash_table_unref(state->blobs);
    g_clear_pointer(&state->absent, g_hash_table_unref);
    g_clear_pointer(&state->packs, g_ptr_array_unref);
    g_clear_pointer(&state->statuses, g_hash_table_unref);
    g_free(state);
}

void chain_state_make_partial(struct chain_state *state)
{
    if (!state->absent)
        state->absent = g_hash_table_new_full(state_key_hash, state_key_equal, g_free, NULL);
}

// A value that is set later hides the mark of its absence, so none is ever removed.
static void note_write(struct chain_state *state, const struct state_key *key, bool has_value)
{
    state_note_change(state, key);
    if (!has_value && state->absent)
        g_hash_table_add(state->absent, g_memdup2(key, sizeof *key));
}

static struct contract_state *ensure_contract(struct chain_state *state, const struct b256 *id)
{
    struct contract_state *contract = g_hash_table_lookup(state->contracts, id);
    if (!contract) {
        contract = g_new0(struct contract_state, 1);
        contract->id = *id;
        contract->slots = map_create((GDestroyNotify)g_bytes_unref);
        contract->balances = map_create(g_free);
        map_set(state->contracts, id, contract);
    }
    return contract;
}

void chain_state_set_code(struct chain_state *state, const struct b256 *contract, GBytes *code)
{
    struct state_key key = {STATE_CODE, .id = *contract};
    state_draw(state, &key); // for whether it is whole
    state_note_change(state, &key);
    struct contract_state *entry = ensure_contract(state, contract);
    g_bytes_ref(code);
    g_bytes_unref(entry->code);
    entry->code = code;
}

void chain_state_set_blob(struct chain_state *state, const struct b256 *id, GBytes *payload)
{
    state_note_change(state, &(struct state_key){STATE_BLOB, .id = *id});
    map_set(state->blobs, id, g_bytes_ref(payload));
}

void chain_state_set_slot(struct chain_state *state, const struct b256 *contract,
                          const struct b256 *key, GBytes *value)
{
    map_set(ensure_contract(state, contract)->slots, key, value ? g_bytes_ref(value) : NULL);
    note_write(state, &(struct state_key){STATE_SLOT, .id = *contract, .key = *key}, value);
}

void chain_state_set_balance(struct chain_state *state, const struct b256 *contract,
                             const struct b256 *asset, const uint64_t *amount)
{
    map_set(ensure_contract(state, contract)->balances, asset, g_memdup2(amount, sizeof(*amount)));
    note_write(state, &(struct state_key){STATE_BALANCE, .id = *contract, .key = *asset}, amount);
}

void chain_state_deploy(struct chain_state *state, const struct b256 *contract, GBytes *code,
                        const GArray *slots)
{
    chain_state_set_code(state, contract, code);
    ensure_contract(state, contract)->is_whole = true;
    for (guint i = 0; i < slots->len; i++) {
        const struct tx_storage_slot *slot = &g_array_index(slots, struct tx_storage_slot, i);
        g_autoptr(GBytes) value = g_bytes_new(&slot->value, sizeof(slot->value));
        chain_state_set_slot(state, contract, &slot->key, value);
    }
}

GArray *chain_state_deployed(const struct chain_state *state)
{
    state_draw_kind(state, STATE_CODE, SIZE_MAX);
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(struct b256));
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, state->contracts);
    for (gpointer id; g_hash_table_iter_next(&iter, &id, NULL);) {
        if (chain_state_code(state, id))
            g_array_append_vals(ids, id, 1);
    }
    g_array_sort(ids, b256_compare);
    return ids;
}

bool chain_state_has_more_slots(const struct chain_state *state, size_t count)
{
    state_draw_kind(state, STATE_SLOT, count + 1);
    size_t found = 0;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, state->contracts);
    for (gpointer contract; found <= count && g_hash_table_iter_next(&iter, NULL, &contract);)
        found += g_hash_table_size(((struct contract_state *)contract)->slots);
    return found > count;
}

GBytes *chain_state_code(const struct chain_state *state, const struct b256 *contract)
{
    state_draw(state, &(struct state_key){STATE_CODE, .id = *contract});
    const struct contract_state *entry = g_hash_table_lookup(state->contracts, contract);
    return entry ? entry->code : NULL;
}

GBytes *chain_state_blob(const struct chain_state *state, const struct b256 *id)
{
    state_draw(state, &(struct state_key){STATE_BLOB, .id = *id});
    return g_hash_table_lookup(state->blobs, id);
}

GBytes *chain_state_slot(const struct chain_state *state, const struct b256 *contract,
                         const struct b256 *key)
{
    state_draw(state, &(struct state_key){STATE_SLOT, .id = *contract, .key = *key});
    const struct contract_state *entry = g_hash_table_lookup(state->contracts, contract);
    return entry ? g_hash_table_lookup(entry->slots, key) : NULL;
}

const uint64_t *chain_state_balance(const struct chain_state *state, const struct b256 *contract,
                                    const struct b256 *asset)
{
    state_draw(state, &(struct state_key){STATE_BALANCE, .id = *contract, .key = *asset});
    const struct contract_state *entry = g_hash_table_lookup(state->contracts, contract);
    return entry ? g_hash_table_lookup(entry->balances, asset) : NULL;
}

bool chain_state_knows(const struct chain_state *state, const struct state_key *key)
{
    if (!state->absent)
        return true;
    state_draw(state, key);
    state_draw(state, &(struct state_key){STATE_CODE, .id = key->id});
    if (g_hash_table_contains(state->absent, key))
        return true;
    if (key->kind == STATE_BLOB)
        return chain_state_blob(state, &key->id) != NULL;
    const struct contract_state *contract = g_hash_table_lookup(state->contracts, &key->id);
    if (!contract || key->kind == STATE_CODE)
        return contract && contract->code;
    return contract->is_whole ||
           g_hash_table_contains(key->kind == STATE_SLOT ? contract->slots : contract->balances,
                                 &key->key);
}

bool chain_state_record(struct chain_state *state, const struct state_key *key, GBytes *value,
                        GError **error)
{
    if (!value)
        note_write(state, key, false);
    else if (key->kind == STATE_SLOT)
        chain_state_set_slot(state, &key->id, &key->key, value);
    else if (key->kind == STATE_CODE)
        chain_state_set_code(state, &key->id, value);
    else if (key->kind == STATE_BLOB)
        chain_state_set_blob(state, &key->id, value);
    else if (key->kind == STATE_BALANCE && g_bytes_get_size(value) == sizeof(uint64_t))
        chain_state_set_balance(state, &key->id, &key->key,
                                &(uint64_t){load_be64(tx_bytes_data(value))});
    else
        return error_fail(error, "a balance is not one word");
    return true;
}
