// Keeping a value after the program has moved on.
#include "host/value/internal.h"

struct copier {
    struct value_context *keeper;
    size_t parts_left, bytes_left;
    size_t max_elements; // of each list
};

static struct value *copy(struct copier *copier, struct value *value, const struct shape *shape);

// A text, Bytes, or a value with no parts.
static struct value *copy_contents(struct copier *copier, struct value *value,
                                   const struct shape *shape, GError **error)
{
    uint64_t count;
    g_autoptr(GBytes) contents =
        value_read_contents(value, MAX(copier->bytes_left, (size_t)WIDE_SIZE), &count, error);
    if (!contents)
        return NULL;
    size_t size;
    const void *bytes = g_bytes_get_data(contents, &size) ?: "";
    copier->bytes_left -= MIN(size, copier->bytes_left);
    if (!shape_has_elements(shape))
        return size == count ? value_from_bytes(copier->keeper, shape, bytes)
                             : error_null(error, "not kept");
    struct value *list = value_from_packed(copier->keeper, shape, bytes, size);
    list->place.tree->count = count;
    return list;
}

static struct value *copy_elements(struct copier *copier, struct value *value,
                                   const struct shape *shape, GError **error)
{
    struct elements elements;
    if (!value_elements(value, &elements, error))
        return NULL;
    uint64_t room = MIN(elements.kept, MIN(copier->parts_left, copier->max_elements));
    struct value *list = value_from_parts(copier->keeper, shape, room);
    struct value_tree *tree = list->place.tree;
    tree->count = elements.count;
    for (tree->kept = 0; tree->kept < room && copier->parts_left > 0; tree->kept++)
        tree->parts[tree->kept] =
            copy(copier, value_element(value, &elements, tree->kept), shape_element(shape));
    return list;
}

static struct value *copy_known(struct copier *copier, struct value *value,
                                const struct shape *shape, GError **error)
{
    if (!value_check_readable(value, error))
        return NULL;
    if (shape_is_sequence(shape) && !shape_is_bytes(shape))
        return copy_elements(copier, value, shape, error);
    if (shape->kind == TYPE_ENUM) {
        const struct shape_member *held;
        if (!value_variant(value, &held, error))
            return NULL;
        const struct shape_member *variant = shape->members + (held - value->shape->members);
        return value_from_variant(shape, variant,
                                  copy(copier, value_member(value, held), variant->shape));
    }
    if (shape->kind == TYPE_REFERENCE) {
        struct value *reference = value_from_parts(copier->keeper, shape, 1);
        reference->place.tree->parts[0] = copy(copier, value_referent(value), shape->element);
        return reference;
    }
    if (shape->member_count == 0 || shape_has_elements(shape) || shape->role == ROLE_ID)
        return copy_contents(copier, value, shape, error);
    struct value *whole = value_from_parts(copier->keeper, shape, shape->member_count);
    for (uint32_t i = 0; i < shape->member_count; i++)
        whole->place.tree->parts[i] =
            copy(copier, value_member(value, &value->shape->members[i]), shape->members[i].shape);
    return whole;
}

// `shape` is the keeper's copy of the value's type.
static struct value *copy(struct copier *copier, struct value *value, const struct shape *shape)
{
    if (copier->parts_left == 0)
        return value_unknown(copier->keeper, shape, "not kept");
    copier->parts_left--;
    g_autoptr(GError) failure = NULL;
    return copy_known(copier, value, shape, &failure)
               ?: value_unknown(copier->keeper, shape, failure->message);
}

struct value *value_copy_start(struct value_context *keeper, struct value *value,
                               size_t max_elements)
{
    struct copier copier = {keeper, VALUE_COPY_MAX_PARTS, VALUE_COPY_MAX_BYTES, max_elements};
    // With no path, the parts get none either.
    struct value *kept = copy(&copier, value_create(value->context, value->shape, value->place),
                              shape_copy(keeper->arena, value->shape));
    kept->name = arena_strdup(keeper->arena, value->name);
    return kept;
}

struct value *value_copy(struct value_context *keeper, struct value *value)
{
    return value_copy_start(keeper, value, VALUE_COPY_MAX_PARTS);
}
