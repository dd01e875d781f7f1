// Giving a value the type that is wanted: of a key, an argument, or the left side of `=`.
#include <string.h>

#include "host/value/evaluator.h"
#include "host/value/number.h"

// Whether a literal list or text can stand for a Vec, Bytes, String or slice.
static bool fits_collection(const struct value *value, const struct shape *shape)
{
    const struct shape *given = value->shape;
    return value->place.kind == PLACE_TREE && shape_has_elements(given) &&
           shape_has_elements(shape) && shape->size > 0 &&
           shape_is_text(given) == shape_is_text(shape) &&
           g_str_equal(shape_element(given)->name, shape_element(shape)->name) &&
           shape_element(given)->size == shape_element(shape)->size &&
           (!shape_has_fixed_length(shape) || shape->count == value->place.tree->count);
}

// The variant of an Identity that the value is. For an input, a b256 is taken to be an address.
static const struct shape_member *identity_variant(const struct evaluator *evaluator,
                                                   const struct shape *given,
                                                   const struct shape *shape)
{
    if (shape->role != ROLE_IDENTITY || shape->kind != TYPE_ENUM)
        return NULL;
    if (given->role == ROLE_ID)
        return shape_find_member(shape, given->name);
    return given->kind == TYPE_B256 && evaluator->is_input ? shape->members : NULL;
}

// For an input: whether a number is spelled as one of that type, and not only fits it.
static bool is_written_as(const struct expression_node *node, const struct shape *given,
                          const struct shape *shape)
{
    if (!shape_is_integer(shape))
        return given->kind == TYPE_B256 || node->kind == NODE_NAME;
    return node->kind == NODE_NUMBER ? !strchr(node->name, 'u') : shape_is_integer(given);
}

static struct value *convert_number(struct evaluator *evaluator, const struct expression_node *node,
                                    struct value *value, const struct shape *shape)
{
    NUMBER(number);
    g_autoptr(GError) failure = NULL;
    if (!number_read(value, number, &failure))
        return value_unknown(evaluator->context, shape, failure->message);
    return number_to_value(evaluator->context, shape, number)
               ?: evaluator_fail(evaluator, node, "the value does not fit in %s", shape->name);
}

struct value *convert_value(struct evaluator *evaluator, const struct expression_node *node,
                            struct value *value, const struct shape *shape)
{
    struct value_context *context = evaluator->context;
    const struct shape *given = value->shape;
    if (given->kind == shape->kind && given->size == shape->size &&
        strcmp(given->name, shape->name) == 0)
        return value;
    if (given->kind == TYPE_OPAQUE && !value_is_known(value))
        return value_unknown(context, shape, value->place.reason);
    if (fits_collection(value, shape))
        return value_create(context, shape, value->place);
    const struct shape_member *variant = identity_variant(evaluator, given, shape);
    if (variant) {
        struct value *id = convert_value(evaluator, node, value, variant->shape);
        return id ? value_from_variant(shape, variant, id) : NULL;
    }
    if (shape_is_number(given) && shape_is_number(shape) &&
        (!evaluator->is_input || is_written_as(node, given, shape)))
        return convert_number(evaluator, node, value, shape);
    if ((node->kind == NODE_NUMBER || node->kind == NODE_BYTES) &&
        (shape->kind == TYPE_B256 || shape->role == ROLE_ID ||
         (shape->role == ROLE_IDENTITY && evaluator->is_input)))
        return evaluator_fail(evaluator, node, "expected %s, which has 64 hexadecimal digits",
                              shape->name);
    if (node->kind == NODE_STRING && shape->kind == TYPE_STRING_ARRAY)
        return evaluator_fail(evaluator, node, "expected %s, not str[%u]", shape->name,
                              node->length);
    return evaluator_fail(evaluator, node, "expected %s, not %s", shape->name, given->name);
}

struct value *evaluate_as(struct evaluator *evaluator, const struct expression_node *node,
                          const struct shape *shape)
{
    struct value *value = evaluate(evaluator, node, shape);
    return value ? convert_value(evaluator, node, value, shape) : NULL;
}
