#include "common/tx/state_key.h"

#include "common/tx/fields.h"

static const char *const kind_names[] = {"slot", "balance", "code", "blob", "block", NULL};

_Static_assert(sizeof(struct state_key) == 72, "no padding, so keys compare as bytes");

guint state_key_hash(gconstpointer key)
{
    const struct state_key *name = key;
    return b256_key_hash(&name->id) * 31 + b256_key_hash(&name->key) + name->height;
}

gint state_key_compare(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, sizeof(struct state_key));
}

gboolean state_key_equal(gconstpointer a, gconstpointer b)
{
    return state_key_compare(a, b) == 0;
}

void state_key_write_json(struct json_writer *writer, const char *member,
                          const struct state_key *key)
{
    json_begin_object(writer, member);
    json_put_string(writer, "kind", kind_names[key->kind]);
    if (key->kind == STATE_BLOCK)
        json_put_u64(writer, "height", key->height);
    else
        json_put_hex(writer, "id", &key->id, sizeof key->id);
    if (key->kind == STATE_SLOT || key->kind == STATE_BALANCE)
        json_put_hex(writer, "key", &key->key, sizeof key->key);
    json_end_object(writer);
}

bool state_key_read_json(const struct json *object, struct state_key *ret, GError **error)
{
    const char *name = json_need_string(object, "kind", error);
    unsigned kind;
    if (!name || !fields_find_name(kind_names, name, &kind, error))
        return false;
    *ret = (struct state_key){.kind = kind};
    if (kind == STATE_BLOCK) {
        uint64_t height = 0;
        bool ok = json_need_u64(object, "height", &height, error);
        ret->height = (uint32_t)height;
        return ok;
    }
    return fields_read_b256(object, "id", &ret->id, error) &&
           (kind > STATE_BALANCE || fields_read_b256(object, "key", &ret->key, error));
}
