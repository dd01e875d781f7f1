// Values that are spelled out: numbers, texts, tuples, arrays, structs and variants.
#include <string.h>

#include "common/text.h"
#include "host/value/encoding.h"
#include "host/value/evaluator.h"
#include "host/value/id_names.h"
#include "host/value/number.h"

bool node_needs_type(const struct evaluator *evaluator, const struct expression_node *node)
{
    const struct location *location;
    switch (node->kind) {
    case NODE_NAME:
        return (g_ascii_isupper(node->name[0]) || strchr(node->name, ':')) &&
               !context_find(evaluator->context, node->name, &location) &&
               !id_names_find(evaluator->context->frame.site.names, node->name);
    case NODE_CALL:
        return !is_function_call(node);
    default:
        return node->kind == NODE_STRUCT || node->kind == NODE_TUPLE || node->kind == NODE_ARRAY;
    }
}

// Sets one part of a tree to the value as it is now. One that is not known makes the whole unknown.
static void set_part(struct value *whole, uint64_t index, struct value *part)
{
    g_autoptr(GError) failure = NULL;
    struct value *loaded = value_load(part, &failure);
    if (value_is_known(whole) && !loaded)
        whole->place = value_unknown(whole->context, whole->shape, failure->message)->place;
    else if (value_is_known(whole))
        whole->place.tree->parts[index] = loaded;
}

static bool fill(struct evaluator *evaluator, struct value *whole, uint64_t index,
                 const struct expression_node *item, const struct shape *shape)
{
    struct value *part = evaluate_as(evaluator, item, shape);
    if (part)
        set_part(whole, index, part);
    return part != NULL;
}

static struct shape *new_shape(struct value_context *context, struct shape shape)
{
    return arena_copy(context->arena, &shape, sizeof shape);
}

static struct value *bytes_literal(struct evaluator *evaluator, const struct expression_node *node,
                                   const struct shape *expected)
{
    g_autoptr(GString) digits = g_string_new(node->name);
    g_string_replace(digits, "_", "", 0);
    g_autoptr(GByteArray) bytes = text_parse_hex(digits->str, digits->len);
    if (!bytes)
        return evaluator_fail(evaluator, node, "bytes need an even number of hexadecimal digits");
    if (expected && expected->role == ROLE_B512 && bytes->len == expected->size)
        return value_from_bytes(evaluator->context, expected, bytes->data);
    return value_from_packed(evaluator->context, &shape_raw_slice,
                             bytes->len > 0 ? bytes->data : (const void *)"", bytes->len);
}

static struct value *tuple_literal(struct evaluator *evaluator, const struct expression_node *node,
                                   const struct shape *expected)
{
    struct value_context *context = evaluator->context;
    uint32_t count = node->item_count, i = 0;
    bool has_type = expected && expected->kind == TYPE_TUPLE && expected->member_count == count;
    struct shape_member *members = ARENA_NEW(context->arena, struct shape_member, count);
    struct shape *own = new_shape(
        context, (struct shape){.kind = TYPE_TUPLE, .members = members, .member_count = count});
    struct value *tuple = value_from_parts(context, has_type ? expected : own, count);
    g_autoptr(GString) names = g_string_new(NULL);
    for (const struct expression_node *item = node->items; item; item = item->next, i++) {
        struct value *part = has_type ? evaluate_as(evaluator, item, expected->members[i].shape)
                                      : evaluate(evaluator, item, NULL);
        if (!part)
            return NULL;
        set_part(tuple, i, part);
        if (has_type)
            continue;
        members[i] = (struct shape_member){arena_printf(context->arena, "%u", i), part->shape,
                                           .offset = own->size};
        own->size += (uint32_t)padded_to_words(part->shape->size);
        if (own->size > TYPE_MAX_SIZE)
            return evaluator_fail(evaluator, node, "the value is too large");
        g_string_append_printf(names, "%s%s", i > 0 ? ", " : "", part->shape->name);
    }
    own->name = arena_printf(context->arena, "(%s%s)", names->str, count == 1 ? "," : "");
    return tuple;
}

// The number of elements, which `[value; count]` gives by an expression.
static bool count_elements(struct evaluator *evaluator, const struct expression_node *node,
                           uint64_t *count_ret)
{
    *count_ret = node->item_count;
    struct value *count = node->right ? evaluate_as(evaluator, node->right, &shape_u64) : NULL;
    if (node->right && !(count && value_to_word(count, count_ret, evaluator->error)))
        return false;
    if (*count_ret > ENCODING_MAX_PARTS - evaluator->element_count)
        return evaluator_fail(evaluator, node, "the arrays are longer than the limit of %d",
                              ENCODING_MAX_PARTS) != NULL;
    evaluator->element_count += *count_ret;
    return true;
}

// Its elements have the type of those of `expected`, or else that of the first.
static struct value *array_literal(struct evaluator *evaluator, const struct expression_node *node,
                                   const struct shape *expected)
{
    struct value_context *context = evaluator->context;
    const struct shape *element =
        expected && shape_is_sequence(expected) ? shape_element(expected) : NULL;
    uint64_t count, i = 0;
    if (!count_elements(evaluator, node, &count))
        return NULL;
    struct shape *shape =
        new_shape(context, (struct shape){.kind = TYPE_ARRAY, .count = (uint32_t)count});
    struct value *array = value_from_parts(context, shape, count), *part = NULL;
    for (const struct expression_node *item = node->items; item; item = item->next, i++) {
        part = element ? evaluate_as(evaluator, item, element) : evaluate(evaluator, item, NULL);
        if (!part)
            return NULL;
        element = element ?: part->shape;
        if (i < count)
            set_part(array, i, part);
    }
    for (; i < count && value_is_known(array); i++)
        array->place.tree->parts[i] = array->place.tree->parts[0];
    shape->element = element ?: &shape_u64;
    if (count * shape->element->size > TYPE_MAX_SIZE)
        return evaluator_fail(evaluator, node, "the value is too large");
    shape->size = shape->count * shape->element->size;
    shape->name = arena_printf(context->arena, "[%s; %u]", shape->element->name, shape->count);
    return array;
}

static struct value *struct_literal(struct evaluator *evaluator, const struct expression_node *node,
                                    const struct shape *shape)
{
    if (shape_has_elements(shape))
        return evaluator_fail(evaluator, node, "write a %s as %s", shape->name,
                              shape_is_text(shape) ? "a text in quotes" : "a list, as in `[1, 2]`");
    struct value *value = value_from_parts(evaluator->context, shape, shape->member_count);
    g_autofree bool *is_given = g_new0(bool, shape->member_count + 1);
    for (const struct expression_node *item = node->items; item; item = item->next) {
        const struct shape_member *field =
            evaluator_need_member(evaluator, item, shape, item->label);
        if (!field)
            return NULL;
        size_t index = (size_t)(field - shape->members);
        if (is_given[index])
            return evaluator_fail(evaluator, item, "the field `%s` is given twice", field->name);
        if (!fill(evaluator, value, index, item, field->shape))
            return NULL;
        is_given[index] = true;
    }
    for (uint32_t i = 0; i < shape->member_count; i++) {
        if (!is_given[i])
            return evaluator_fail(evaluator, node, "the field `%s` is missing",
                                  shape->members[i].name);
    }
    return value;
}

static struct value *enum_literal(struct evaluator *evaluator, const struct expression_node *node,
                                  const struct shape *shape, const char *name)
{
    const struct shape_member *variant = evaluator_need_member(evaluator, node, shape, name);
    if (!variant)
        return NULL;
    if (node->item_count > 1 || (node->item_count == 0 && !shape_is_unit(variant->shape)))
        return evaluator_fail(evaluator, node, "%s takes one value, of type %s", variant->name,
                              variant->shape->name);
    struct value *value =
        value_from_variant(shape, variant, value_from_bytes(evaluator->context, &shape_unit, ""));
    return !node->items || fill(evaluator, value, 0, node->items, variant->shape) ? value : NULL;
}

// `u64::max()`, `b256::zero()`, `u256::from(1)`, `U128::from((0, 1))` and, as it prints,
// `Address(0x...)`.
static struct value *number_literal(struct evaluator *evaluator, const struct expression_node *node,
                                    const struct shape *shape, const char *function)
{
    if (shape->role == ROLE_U128 && shape->kind == TYPE_STRUCT && shape->member_count == 2 &&
        node->item_count == 1 && node->items->item_count == 2 && node->items->kind == NODE_TUPLE) {
        struct value *words = value_from_parts(evaluator->context, shape, 2);
        const struct expression_node *upper = node->items->items;
        return fill(evaluator, words, 0, upper, shape->members[0].shape) &&
                       fill(evaluator, words, 1, upper->next, shape->members[1].shape)
                   ? words
                   : NULL;
    }
    if (node->item_count == 1 && (!function || strcmp(function, "from") == 0))
        return evaluate_as(evaluator, node->items, shape);
    if (node->items || !function ||
        !g_strv_contains((const char *[]){"zero", "min", "max", NULL}, function))
        return evaluator_fail(evaluator, node,
                              "`%s` is not known; %s has from(VALUE), zero(), min() and max()",
                              node->name, shape->name);
    struct value *value = value_blank(evaluator->context, shape);
    size_t size = number_bits(shape) / 8;
    if (strcmp(function, "max") == 0)
        memset((uint8_t *)value->place.bytes + shape->size - size, UINT8_MAX, size);
    return value;
}

static struct value *named_literal(struct evaluator *evaluator, const struct expression_node *node,
                                   const struct shape *expected)
{
    g_auto(GStrv) segments = g_strsplit(node->name, "::", -1);
    guint count = g_strv_length(segments);
    const char *last = count > 0 ? segments[count - 1] : "";
    bool has_owner = count > 1 && node->kind != NODE_STRUCT;
    const char *type_name = has_owner ? segments[count - 2] : last;
    bool is_bare_variant = expected && expected->kind == TYPE_ENUM && count == 1 &&
                           node->kind != NODE_STRUCT && strcmp(last, CONTRACT_ID_NAME) != 0;
    const struct shape *shape =
        is_bare_variant || count == 0 || (expected && shape_is_named(expected, type_name))
            ? expected
            : context_find_type(evaluator->context, type_name);
    if (!shape && expected && expected->kind == TYPE_OPAQUE && g_ascii_isupper(last[0]) &&
        !evaluator->context->has_target)
        return value_unknown(evaluator->context, expected, "not running");
    if (shape == &shape_u128)
        shape = shape_builtin(shape->name);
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
                              "`%s` cannot be called: expressions do not run the program's code",
                              node->name);
    if (expected)
        return evaluator_fail(evaluator, node, "expected a value of type %s", expected->name);
    return evaluator_fail(evaluator, node, "the type of `%s` is not known here",
                          count > 0 ? node->name : "{ ... }");
}

struct value *evaluate_literal(struct evaluator *evaluator, const struct expression_node *node,
                               const struct shape *expected)
{
    struct value_context *context = evaluator->context;
    switch (node->kind) {
    case NODE_NUMBER:
        if (expected && shape_is_sequence(expected) && g_str_has_prefix(node->name, "0x") &&
            !strchr(node->name, 'u'))
            return bytes_literal(evaluator, node, expected);
        return value_from_bytes(context, node->shape, node->bytes);
    case NODE_BYTES:
        return bytes_literal(evaluator, node, expected);
    case NODE_BOOL:
        return value_from_word(context, &shape_bool, node->name[0] == 't');
    case NODE_STRING:
        return value_from_packed(context, &shape_str, node->bytes, node->length);
    case NODE_TUPLE:
        return tuple_literal(evaluator, node, expected);
    case NODE_ARRAY:
        return array_literal(evaluator, node, expected);
    default:
        return named_literal(evaluator, node, expected);
    }
}
