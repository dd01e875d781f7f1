#include "host/launch/node/reads.h"

#include "common/bytes.h"
#include "common/tx/state.h"
#include "common/tx/tx.h"
#include "host/launch/node/graphql.h"

// The tables of fuel-core's database that a program can see.
enum column {
    COLUMN_CODE = 1,
    COLUMN_SLOTS = 2,
    COLUMN_BALANCES = 4,
    COLUMN_BLOCKS = 7,
    COLUMN_BLOBS = 20,
};

struct collector {
    struct chain_state *state;
    GArray *heights;
    GHashTable *seen; // "COLUMN KEY"
};

// 0 for a table that does not matter.
static size_t key_size(uint64_t column)
{
    switch (column) {
    case COLUMN_CODE:
    case COLUMN_BLOBS:
        return sizeof(struct b256);
    case COLUMN_SLOTS:
    case COLUMN_BALANCES:
        return 2 * sizeof(struct b256);
    case COLUMN_BLOCKS:
        return sizeof(uint32_t);
    default:
        return 0;
    }
}

static void apply(struct collector *collector, uint64_t column, const uint8_t *key, GBytes *value)
{
    if (column == COLUMN_BLOCKS) {
        uint64_t height = load_be32(key);
        g_array_append_val(collector->heights, height);
        return;
    }
    struct b256 id = b256_load(key);
    if (column == COLUMN_CODE) {
        chain_state_set_code(collector->state, &id, value);
    } else if (column == COLUMN_BLOBS) {
        chain_state_set_blob(collector->state, &id, value);
    } else {
        struct b256 inner = b256_load(key + sizeof id);
        if (column == COLUMN_SLOTS)
            chain_state_set_slot(collector->state, &id, &inner, value);
        else
            chain_state_set_balance(collector->state, &id, &inner,
                                    &(uint64_t){load_be64(tx_bytes_data(value))});
    }
}

static bool collect(struct collector *collector, const struct json *read, GError **error)
{
    uint64_t column = 0;
    if (!graphql_u64(read, "column", &column, error))
        return false;
    if (key_size(column) == 0)
        return true;
    g_autoptr(GBytes) key = graphql_bytes(read, "key", error);
    if (!key)
        return false;
    // The first read of a key has its value from before the block.
    char *identity = g_strdup_printf("%u %s", (unsigned)column, json_get(read, "key")->text);
    if (!g_hash_table_add(collector->seen, identity) || json_is_absent(json_get(read, "value")))
        return true;
    g_autoptr(GBytes) value = graphql_bytes(read, "value", error);
    if (!value)
        return false;
    if (g_bytes_get_size(key) != key_size(column) ||
        (column == COLUMN_BALANCES && g_bytes_get_size(value) != sizeof(uint64_t)))
        return error_fail(error, "in the node's reply, a read of column %u has the wrong size",
                          (unsigned)column);
    apply(collector, column, tx_bytes_data(key), value);
    return true;
}

GBytes *reads_to_state(const struct json *reads, GArray *heights, GError **error)
{
    if (json_get(reads, "pageInfo"))
        return error_null(error,
                          "the node sent its storage reads in pages, which fueldbg cannot follow");
    if (!reads || reads->type != JSON_ARRAY)
        return error_null(error, "the node's reply has no storage reads");
    g_autoptr(chain_state) state = chain_state_create();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct collector collector = {state, heights, seen};
    JSON_FOR_EACH (read, reads)
        if (!collect(&collector, read, error))
            return NULL;
    char *text = chain_state_to_json(state);
    return g_bytes_new_take(text, strlen(text));
}
