#include "common/recording/change.h"

#include "common/tx/fields.h"
#include "common/tx/state_merge.h"
#include "common/tx/tx.h"

static void clear_change(void *change)
{
    g_bytes_unref(((struct state_change *)change)->value);
}

GArray *change_array_create(void)
{
    GArray *changes = g_array_new(false, false, sizeof(struct state_change));
    g_array_set_clear_func(changes, clear_change);
    return changes;
}

void changes_add(GArray *changes, enum change_kind kind, struct state_key key, GBytes *value)
{
    g_array_append_val(changes,
                       ((struct state_change){kind, key, value ? g_bytes_ref(value) : NULL}));
}

void changes_add_news(GArray *changes, const struct chain_state *base,
                      const struct chain_state *news, bool overrides)
{
    g_autoptr(GArray) keys = chain_state_known_keys(news);
    for (guint i = 0; i < keys->len; i++) {
        const struct state_key *key = &g_array_index(keys, struct state_key, i);
        if (!chain_state_knows(base, key) || (overrides && !chain_states_agree(base, news, key)))
            g_array_append_val(
                changes, ((struct state_change){CHANGE_SET, *key, chain_state_entry(news, key)}));
    }
}

static const struct field key_fields[] = {
    FIELD(state_key, id, B256, "id"),
    FIELD(state_key, key, B256, "key"),
    {0},
};

void frame_put_key(GByteArray *out, const struct state_key *key)
{
    encode_word(out, (uint64_t)key->kind << 32 | key->height);
    fields_encode(key, key_fields, out);
}

struct state_key frame_key(struct cursor *body)
{
    uint64_t word = frame_word(body);
    body->overrun |= word >> 32 > STATE_BLOCK;
    struct state_key key = {(enum state_kind)MIN(word >> 32, STATE_BLOCK),
                            .height = (uint32_t)word};
    fields_decode(&key, key_fields, body);
    return key;
}

// An empty value is not the same as none, so a bit beside the kind tells them apart.
void frame_put_changes(GByteArray *out, const GArray *changes)
{
    encode_word(out, changes->len);
    for (guint i = 0; i < changes->len; i++) {
        const struct state_change *change = &g_array_index(changes, struct state_change, i);
        encode_word(out, change->kind << 1 | (change->value != NULL));
        frame_put_key(out, &change->key);
        if (change->value)
            frame_put_bytes(out, tx_bytes_data(change->value), tx_bytes_size(change->value));
    }
}

GArray *frame_changes(struct cursor *body)
{
    GArray *changes = change_array_create();
    for (uint64_t left = frame_word(body); left > 0; left--) {
        uint64_t word = frame_word(body);
        struct state_key key = frame_key(body);
        struct cursor bytes = word & 1 ? frame_bytes(body) : (struct cursor){0};
        body->overrun |= word >> 1 > CHANGE_FORGET;
        if (body->overrun)
            break;
        g_autoptr(GBytes) value = word & 1 ? g_bytes_new(bytes.data, bytes.size) : NULL;
        changes_add(changes, (enum change_kind)(word >> 1), key, value);
    }
    return changes;
}
