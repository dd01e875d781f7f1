// A state to and from the text of a state_config.json, for tests that make the round trip.
#pragma once

#include "common/json.h"
#include "common/json_writer.h"
#include "common/tx/state.h"

static inline struct chain_state *chain_state_parse(const char *json, size_t size, GError **error)
{
    g_autoptr(arena) arena = arena_create();
    const struct json *root = json_parse(arena, json, size, error);
    return root ? chain_state_from_json(root, error) : NULL;
}

static inline char *chain_state_to_json(const struct chain_state *state)
{
    GString *text = g_string_new(NULL);
    struct json_writer *writer = json_writer_create(text);
    chain_state_write_json(writer, NULL, state);
    json_writer_destroy(writer);
    return g_string_free(text, FALSE);
}
