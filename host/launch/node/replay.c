#include "host/launch/node/replay.h"

#include "common/json_writer.h"
#include "common/tx/tx.h"
#include "host/object/identify.h"

struct replay *replay_create(void)
{
    struct replay *replay = g_new0(struct replay, 1);
    replay->earlier = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    replay->objects = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    replay->abis = g_array_new(false, false, sizeof(struct given_abi));
    return replay;
}

void replay_destroy(struct replay *replay)
{
    if (!replay)
        return;
    g_bytes_unref(replay->tx);
    g_bytes_unref(replay->state);
    g_bytes_unref(replay->chain);
    g_bytes_unref(replay->block);
    g_bytes_unref(replay->receipts);
    g_ptr_array_unref(replay->earlier);
    g_ptr_array_unref(replay->objects);
    g_array_unref(replay->abis);
    g_free(replay->difference);
    g_free(replay);
}

GBytes *replay_json_text(const struct json *value)
{
    GString *text = g_string_new(NULL);
    struct json_writer *writer = json_writer_create(text);
    json_put_value(writer, NULL, value);
    json_writer_destroy(writer);
    return g_string_free_to_bytes(text);
}
