#include "common/json_writer.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <yajl/yajl_gen.h>

#include "common/text.h"

struct json_writer {
    yajl_gen generator;
};

// yajl escapes only what lies below a space, and a terminal obeys more. The text is valid UTF-8.
static void append(void *out, const char *text, size_t length)
{
    // Half of all calls are for one comma, bracket or quote, which GLib appends inline.
    if (length == 1 && *text != '\x7f') {
        g_string_append_c(out, *text);
        return;
    }
    const char *end = text + length;
    for (const char *at = text; at < end; at++) {
        // The first bytes of DEL, the C1 controls and the direction overrides.
        bool is_suspect = *at == '\x7f' || *at == '\xc2' || *at == '\xe2';
        if (!is_suspect || !text_is_obeyed(g_utf8_get_char(at)))
            continue;
        g_string_append_len(out, text, at - text);
        g_string_append_printf(out, "\\u%04x", g_utf8_get_char(at));
        text = g_utf8_next_char(at);
    }
    g_string_append_len(out, text, end - text);
}

struct json_writer *json_writer_create(GString *out)
{
    struct json_writer *writer = g_new(struct json_writer, 1);
    writer->generator = yajl_gen_alloc(NULL);
    yajl_gen_config(writer->generator, yajl_gen_print_callback, append, out);
    return writer;
}

void json_writer_destroy(struct json_writer *writer)
{
    if (writer)
        yajl_gen_free(writer->generator);
    g_free(writer);
}

static void put_valid_text(yajl_gen generator, const char *text, size_t length)
{
    g_autofree char *mended = NULL;
    if (!g_utf8_validate_len(text, length, NULL)) {
        text = mended = g_utf8_make_valid(text, (gssize)length);
        length = strlen(mended);
    }
    yajl_gen_string(generator, (const unsigned char *)text, length);
}

static yajl_gen after_key(struct json_writer *writer, const char *key)
{
    if (key)
        put_valid_text(writer->generator, key, strlen(key));
    return writer->generator;
}

void json_begin_object(struct json_writer *writer, const char *key)
{
    yajl_gen_map_open(after_key(writer, key));
}

void json_end_object(struct json_writer *writer)
{
    yajl_gen_map_close(writer->generator);
}

void json_begin_array(struct json_writer *writer, const char *key)
{
    yajl_gen_array_open(after_key(writer, key));
}

void json_end_array(struct json_writer *writer)
{
    yajl_gen_array_close(writer->generator);
}

void json_put_null(struct json_writer *writer, const char *key)
{
    yajl_gen_null(after_key(writer, key));
}

void json_put_bool(struct json_writer *writer, const char *key, bool value)
{
    yajl_gen_bool(after_key(writer, key), value);
}

// yajl's own integers are signed, and go through sprintf, which long arrays of bytes would feel.
void json_put_u64(struct json_writer *writer, const char *key, uint64_t value)
{
    char room[TEXT_DIGITS_SIZE];
    const char *digits = text_digits(room, value, 10, 1);
    yajl_gen_number(after_key(writer, key), digits, (size_t)(&room[sizeof room - 1] - digits));
}

void json_put_i64(struct json_writer *writer, const char *key, int64_t value)
{
    if (value >= 0)
        json_put_u64(writer, key, (uint64_t)value);
    else
        yajl_gen_integer(after_key(writer, key), value);
}

void json_put_double(struct json_writer *writer, const char *key, double value)
{
    if (isfinite(value))
        yajl_gen_double(after_key(writer, key), value);
    else
        json_put_null(writer, key);
}

void json_put_text(struct json_writer *writer, const char *key, const char *text, size_t length)
{
    put_valid_text(after_key(writer, key), text, length);
}

void json_put_string(struct json_writer *writer, const char *key, const char *text)
{
    if (text)
        json_put_text(writer, key, text, strlen(text));
    else
        json_put_null(writer, key);
}

void json_put_printf(struct json_writer *writer, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_put_string(writer, key, text);
}

// yajl takes the text of a number as it is.
void json_put_json(struct json_writer *writer, const char *key, const char *json)
{
    yajl_gen_number(after_key(writer, key), json, strlen(json));
}

void json_put_hex(struct json_writer *writer, const char *key, const void *bytes, size_t size)
{
    g_autofree char *hex = text_hex(bytes, size);
    yajl_gen_string(after_key(writer, key), (const unsigned char *)hex, 2 * size);
}

static void put_items(struct json_writer *writer, const struct json *container)
{
    JSON_FOR_EACH (item, container)
        json_put_value(writer, item->key, item);
}

void json_put_value(struct json_writer *writer, const char *key, const struct json *value)
{
    switch (value->type) {
    case JSON_NULL:
        json_put_null(writer, key);
        break;
    case JSON_BOOL:
        json_put_bool(writer, key, value->boolean);
        break;
    case JSON_NUMBER:
        yajl_gen_number(after_key(writer, key), value->text, value->length);
        break;
    case JSON_STRING:
        json_put_text(writer, key, value->text, value->length);
        break;
    case JSON_ARRAY:
        json_begin_array(writer, key);
        put_items(writer, value);
        json_end_array(writer);
        break;
    case JSON_OBJECT:
        json_begin_object(writer, key);
        put_items(writer, value);
        json_end_object(writer);
        break;
    }
}
