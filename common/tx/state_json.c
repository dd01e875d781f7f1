// fuel-core's state_config.json. Its coins and messages do not count here.
#include "common/tx/fields.h"
#include "common/tx/state_pack.h"
#include "common/tx/tx.h"

// Reads one item of a list. `contract` is the one that the list belongs to, if any.
typedef bool item_reader(struct chain_state *state, const struct b256 *contract,
                         const struct json *item, GError **error);

static bool read_list(struct chain_state *state, const struct b256 *contract,
                      const struct json *object, const char *key, item_reader *read, GError **error)
{
    if (json_is_absent(json_get(object, key)))
        return true;
    const struct json *list = json_need(object, key, JSON_ARRAY, error);
    for (size_t i = 0; i < json_count(list); i++) {
        if (!read(state, contract, json_at(list, i), error))
            return error_prefix(error, "%s[%zu]: ", key, i);
    }
    return list != NULL;
}

static GBytes *read_keyed_bytes(const struct json *item, const char *key_name, struct b256 *key_ret,
                                const char *bytes_name, GError **error)
{
    if (!fields_read_b256(item, key_name, key_ret, error))
        return NULL;
    return fields_read_bytes(item, bytes_name, error);
}

static bool read_slot(struct chain_state *state, const struct b256 *contract,
                      const struct json *item, GError **error)
{
    struct b256 key;
    g_autoptr(GBytes) value = read_keyed_bytes(item, "key", &key, "value", error);
    if (value)
        chain_state_set_slot(state, contract, &key, value);
    return value != NULL;
}

static bool read_balance(struct chain_state *state, const struct b256 *contract,
                         const struct json *item, GError **error)
{
    struct b256 asset;
    uint64_t amount;
    if (!fields_read_b256(item, "asset_id", &asset, error) ||
        !json_need_u64(item, "amount", &amount, error))
        return false;
    chain_state_set_balance(state, contract, &asset, &amount);
    return true;
}

static bool read_contract(struct chain_state *state, const struct b256 *none G_GNUC_UNUSED,
                          const struct json *item, GError **error)
{
    struct b256 id;
    if (!fields_read_b256(item, "contract_id", &id, error))
        return false;
    const struct json *code_json = json_get(item, "code");
    if (!code_json || code_json->type != JSON_NULL) {
        g_autoptr(GBytes) code = fields_read_bytes(item, "code", error);
        if (!code)
            return false;
        chain_state_set_code(state, &id, code);
        struct contract_state *contract = g_hash_table_lookup(state->contracts, &id);
        contract->is_whole = json_is_true(json_get(item, "whole"));
    }
    return read_list(state, &id, item, "states", read_slot, error) &&
           read_list(state, &id, item, "balances", read_balance, error);
}

static bool read_blob(struct chain_state *state, const struct b256 *none G_GNUC_UNUSED,
                      const struct json *item, GError **error)
{
    struct b256 id;
    g_autoptr(GBytes) payload = read_keyed_bytes(item, "blob_id", &id, "payload", error);
    if (payload)
        chain_state_set_blob(state, &id, payload);
    return payload != NULL;
}

static bool read_absent(struct chain_state *state, const struct b256 *none G_GNUC_UNUSED,
                        const struct json *item, GError **error)
{
    struct state_key key;
    return state_key_read_json(item, &key, error) && chain_state_record(state, &key, NULL, error);
}

static bool read_last_block(struct chain_state *state, const struct json *block, GError **error)
{
    if (json_is_absent(block))
        return true;
    if (!json_need_u64(block, "block_height", &state->last_block_height, error))
        return false;
    return state->last_block_height < UINT32_MAX ||
           error_fail(error, "no block can follow \"last_block\"");
}

struct chain_state *chain_state_from_json(const struct json *json, GError **error)
{
    if (!json_get(json, "contracts") && !json_get(json, "blobs") && !json_get(json, "last_block") &&
        (json->type != JSON_OBJECT || json_count(json) > 0))
        return error_null(error, "not a state: it has no \"contracts\"");
    g_autoptr(chain_state) state = chain_state_create();
    if (!json_is_absent(json_get(json, "absent")))
        chain_state_make_partial(state);
    if (!read_list(state, NULL, json, "absent", read_absent, error) ||
        !read_list(state, NULL, json, "contracts", read_contract, error) ||
        !read_list(state, NULL, json, "blobs", read_blob, error) ||
        !read_last_block(state, json_get(json, "last_block"), error))
        return NULL;
    return g_steal_pointer(&state);
}

struct chain_state *chain_state_load(const char *path, GError **error)
{
    g_autoptr(arena) arena = arena_create();
    const struct json *root = json_read_file(arena, path, error);
    struct chain_state *state = root ? chain_state_from_json(root, error) : NULL;
    if (root && !state)
        g_prefix_error(error, "%s: ", path);
    return state;
}

typedef void value_writer(struct json_writer *writer, const char *key, gpointer value);

// Writes an array of objects, each with one key of the map and its value.
static void write_map(struct json_writer *writer, const char *name, GHashTable *map,
                      const char *key_name, const char *value_name, value_writer *write)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(map), b256_compare);
    json_begin_array(writer, name);
    for (GList *key = keys; key; key = key->next) {
        json_begin_object(writer, NULL);
        json_put_hex(writer, key_name, key->data, sizeof(struct b256));
        write(writer, value_name, g_hash_table_lookup(map, key->data));
        json_end_object(writer);
    }
    json_end_array(writer);
}

static void write_bytes(struct json_writer *writer, const char *key, gpointer bytes)
{
    fields_write_hex(writer, key, bytes);
}

static void write_amount(struct json_writer *writer, const char *key, gpointer amount)
{
    json_put_u64(writer, key, *(uint64_t *)amount);
}

static void write_contract(struct json_writer *writer, const char *code_key, gpointer pointer)
{
    const struct contract_state *contract = pointer;
    fields_write_hex(writer, code_key, contract->code);
    if (contract->is_whole)
        json_put_bool(writer, "whole", true);
    json_put_hex(writer, "tx_id", &(struct b256){0}, sizeof(struct b256));
    json_put_u64(writer, "output_index", 0);
    json_put_u64(writer, "tx_pointer_block_height", 0);
    json_put_u64(writer, "tx_pointer_tx_idx", 0);
    write_map(writer, "states", contract->slots, "key", "value", write_bytes);
    write_map(writer, "balances", contract->balances, "asset_id", "amount", write_amount);
}

static void write_last_block(struct json_writer *writer, uint64_t height)
{
    if (height == 0) {
        json_put_null(writer, "last_block");
        return;
    }
    json_begin_object(writer, "last_block");
    json_put_u64(writer, "block_height", height);
    json_put_u64(writer, "da_block_height", 0);
    json_put_u64(writer, "consensus_parameters_version", 0);
    json_put_u64(writer, "state_transition_version", 0);
    json_put_hex(writer, "blocks_root", &(struct b256){0}, sizeof(struct b256));
    json_end_object(writer);
}

static void write_absent(struct json_writer *writer, GHashTable *absent)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(absent), state_key_compare);
    json_begin_array(writer, "absent");
    for (GList *key = keys; key; key = key->next)
        state_key_write_json(writer, NULL, key->data);
    json_end_array(writer);
}

void chain_state_write_json(struct json_writer *writer, const char *key,
                            const struct chain_state *state)
{
    state_draw_all(state);
    json_begin_object(writer, key);
    json_begin_array(writer, "coins");
    json_end_array(writer);
    json_begin_array(writer, "messages");
    json_end_array(writer);
    write_map(writer, "blobs", state->blobs, "blob_id", "payload", write_bytes);
    write_map(writer, "contracts", state->contracts, "contract_id", "code", write_contract);
    write_last_block(writer, state->last_block_height);
    if (state->absent)
        write_absent(writer, state->absent);
    json_end_object(writer);
}
