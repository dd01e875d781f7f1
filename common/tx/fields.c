#include "common/tx/fields.h"

#include "common/text.h"
#include "common/tx/tx.h"

enum { MAX_BYTES_FIELDS = 3 };

static void *member(const void *owner, const struct field *field)
{
    return (char *)owner + field->offset;
}

static uint64_t largest(enum field_type type)
{
    return type == FIELD_U16 ? UINT16_MAX : type == FIELD_U32 ? UINT32_MAX : UINT64_MAX;
}

static bool is_in_variant(const struct field *field, unsigned variant)
{
    return !field->variants || field->variants & variant;
}

const struct json *fields_untag(const struct json *value, GError **error)
{
    const struct json *inner = json_count(value) == 1 ? json_at(value, 0) : NULL;
    if (!inner || !inner->key || inner->type != JSON_OBJECT)
        return error_null(error, "expected an object with one member, which names its kind");
    return inner;
}

bool fields_find_name(const char *const *names, const char *name, unsigned *ret, GError **error)
{
    for (unsigned i = 0; names[i]; i++) {
        if (strcmp(names[i], name) == 0) {
            *ret = i;
            return true;
        }
    }
    return error_fail(error, "unknown kind \"%s\"", name);
}

bool fields_read_b256(const struct json *object, const char *key, struct b256 *ret, GError **error)
{
    const char *text = json_need_string(object, key, error);
    if (!text)
        return false;
    return text_parse_hex_exact(text, ret, sizeof(*ret)) ||
           error_fail(error, "\"%s\" is not 32 bytes in hexadecimal", key);
}

GBytes *fields_read_bytes(const struct json *object, const char *key, GError **error)
{
    const struct json *value = json_get(object, key);
    if (json_string(value)) {
        GByteArray *parsed = text_parse_hex(value->text, value->length);
        return parsed ? g_byte_array_free_to_bytes(parsed)
                      : error_null(error, "\"%s\" is not hexadecimal", key);
    }
    if (!json_need(object, key, JSON_ARRAY, error))
        return NULL;
    size_t size = json_count(value);
    g_autofree uint8_t *bytes = g_malloc(size);
    for (size_t i = 0; i < size; i++) {
        uint64_t byte;
        if (!json_u64(json_at(value, i), &byte) || byte > UINT8_MAX)
            return error_null(error, "item %zu of \"%s\" is not a byte", i, key);
        bytes[i] = (uint8_t)byte;
    }
    return g_bytes_new_take(g_steal_pointer(&bytes), size);
}

void fields_write_bytes(struct json_writer *writer, const char *key, GBytes *bytes)
{
    const uint8_t *data = tx_bytes_data(bytes);
    json_begin_array(writer, key);
    for (size_t i = 0, size = tx_bytes_size(bytes); i < size; i++)
        json_put_u64(writer, NULL, data[i]);
    json_end_array(writer);
}

void fields_write_hex(struct json_writer *writer, const char *key, GBytes *bytes)
{
    if (bytes)
        json_put_hex(writer, key, tx_bytes_data(bytes), tx_bytes_size(bytes));
    else
        json_put_null(writer, key);
}

static bool read_field(void *to, const struct field *field, const struct json *object,
                       GError **error)
{
    if (field->group && !(object = json_need(object, field->group, JSON_OBJECT, error)))
        return false;
    if (field->type == FIELD_B256)
        return fields_read_b256(object, field->name, to, error);
    if (field->type == FIELD_BYTES)
        return (*(GBytes **)to = fields_read_bytes(object, field->name, error)) != NULL;
    if (!json_need_u64(object, field->name, to, error))
        return false;
    return *(uint64_t *)to <= largest(field->type) ||
           error_fail(error, "\"%s\" is too large", field->name);
}

bool fields_read_json(void *owner, const struct field *fields, unsigned variant,
                      const struct json *object, GError **error)
{
    for (const struct field *field = fields; field->name; field++) {
        if (is_in_variant(field, variant) &&
            !read_field(member(owner, field), field, object, error))
            return false;
    }
    return true;
}

void fields_write_json(const void *owner, const struct field *fields, struct json_writer *writer)
{
    for (const struct field *field = fields; field->name; field++) {
        const void *from = member(owner, field);
        if (field->type == FIELD_B256)
            json_put_hex(writer, field->name, from, sizeof(struct b256));
        else
            json_put_u64(writer, field->name, *(const uint64_t *)from);
    }
}

void encode_word(GByteArray *out, uint64_t word)
{
    uint8_t bytes[8];
    store_be64(bytes, word);
    g_byte_array_append(out, bytes, sizeof(bytes));
}

void encode_padded(GByteArray *out, GBytes *bytes)
{
    static const uint8_t zeros[8];
    size_t size = tx_bytes_size(bytes);
    g_byte_array_append(out, tx_bytes_data(bytes), (guint)size);
    g_byte_array_append(out, zeros, (guint)(pad_to_word(size) - size));
}

GBytes *decode_padded(struct cursor *cursor, uint64_t size)
{
    const uint8_t *bytes = cursor_take(cursor, pad_to_word(size));
    return bytes ? g_bytes_new(bytes, size) : NULL;
}

void fields_encode(const void *owner, const struct field *fields, GByteArray *out)
{
    for (const struct field *field = fields; field->name; field++) {
        const void *from = member(owner, field);
        if (field->type == FIELD_B256)
            g_byte_array_append(out, from, sizeof(struct b256));
        else if (field->type == FIELD_BYTES)
            encode_word(out, tx_bytes_size(*(GBytes *const *)from));
        else
            encode_word(out, *(const uint64_t *)from);
    }
    for (const struct field *field = fields; field->name; field++) {
        if (field->type == FIELD_BYTES)
            encode_padded(out, *(GBytes **)member(owner, field));
    }
}

bool fields_decode(void *owner, const struct field *fields, struct cursor *cursor)
{
    struct {
        GBytes **to;
        uint64_t size;
    } runs[MAX_BYTES_FIELDS];
    size_t run_count = 0;
    for (const struct field *field = fields; field->name; field++) {
        void *to = member(owner, field);
        if (field->type == FIELD_B256) {
            const uint8_t *bytes = cursor_take(cursor, sizeof(struct b256));
            if (bytes)
                memcpy(to, bytes, sizeof(struct b256));
        } else if (field->type == FIELD_BYTES) {
            runs[run_count].to = to;
            runs[run_count++].size = cursor_be(cursor, 8);
        } else if ((*(uint64_t *)to = cursor_be(cursor, 8)) > largest(field->type)) {
            return false;
        }
    }
    for (size_t i = 0; i < run_count; i++)
        *runs[i].to = decode_padded(cursor, runs[i].size);
    return true;
}
