// The parts of a value: fields, variants, elements and what a reference points at.
#include <inttypes.h>

#include "common/opcode.h"
#include "host/value/internal.h"
#include "host/value/storage.h"

// A tree may hold one part many times, so a part that is to get a path is a new value.
static struct value *tree_part(struct value *value, uint64_t index)
{
    struct value *part = value->place.tree->parts[index];
    return value->path[0] ? value_create(part->context, part->shape, part->place) : part;
}

struct value *value_member(struct value *value, const struct shape_member *member)
{
    const struct shape *shape = value->shape;
    struct value *part =
        value->place.kind == PLACE_TREE
            ? tree_part(value, shape->kind == TYPE_ENUM ? 0 : (uint64_t)(member - shape->members))
            : value_part(value, member->shape, member->offset);
    part->name = member->name;
    if (value->path[0])
        part->path = arena_printf(value->context->arena, "%s.%s", value->path, member->name);
    if (part->place.kind == PLACE_STORAGE && shape->kind == TYPE_STRUCT)
        storage_enter_field(part, member->name);
    return part;
}

struct value *value_referent(struct value *reference)
{
    struct value_context *context = reference->context;
    const struct shape *shape = reference->shape->element;
    if (reference->place.kind == PLACE_TREE)
        return tree_part(reference, 0);
    g_autoptr(GError) error = NULL;
    uint64_t address;
    struct value *referent = value_read_word(reference, 0, &address, &error)
                                 ? value_in_memory(context, shape, address)
                                 : value_unknown(context, shape, error->message);
    referent->name = "*";
    referent->path = arena_printf(context->arena, "(*%s)", reference->path);
    return referent;
}

struct value *value_past_references(struct value *value)
{
    while (value && value->shape->kind == TYPE_REFERENCE)
        value = value_referent(value);
    return value;
}

bool value_variant(struct value *value, const struct shape_member **variant, GError **error)
{
    uint64_t tag;
    if (value->place.kind == PLACE_TREE)
        tag = value->place.tree->count;
    else if (!value_read_word(value, 0, &tag, error))
        return false;
    if (tag >= value->shape->member_count)
        return error_fail(error, "invalid tag %" PRIu64, tag);
    *variant = &value->shape->members[tag];
    return true;
}

bool value_elements(struct value *value, struct elements *elements, GError **error)
{
    const struct shape *shape = value->shape;
    const struct shape *element = shape_element(shape);
    if (value->place.kind == PLACE_UNKNOWN)
        return error_fail(error, "%s", value->place.reason);
    if (value->place.kind == PLACE_TREE) {
        const struct value_tree *tree = value->place.tree;
        struct place start = {.kind = PLACE_HOST, .bytes = tree->packed};
        struct value *first = tree->packed ? value_create(value->context, element, start) : NULL;
        *elements = (struct elements){first, tree->count, element->size, tree->kept};
        return true;
    }
    if (shape_has_fixed_length(shape)) {
        // An empty array has no first element to point at.
        struct value *first = shape->count > 0 ? value_part(value, element, 0) : NULL;
        *elements = (struct elements){first, shape->count, element->size, shape->count};
        return true;
    }
    if (shape->size == 0)
        return value->place.kind == PLACE_STORAGE ? storage_elements(value, elements, error)
                                                  : error_fail(error, "not in storage");
    if (value->place.kind == PLACE_STORAGE)
        return error_fail(error, "stored as a pointer, whose memory is gone");

    uint64_t address, count;
    uint64_t length_offset = shape->kind == TYPE_STRUCT ? VEC_LENGTH_OFFSET : SLICE_LENGTH_OFFSET;
    if (!value_read_word(value, 0, &address, error) ||
        !value_read_word(value, length_offset, &count, error))
        return false;
    if (count > FUEL_MEMORY_SIZE / MAX(element->size, 1))
        return error_fail(error, "invalid length %" PRIu64, count);
    *elements = (struct elements){value_in_memory(value->context, element, address), count,
                                  element->size, count};
    return true;
}

struct value *value_element(struct value *value, const struct elements *elements, uint64_t index)
{
    struct arena *arena = value->context->arena;
    if (index >= elements->kept)
        return value_unknown(value->context, shape_element(value->shape), "not kept");
    struct value *element = elements->first ? value_part(elements->first, elements->first->shape,
                                                         index * elements->stride)
                                            : tree_part(value, index);
    if (value->place.kind == PLACE_REGISTER)
        element = value_part(value, element->shape, index * elements->stride);
    if (value->path[0]) {
        element->name = arena_printf(arena, "[%" PRIu64 "]", index);
        element->path = arena_printf(arena, "%s%s", value->path, element->name);
    }
    if (value->shape->role == ROLE_STORAGE_VEC && element->place.kind == PLACE_STORAGE)
        storage_enter_element(element, index);
    return element;
}

GBytes *value_read_contents(struct value *value, size_t limit, uint64_t *count_ret, GError **error)
{
    // With no elements, the value is just its own bytes.
    struct elements elements = {value, value->shape->size, 1, value->shape->size};
    if (shape_has_elements(value->shape) && !value_elements(value, &elements, error))
        return NULL;
    size_t size = MIN(elements.kept, limit);
    g_autofree uint8_t *bytes = g_malloc0(size + 1);
    // The first element of a str[N] in a register is a copy, with nothing after it.
    struct value *start = value->place.kind == PLACE_REGISTER ? value : elements.first;
    if (size > 0 && start && !value_read(start, 0, size, bytes, error))
        return NULL;
    for (size_t i = 0; !start && i < size; i++) {
        if (!value_read(value_element(value, &elements, i), 0, 1, bytes + i, error))
            return NULL;
    }
    *count_ret = elements.count;
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

struct value_children value_children(struct value *value)
{
    const struct shape *shape = value->shape;
    const struct shape_member *variant;
    struct elements elements;
    if (!value_is_known(value) || shape_is_text(shape) || shape->role == ROLE_ID)
        return (struct value_children){0};
    if (shape->role == ROLE_STORAGE_MAP)
        return (struct value_children){.count = storage_map_entries(value).count};
    if (shape_is_sequence(shape))
        return (struct value_children){value_elements(value, &elements, NULL) ? elements.kept : 0,
                                       .indexed = true};
    if (shape->kind == TYPE_ENUM)
        return (struct value_children){.count = value_variant(value, &variant, NULL) &&
                                                variant->shape->size > 0};
    return (struct value_children){.count =
                                       shape->kind == TYPE_REFERENCE ? 1 : shape->member_count};
}

struct value *value_child(struct value *value, uint64_t index)
{
    const struct shape *shape = value->shape;
    const struct shape_member *variant;
    struct elements elements;
    if (index >= value_children(value).count)
        return NULL;
    if (shape->role == ROLE_STORAGE_MAP)
        return storage_touched_entry(value, index).value;
    if (shape_is_sequence(shape))
        return value_elements(value, &elements, NULL) && index < elements.count
                   ? value_element(value, &elements, index)
                   : NULL;
    if (shape->kind == TYPE_ENUM)
        return value_variant(value, &variant, NULL) ? value_member(value, variant) : NULL;
    if (shape->kind == TYPE_REFERENCE)
        return value_referent(value);
    return value_member(value, &shape->members[index]);
}
