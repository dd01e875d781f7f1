#include "host/node/replay.h"

#include "common/tx/fields.h"
#include "common/tx/state_merge.h"
#include "common/tx/tx.h"
#include "host/object/identify.h"

struct replay *replay_create(void)
{
    struct replay *replay = g_new0(struct replay, 1);
    replay->earlier = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    replay->objects = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    replay->abis = g_array_new(false, false, sizeof(struct given_abi));
    replay->remarks = g_string_new(NULL);
    replay->rejections = g_ptr_array_new_with_free_func(g_free);
    return replay;
}

void replay_destroy(struct replay *replay)
{
    if (!replay)
        return;
    g_bytes_unref(replay->tx);
    chain_state_destroy(replay->state);
    g_bytes_unref(replay->chain);
    block_context_clear(&replay->block);
    g_bytes_unref(replay->listing);
    g_clear_pointer(&replay->failed, g_array_unref);
    g_bytes_unref(replay->receipts);
    g_ptr_array_unref(replay->earlier);
    g_ptr_array_unref(replay->objects);
    g_array_unref(replay->abis);
    g_free(replay->difference);
    g_string_free(replay->remarks, true);
    g_ptr_array_unref(replay->rejections);
    g_free(replay->heading);
    timeline_destroy(replay->timeline);
    g_free(replay);
}

bool replay_draw_on_reserve(struct replay *replay, const struct state_key *key)
{
    const struct timeline_chain *reserve = replay->reserve;
    if (reserve && key->kind == STATE_BLOCK)
        return timeline_recall_block(reserve, key->height, &replay->block);
    if (!reserve || !chain_state_knows(reserve->state, key))
        return false;
    g_autoptr(GBytes) value = chain_state_entry(reserve->state, key);
    return chain_state_record(replay->state, key, value, NULL);
}

bool replay_read_chain(const struct replay *replay, struct chain_config *chain, GError **error)
{
    return chain_config_parse(chain, (const char *)tx_bytes_data(replay->chain),
                              tx_bytes_size(replay->chain), error) ||
           error_prefix(error, "the node's consensus parameters: ");
}

bool replay_read_world(struct replay *replay, const struct json *object, GError **error)
{
    const struct json *block = json_need(object, "block", JSON_OBJECT, error);
    const struct json *chain = block ? json_need(object, "chain", JSON_OBJECT, error) : NULL;
    const struct json *state = chain ? json_need(object, "state", JSON_OBJECT, error) : NULL;
    if (!state)
        return false;
    if (!json_need(block, "height", JSON_NUMBER, error) ||
        !json_need(block, "history", JSON_ARRAY, error) ||
        !block_context_read_json(&replay->block, block, error))
        return error_prefix(error, "block: ");
    replay->chain = replay_json_text(chain);
    replay->checked_predicates = json_is_true(json_get(object, "checked_predicates"));
    (void)fields_read_b256(object, "block_id", &replay->block_id, NULL);
    replay->state = chain_state_from_json(state, error);
    return replay->state || error_prefix(error, "state: ");
}

void replay_write_world(struct json_writer *writer, const struct replay *replay)
{
    json_put_hex(writer, "block_id", &replay->block_id, sizeof replay->block_id);
    block_context_write_json(writer, "block", &replay->block);
    replay_put_text(writer, "chain", replay->chain);
    chain_state_write_json(writer, "state", replay->state);
    json_put_bool(writer, "checked_predicates", replay->checked_predicates);
}

const struct json *replay_parse_text(struct arena *arena, GBytes *text, GError **error)
{
    return json_parse(arena, (const char *)tx_bytes_data(text), tx_bytes_size(text), error);
}

void replay_put_text(struct json_writer *writer, const char *key, GBytes *text)
{
    g_autoptr(arena) scratch = arena_create();
    json_put_value(writer, key, replay_parse_text(scratch, text, NULL) ?: &(struct json){0});
}

GBytes *replay_json_text(const struct json *value)
{
    GString *text = g_string_new(NULL);
    struct json_writer *writer = json_writer_create(text);
    json_put_value(writer, NULL, value);
    json_writer_destroy(writer);
    return g_string_free_to_bytes(text);
}
