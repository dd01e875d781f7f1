// Values that are spelled out, and the conversions that give a value the type that is wanted.
#include <string.h>

#include "common/bytes.h"
#include "common/text.h"
#include "host/value/evaluator.h"
#include "host/value/number.h"

bool node_needs_type(const struct evaluator *evaluator, const struct node *node)
{
    const struct location *location;
    switch (node->kind) {
    case NODE_NAME:
        return (g_ascii_isupper(node->name[0]) || strchr(node->name, ':')) &&
               !context_find(evaluator->context, node->name, &location);
    case NODE_CALL:
        return !is_function_call(node);
    default:
        return node->kind == NODE_STRUCT || node->kind == NODE_TUPLE || node->kind == NODE_ARRAY;
    }
}

struct value *convert_value(struct evaluator *evaluator, const struct node *node,
                            struct value *value, const struct shape *shape)
{
    struct value_context *context = evaluator->context;
    const struct shape *given = value->shape;
    if (given->kind == shape->kind && given->size == shape->size &&
        strcmp(given->name, shape->name) == 0)
        return value;
    if (given->kind == TYPE_OPAQUE && !value_is_known(value))
        return value_unknown(context, shape, value->place.reason);
    if (given->kind == TYPE_STRING_ARRAY && shape->kind == TYPE_STRING_ARRAY &&
        given->count == shape->count && shape->size <= given->size)
        return value_part(value, shape, 0);
    if (!shape_is_number(given) || !shape_is_number(shape))
        return evaluator_fail(evaluator, node, "expected %s, not %s", shape->name, given->name);

    NUMBER(number);
    g_autoptr(GError) failure = NULL;
    if (!number_read(value, number, &failure))
        return value_unknown(context, shape, failure->message);
    struct value *converted = number_to_value(context, shape, number);
    return converted ? converted
                     : evaluator_fail(evaluator, node, "the value does not fit in %s", shape->name);
}

struct value *evaluate_as(struct evaluator *evaluator, const struct node *node,
                          const struct shape *shape)
{
    struct value *value = evaluate(evaluator, node, shape);
    return value ? convert_value(evaluator, node, value, shape) : NULL;
}

// Evaluates one part of a blank value. A part that is not known makes the whole unknown.
static bool fill(struct evaluator *evaluator, struct value *whole, const struct node *item,
                 const struct shape *shape, uint64_t offset)
{
    struct value *part = evaluate_as(evaluator, item, shape);
    g_autoptr(GError) failure = NULL;
    if (part && value_is_known(whole) &&
        !value_read(part, 0, shape->size, (uint8_t *)whole->place.bytes + offset, &failure))
        whole->place = value_unknown(evaluator->context, shape, failure->message)->place;
    return part != NULL;
}

static struct value *string_literal(struct value_context *context, const struct node *node)
{
    struct shape *shape = ARENA_NEW(context->arena, struct shape, 1);
    *shape = (struct shape){
        .kind = TYPE_STRING_ARRAY,
        .name = arena_printf(context->arena, "str[%u]", node->length),
        .size = (node->length + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE,
        .count = node->length,
    };
    struct value *value = value_blank(context, shape);
    memcpy((uint8_t *)value->place.bytes, node->bytes, node->length);
    return value;
}

// The type of a tuple or an array that nothing else gives one. `element` may be NULL.
static const struct shape *infer_list_shape(struct evaluator *evaluator, const struct node *node,
                                            const struct shape *element)
{
    struct arena *arena = evaluator->context->arena;
    struct shape_member *members = ARENA_NEW(arena, struct shape_member, node->item_count);
    struct shape *shape = ARENA_NEW(arena, struct shape, 1);
    g_autoptr(GString) names = g_string_new(NULL);
    uint64_t size = 0;
    uint32_t i = 0;
    for (const struct node *item = node->items; item && !element; item = item->next, i++) {
        struct value *value = evaluate(evaluator, item, NULL);
        if (!value)
            return NULL;
        members[i] =
            (struct shape_member){arena_printf(arena, "%u", i), value->shape, (uint32_t)size};
        size += ((uint64_t)value->shape->size + WORD_SIZE - 1) / WORD_SIZE * WORD_SIZE;
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", value->shape->name);
        element = node->kind == NODE_ARRAY ? value->shape : NULL;
    }
    if (node->kind == NODE_ARRAY) {
        element = element ? element : &shape_u64;
        size = (uint64_t)element->size * node->item_count;
        *shape = (struct shape){.kind = TYPE_ARRAY, .element = element, .count = node->item_count};
        shape->name = arena_printf(arena, "[%s; %u]", element->name, node->item_count);
    } else {
        *shape = (struct shape){.kind = TYPE_TUPLE, .members = members, .member_count = i};
        shape->name = arena_printf(arena, "(%s)", names->str);
    }
    shape->size = (uint32_t)size;
    return size <= TYPE_MAX_SIZE ? shape
                                 : evaluator_fail(evaluator, node, "the value is too large");
}

static struct value *list_literal(struct evaluator *evaluator, const struct node *node,
                                  const struct shape *expected)
{
    bool is_array = node->kind == NODE_ARRAY;
    const struct shape *shape = expected;
    if (!shape || shape->kind != (is_array ? TYPE_ARRAY : TYPE_TUPLE) ||
        (is_array ? shape->count : shape->member_count) != node->item_count)
        shape = infer_list_shape(
            evaluator, node, is_array && shape && shape_is_sequence(shape) ? shape->element : NULL);
    if (!shape)
        return NULL;
    struct value *value = value_blank(evaluator->context, shape);
    uint32_t i = 0;
    for (const struct node *item = node->items; item; item = item->next, i++) {
        if (!(is_array ? fill(evaluator, value, item, shape->element, i * shape->element->size)
                       : fill(evaluator, value, item, shape->members[i].shape,
                              shape->members[i].offset)))
            return NULL;
    }
    return value;
}

static struct value *struct_literal(struct evaluator *evaluator, const struct node *node,
                                    const struct shape *shape)
{
    struct value *value = value_blank(evaluator->context, shape);
    g_autofree bool *is_given = g_new0(bool, shape->member_count + 1);
    for (const struct node *item = node->items; item; item = item->next) {
        const struct shape_member *field =
            evaluator_need_member(evaluator, item, shape, item->label);
        if (!field || !fill(evaluator, value, item, field->shape, field->offset))
            return NULL;
        is_given[field - shape->members] = true;
    }
    for (uint32_t i = 0; i < shape->member_count; i++) {
        if (!is_given[i])
            return evaluator_fail(evaluator, node, "the field `%s` is missing",
                                  shape->members[i].name);
    }
    return value;
}

static struct value *enum_literal(struct evaluator *evaluator, const struct node *node,
                                  const struct shape *shape, const char *name)
{
    const struct shape_member *variant = evaluator_need_member(evaluator, node, shape, name);
    if (!variant)
        return NULL;
    if (node->item_count > 1 || (node->item_count == 0 && variant->shape->size > 0))
        return evaluator_fail(evaluator, node, "%s takes one value, of type %s", variant->name,
                              variant->shape->name);
    struct value *value = value_blank(evaluator->context, shape);
    store_be64((uint8_t *)value->place.bytes, (uint64_t)(variant - shape->members));
    return !node->items || fill(evaluator, value, node->items, variant->shape, variant->offset)
               ? value
               : NULL;
}

// `u64::max()`, `b256::zero()`, `u256::from(1)` and, as it prints, `Address(0x...)`.
static struct value *number_literal(struct evaluator *evaluator, const struct node *node,
                                    const struct shape *shape, const char *function)
{
    if (node->item_count == 1 && (!function || strcmp(function, "from") == 0))
        return evaluate_as(evaluator, node->items, shape);
    if (node->items || !function ||
        !g_strv_contains((const char *[]){"zero", "min", "max", NULL}, function))
        return evaluator_fail(evaluator, node,
                              "of %s there are from(VALUE), zero(), min() and max()", shape->name);
    struct value *value = value_blank(evaluator->context, shape);
    size_t size = number_bits(shape) / 8;
    if (strcmp(function, "max") == 0)
        memset((uint8_t *)value->place.bytes + shape->size - size, UINT8_MAX, size);
    return value;
}

static struct value *named_literal(struct evaluator *evaluator, const struct node *node,
                                   const struct shape *expected)
{
    g_auto(GStrv) segments = g_strsplit(node->name, "::", -1);
    guint count = g_strv_length(segments);
    const char *last = segments[count - 1];
    bool has_owner = count > 1 && node->kind != NODE_STRUCT;
    const char *type_name = has_owner ? segments[count - 2] : last;
    bool is_bare_variant = expected && expected->kind == TYPE_ENUM && count == 1 &&
                           node->kind != NODE_STRUCT && strcmp(last, CONTRACT_ID_NAME) != 0;
    const struct shape *shape = is_bare_variant || (expected && shape_is_named(expected, type_name))
                                    ? expected
                                    : context_find_type(evaluator->context, type_name);
    if (shape && node->kind == NODE_STRUCT && shape->kind == TYPE_STRUCT)
        return struct_literal(evaluator, node, shape);
    if (shape && shape->kind == TYPE_ENUM && (has_owner || is_bare_variant))
        return enum_literal(evaluator, node, shape, last);
    if (shape && node->kind == NODE_CALL && shape_is_number(shape))
        return number_literal(evaluator, node, shape, has_owner ? last : NULL);
    if (node->kind == NODE_NAME)
        return evaluate_name(evaluator, node);
    if (node->kind == NODE_CALL && !g_ascii_isupper(last[0]))
        return evaluator_fail(evaluator, node,
                              "`%s` cannot be called, since no code of the program runs",
                              node->name);
    if (expected)
        return evaluator_fail(evaluator, node, "expected a value of type %s", expected->name);
    return evaluator_fail(evaluator, node, "the type of `%s` is not known here", node->name);
}

struct value *evaluate_literal(struct evaluator *evaluator, const struct node *node,
                               const struct shape *expected)
{
    struct value_context *context = evaluator->context;
    switch (node->kind) {
    case NODE_NUMBER:
        return value_from_bytes(context, node->shape, node->bytes);
    case NODE_BOOL:
        return value_from_word(context, &shape_bool, node->name[0] == 't');
    case NODE_STRING:
        return string_literal(context, node);
    case NODE_TUPLE:
    case NODE_ARRAY:
        return list_literal(evaluator, node, expected);
    default:
        return named_literal(evaluator, node, expected);
    }
}
