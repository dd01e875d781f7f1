// What the user gives a program: Sway text, evaluated with no program running and then encoded.
#include "host/value/encoding.h"
#include "host/value/evaluator.h"

static struct value *read_literal(struct value_context *context, const struct shape *shape,
                                  const char *text, GError **error)
{
    size_t length = strlen(text);
    if (length > ENCODING_MAX_SIZE)
        return error_null(error, "the value is longer than the limit of %d bytes",
                          ENCODING_MAX_SIZE);
    if (shape->kind == TYPE_OPAQUE)
        return error_null(error, "the encoding of %s is not known", shape->name);
    // The shell has taken the quotes off a text that is a whole argument.
    if (shape_is_text(shape) && text[0] != '"') {
        if (shape_has_fixed_length(shape) && length != shape->count)
            return error_null(error, "expected %s, not str[%zu]", shape->name, length);
        return value_from_packed(context, shape, text, length);
    }
    struct expression *expression = expression_parse_unlimited(text, error);
    if (!expression)
        return NULL;
    arena_adopt(context->arena, expression, (GDestroyNotify)expression_destroy);
    if (expression_assigns(expression))
        return expression_fail(expression, expression->root->focus, error,
                               "expected the value to end");
    struct evaluator evaluator = {expression, context, error, .is_input = true};
    return evaluate_as(&evaluator, expression->root, shape);
}

static bool append_literal(const struct shape *shape, const char *text,
                           const struct id_names *names, GByteArray *out, GError **error)
{
    g_autoptr(value_context) context = value_context_create_empty();
    context->frame.site.names = names;
    struct value *value = read_literal(context, shape, text, error);
    if (value && !value_is_known(value))
        return error_fail(error, "`%s` has no value before the program runs", text);
    g_autoptr(GError) failure = NULL;
    return value && (value_encode(value, out, &failure) ||
                     error_fail(error, "the value is %s", failure->message));
}

GBytes *encode_literal(const struct shape *shape, const char *text, const struct id_names *names,
                       GError **error)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    return append_literal(shape, text, names, out, error)
               ? g_byte_array_free_to_bytes(g_steal_pointer(&out))
               : NULL;
}

GBytes *encode_arguments(const struct abi_function *function, const char *const *arguments,
                         size_t count, const struct id_names *names, GError **error)
{
    const struct shape *inputs = function->inputs;
    g_autoptr(GString) signature = g_string_new(NULL);
    abi_format_signature(function, signature);
    if (count != inputs->member_count)
        return error_null(error, "%s takes %u argument%s, not %zu", signature->str,
                          inputs->member_count, inputs->member_count == 1 ? "" : "s", count);
    g_autoptr(GByteArray) out = g_byte_array_new();
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GError) mistake = NULL;
        append_literal(inputs->members[i].shape, arguments[i], names, out, &mistake);
        if (mistake)
            return error_null(error, "argument `%s` of %s: %s", inputs->members[i].name,
                              signature->str, mistake->message);
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&out));
}
