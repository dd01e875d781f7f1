// A watched value, kept from one stop to the next.
#include "host/value/internal.h"

struct value_anchor {
    struct arena *arena;
    const struct shape *shape;
    struct place place;
};

struct value_anchor *value_anchor_create(struct value *value, GError **error)
{
    struct value_extent extent;
    if (!value_extent(value, &extent, error))
        return NULL;
    struct arena *arena = arena_create();
    struct value_anchor *anchor = ARENA_NEW(arena, struct value_anchor, 1);
    *anchor = (struct value_anchor){arena, shape_copy(arena, value->shape), value->place};
    if (extent.in_storage) {
        struct storage_place *storage = arena_copy(arena, value->place.storage, sizeof *storage);
        if (storage->field)
            storage->field = arena_strdup(arena, storage->field);
        anchor->place.storage = storage;
    }
    return anchor;
}

void value_anchor_destroy(struct value_anchor *anchor)
{
    if (anchor)
        arena_destroy(anchor->arena);
}

void value_anchor_format(const struct value_anchor *anchor, const struct value_target *target,
                         const struct value_style *style, GString *out)
{
    g_autoptr(value_context) context =
        value_context_create(&(struct value_frame){.target = *target});
    value_format(value_create(context, anchor->shape, anchor->place), style, out);
}
