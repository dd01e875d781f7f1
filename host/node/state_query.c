#include "host/node/state_query.h"

#include <inttypes.h>

#include "common/tx/b256_text.h"
#include "host/node/block_reply.h"
#include "host/node/graphql.h"

#define BALANCE_SELECTION "contractBalance(contract:\"%s\" asset:\"%s\"){amount}"

enum { SLOTS_AHEAD = 8 };

// Slots and balances are asked for as of the block before; fuel-sim has the changes since. Code
// and blobs never change.
static const struct json *query(struct node *node, const struct state_key *key, uint64_t height,
                                GError **error)
{
    const char *id = B256_TEXT(&key->id), *inner = B256_TEXT(&key->key);
    bool is_slot = key->kind == STATE_SLOT;
    if (key->kind == STATE_CODE || key->kind == STATE_BLOB)
        return node_query(node, error, "%s(id:\"%s\"){bytecode}",
                          key->kind == STATE_CODE ? "contract" : "blob", id);
    return node_query(node, error,
                      "%s(contractId:\"%s\" blockHeight:\"%" PRIu64 "\" %s:[\"%s\"]){%s}",
                      is_slot ? "contractSlotValues" : "contractBalanceValues", id, height - 1,
                      is_slot ? "storageSlots" : "assets", inner, is_slot ? "value" : "amount");
}

static bool record_reply(struct chain_state *state, const struct state_key *key,
                         const struct json *found, GError **error)
{
    bool is_list = key->kind == STATE_SLOT || key->kind == STATE_BALANCE;
    if (!found || is_list != (found->type == JSON_ARRAY))
        return error_fail(error, "the node's reply lacks what was asked for");
    const struct json *entry = is_list ? json_at(found, 0) : found;
    if (json_is_absent(entry))
        return chain_state_record(state, key, NULL, error);
    if (key->kind == STATE_BALANCE) {
        uint64_t amount = 0;
        bool ok = graphql_u64(entry, "amount", &amount, error);
        if (ok)
            chain_state_set_balance(state, &key->id, &key->key, &amount);
        return ok;
    }
    g_autoptr(GBytes) value = graphql_bytes(entry, is_list ? "value" : "bytecode", error);
    return value && chain_state_record(state, key, value, error);
}

static bool record_slots(struct chain_state *state, const struct state_key *keys, size_t count,
                         const struct json *found, GError **error)
{
    if (!found || found->type != JSON_ARRAY)
        return error_fail(error, "the node's reply lacks what was asked for");
    JSON_FOR_EACH (entry, found) {
        struct state_key key = keys[0];
        g_autoptr(GBytes) value = graphql_b256(entry, "key", &key.key, error)
                                      ? graphql_bytes(entry, "value", error)
                                      : NULL;
        if (!value || !chain_state_record(state, &key, value, error))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        if (!chain_state_knows(state, &keys[i]))
            chain_state_record(state, &keys[i], NULL, NULL);
    }
    return true;
}

bool state_query_slots(struct node *node, struct replay *replay, const struct state_key *first,
                       GError **error)
{
    struct state_key keys[SLOTS_AHEAD], key = *first;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < SLOTS_AHEAD; i++) {
        keys[i] = key;
        g_string_append_printf(list, "\"%s\" ", B256_TEXT(&key.key));
        for (size_t at = sizeof key.key; at-- > 0 && ++key.key.bytes[at] == 0;)
            continue;
    }
    const struct json *data =
        node_query(node, error,
                   "contractSlotValues(contractId:\"%s\" blockHeight:\"%" PRIu64
                   "\" storageSlots:[%s]){key value}",
                   B256_TEXT(&key.id), replay->block.height - 1, list->str);
    return data && record_slots(replay->state, keys, SLOTS_AHEAD, json_at(data, 0), error);
}

bool state_query_one(struct node *node, struct replay *replay, const struct state_key *key,
                     GError **error)
{
    const struct json *data = query(node, key, replay->block.height, error);
    return data && record_reply(replay->state, key, json_at(data, 0), error);
}

static bool record_balance(struct chain_state *state, const struct state_key *key,
                           const struct json *data, GError **error)
{
    uint64_t amount = 0;
    if (!graphql_u64(json_get(data, "contractBalance"), "amount", &amount, error))
        return false;
    chain_state_set_balance(state, &key->id, &key->key, amount ? &amount : NULL);
    return true;
}

bool state_query_current(struct node *node, struct chain_state *state, const struct state_key *key,
                         GError **error)
{
    if (key->kind != STATE_BALANCE) {
        const struct json *data = query(node, key, 0, error);
        return data && record_reply(state, key, json_at(data, 0), error);
    }
    const struct json *data =
        node_query(node, error, BALANCE_SELECTION, B256_TEXT(&key->id), B256_TEXT(&key->key));
    return data && record_balance(state, key, data, error);
}

bool state_query_latest_balance(struct node *node, struct replay *replay,
                                const struct state_key *key)
{
    const struct json *data =
        node_query(node, NULL, BALANCE_SELECTION " chain{latestBlock{height}}", B256_TEXT(&key->id),
                   B256_TEXT(&key->key));
    uint64_t height = 0;
    return graphql_u64(block_reply_latest(data), "height", &height, NULL) &&
           height == replay->block.height - 1 && record_balance(replay->state, key, data, NULL);
}
