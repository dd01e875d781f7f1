#include "host/value/id_names.h"

#include "common/arena.h"
#include "common/text.h"

enum { SHOWN_END_SIZE = 2 }; // bytes at each end of a short id

struct id_names {
    struct arena *arena;
    GHashTable *by_id, *by_name; // to struct named_id
    GPtrArray *in_order;
};

struct id_names *id_names_create(void)
{
    struct arena *arena = arena_create();
    struct id_names *names = ARENA_NEW(arena, struct id_names, 1);
    *names =
        (struct id_names){arena, arena_table(arena, b256_key_hash, b256_key_equal),
                          arena_table(arena, g_str_hash, g_str_equal), arena_pointer_array(arena)};
    return names;
}

void id_names_destroy(struct id_names *names)
{
    if (names)
        arena_destroy(names->arena);
}

bool id_names_add(struct id_names *names, enum id_kind kind, const struct b256 *id,
                  const char *name)
{
    g_autofree char *spelled = g_strdelimit(g_strdup(name), "-", '_');
    if (g_hash_table_contains(names->by_name, spelled))
        return false;
    struct named_id *entry = ARENA_NEW(names->arena, struct named_id, 1);
    *entry = (struct named_id){*id, kind, arena_strdup(names->arena, spelled)};
    g_ptr_array_add(names->in_order, entry);
    g_hash_table_insert(names->by_name, (char *)entry->name, entry);
    if (!g_hash_table_contains(names->by_id, id))
        g_hash_table_insert(names->by_id, &entry->id, entry);
    return true;
}

void id_names_add_all(struct id_names *names, const struct id_names *others)
{
    for (guint i = 0; others && i < others->in_order->len; i++) {
        const struct named_id *entry = others->in_order->pdata[i];
        id_names_add(names, entry->kind, &entry->id, entry->name);
    }
}

const char *id_names_name(const struct id_names *names, enum id_kind kind, const struct b256 *id)
{
    const struct named_id *entry = names ? g_hash_table_lookup(names->by_id, id) : NULL;
    return entry && (entry->kind == kind || !b256_equal(id, &(struct b256){0})) ? entry->name
                                                                                : NULL;
}

const struct named_id *id_names_find(const struct id_names *names, const char *name)
{
    return names ? g_hash_table_lookup(names->by_name, name) : NULL;
}

void id_append_short(const struct id_names *names, enum id_kind kind, const struct b256 *id,
                     GString *out)
{
    const char *name = id_names_name(names, kind, id);
    if (name) {
        text_append_one_line(out, name, -1);
        return;
    }
    text_append_hex(g_string_append(out, "0x"), id->bytes, SHOWN_END_SIZE);
    text_append_hex(g_string_append(out, "…"), id->bytes + sizeof id->bytes - SHOWN_END_SIZE,
                    SHOWN_END_SIZE);
}
