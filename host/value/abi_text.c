// Encoded values straight to text.
#include "host/value/encoding.h"

const char *abi_type_name(const struct shape *type)
{
    return type->name;
}

bool abi_format_value(const struct shape *type, const uint8_t *data, size_t size, size_t *used,
                      GString *out)
{
    g_autoptr(value_context) context = value_context_create_empty();
    struct value *value = value_decode(context, type, data, size, used);
    if (value)
        value_format(value, NULL, out);
    return value != NULL;
}

bool abi_format_arguments(const struct abi_function *function, const uint8_t *data, size_t size,
                          GString *out)
{
    return abi_format_value(function->inputs, data, size, &(size_t){0}, out);
}

bool abi_format_or_hex(const struct shape *type, const uint8_t *data, size_t size, GString *out)
{
    if (abi_format_value(type, data, size, NULL, out))
        return true;
    g_autoptr(value_context) context = value_context_create_empty();
    value_format(value_decode_or_bytes(context, NULL, data, size), NULL, out);
    return false;
}

bool abi_format_log(const struct abi *abi, uint64_t log_id, const uint8_t *data, size_t size,
                    GString *out)
{
    return abi_format_or_hex(abi_logged_type(abi, log_id), data, size, out);
}

const char *abi_log_error_message(const struct abi *abi, uint64_t log_id, const uint8_t *data,
                                  size_t size)
{
    g_autoptr(value_context) context = value_context_create_empty();
    return value_error_message(
        value_decode_or_bytes(context, abi_logged_type(abi, log_id), data, size));
}

GBytes *abi_encode_arguments(const struct abi_function *function, const char *const *arguments,
                             size_t count, GError **error)
{
    return encode_arguments(function, arguments, count, NULL, error);
}
