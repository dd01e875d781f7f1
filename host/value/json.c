// Values as JSON. Integers of 64 bits and more are strings, because JavaScript would round them.
#include <inttypes.h>

#include "common/bytes.h"
#include "common/json_writer.h"
#include "common/literal.h"
#include "common/text.h"
#include "host/value/encoding.h"
#include "host/value/number.h"

struct json_printer {
    struct json_writer *writer;
    size_t parts_left;
};

static void put_value(struct json_printer *printer, const char *key, struct value *value);

static bool put_scalar(struct json_writer *writer, const char *key, struct value *value,
                       GError **error)
{
    const struct shape *shape = value->shape;
    uint8_t bytes[WIDE_SIZE] = {0};
    if (!value_read(value, 0, shape->size, bytes + WIDE_SIZE - shape->size, error))
        return false;
    uint64_t word = load_be64(bytes + WIDE_SIZE - WORD_SIZE);
    if (shape->kind == TYPE_BOOL && word > 1)
        return error_fail(error, "invalid bool %" PRIu64, word);
    if (shape->kind == TYPE_BOOL) {
        json_put_bool(writer, key, word);
    } else if (number_bits(shape) < 64) {
        json_put_u64(writer, key, word);
    } else {
        g_autoptr(GString) digits = g_string_new(NULL);
        literal_append_decimal(digits, bytes, sizeof bytes);
        json_put_string(writer, key, digits->str);
    }
    return true;
}

// A text as it is; anything else as hex.
static bool put_contents(struct json_writer *writer, const char *key, struct value *value,
                         GError **error)
{
    uint64_t count;
    g_autoptr(GBytes) contents = value_read_contents(value, ENCODING_MAX_SIZE, &count, error);
    if (!contents)
        return false;
    size_t size;
    const char *bytes = g_bytes_get_data(contents, &size) ?: "";
    if (size < count) {
        json_begin_object(writer, key);
        json_put_printf(writer, "$more", "%" PRIu64, count - size);
        key = "$start";
    }
    g_autofree char *digits = shape_is_text(value->shape) ? NULL : text_hex(bytes, size);
    if (digits)
        json_put_printf(writer, key, "0x%s", digits);
    else
        json_put_text(writer, key, bytes, size);
    if (size < count)
        json_end_object(writer);
    return true;
}

static bool put_elements(struct json_printer *printer, const char *key, struct value *value,
                         GError **error)
{
    struct elements elements;
    if (!value_elements(value, &elements, error))
        return false;
    json_begin_array(printer->writer, key);
    uint64_t i = 0;
    for (; i < elements.kept && printer->parts_left > 0; i++)
        put_value(printer, NULL, value_element(value, &elements, i));
    if (i < elements.count) {
        json_begin_object(printer->writer, NULL);
        json_put_printf(printer->writer, "$more", "%" PRIu64, elements.count - i);
        json_end_object(printer->writer);
    }
    json_end_array(printer->writer);
    return true;
}

static void put_members(struct json_printer *printer, const char *key, struct value *value,
                        const struct shape_member *members, uint32_t count)
{
    bool is_tuple = value->shape->kind == TYPE_TUPLE;
    (is_tuple ? json_begin_array : json_begin_object)(printer->writer, key);
    for (uint32_t i = 0; i < count; i++)
        put_value(printer, is_tuple ? NULL : members[i].name, value_member(value, &members[i]));
    (is_tuple ? json_end_array : json_end_object)(printer->writer);
}

static bool put_known(struct json_printer *printer, const char *key, struct value *value,
                      GError **error)
{
    const struct shape *shape = value->shape;
    const struct shape_member *variant;
    if (printer->parts_left == 0)
        return error_fail(error, "not kept");
    printer->parts_left--;
    if (!value_check_readable(value, error))
        return false;
    if (shape->kind == TYPE_BOOL || shape_is_integer(shape))
        return put_scalar(printer->writer, key, value, error);
    if (shape_is_number(shape) || shape_is_text(shape) || shape_is_bytes(shape) ||
        shape->kind == TYPE_OPAQUE)
        return put_contents(printer->writer, key, value, error);
    if (shape_is_sequence(shape))
        return put_elements(printer, key, value, error);
    if (shape->role == ROLE_STORAGE_MAP)
        return error_fail(error, "a map");
    if (shape->kind == TYPE_ENUM && !value_variant(value, &variant, error))
        return false;
    if (shape->kind == TYPE_ENUM)
        put_members(printer, key, value, variant, 1);
    else if (shape->kind == TYPE_REFERENCE)
        put_value(printer, key, value_referent(value));
    else if (shape_is_unit(shape))
        json_put_null(printer->writer, key);
    else
        put_members(printer, key, value, shape->members, shape->member_count);
    return true;
}

static void put_value(struct json_printer *printer, const char *key, struct value *value)
{
    g_autoptr(GError) failure = NULL;
    if (put_known(printer, key, value, &failure))
        return;
    json_begin_object(printer->writer, key);
    json_put_string(printer->writer, "$unknown", failure->message);
    json_end_object(printer->writer);
}

void value_put_json(struct json_writer *writer, const char *key, struct value *value)
{
    if (value)
        put_value(&(struct json_printer){writer, ENCODING_MAX_PARTS}, key, value);
    else
        json_put_null(writer, key);
}
