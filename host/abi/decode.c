// Encoded values to Sway text.
#include "common/bytes.h"
#include "common/literal.h"
#include "common/text.h"
#include "host/abi/type.h"

enum { SHOWN_BYTES = 4096 };

struct decoder {
    struct cursor bytes;
    size_t value_count; // bounds the work: a vector of `()` may claim any length in eight bytes
    GString *out;
};

static bool take_word(struct decoder *decoder, uint64_t *word)
{
    *word = cursor_be(&decoder->bytes, WORD_SIZE);
    return !decoder->bytes.overrun;
}

static void append_omitted(GString *out, uint64_t size, uint64_t shown)
{
    if (size > shown)
        g_string_append_printf(out, "... (%" G_GUINT64_FORMAT " bytes)", size);
}

static void append_bytes(GString *out, const uint8_t *bytes, uint64_t size)
{
    g_string_append(out, "0x");
    text_append_hex(out, bytes, MIN(size, SHOWN_BYTES));
    append_omitted(out, size, SHOWN_BYTES);
}

// A value that is just `size` bytes.
static bool decode_flat(struct decoder *decoder, const struct abi_type *type, uint64_t size)
{
    const uint8_t *bytes = cursor_take(&decoder->bytes, size);
    if (!bytes || (type->kind == ABI_BOOL && bytes[0] > 1))
        return false;
    if (type->kind == ABI_BOOL) {
        g_string_append(decoder->out, bytes[0] ? "true" : "false");
    } else if (type->kind == ABI_INTEGER) {
        literal_append_decimal(decoder->out, bytes, size);
    } else if (type->kind == ABI_B256 || type->kind == ABI_BYTES) {
        append_bytes(decoder->out, bytes, size);
    } else {
        literal_append_string(decoder->out, (const char *)bytes, MIN(size, SHOWN_BYTES));
        append_omitted(decoder->out, size, SHOWN_BYTES);
    }
    return true;
}

static bool decode(struct decoder *decoder, const struct abi_type *type);

static bool decode_elements(struct decoder *decoder, const struct abi_type *element, uint64_t count)
{
    GString *out = decoder->out;
    g_string_append_c(out, '[');
    for (uint64_t i = 0; i < count; i++) {
        size_t before = out->len;
        g_string_append(out, i ? ", " : "");
        if (!decode(decoder, element))
            return false;
        if (i >= ABI_SHOWN_ELEMENTS)
            g_string_truncate(out, before);
    }
    if (count > ABI_SHOWN_ELEMENTS)
        g_string_append_printf(out, ", ... %" G_GUINT64_FORMAT " more", count - ABI_SHOWN_ELEMENTS);
    g_string_append_c(out, ']');
    return true;
}

static bool decode_members(struct decoder *decoder, const struct abi_member *members, size_t count,
                           bool named)
{
    for (size_t i = 0; i < count; i++) {
        g_string_append(decoder->out, i ? ", " : "");
        if (named)
            g_string_append(g_string_append(decoder->out, members[i].name), ": ");
        if (!decode(decoder, members[i].type))
            return false;
    }
    return true;
}

static bool decode_tuple(struct decoder *decoder, const struct abi_member *members, size_t count,
                         const char *closer)
{
    g_string_append_c(decoder->out, '(');
    bool ok = decode_members(decoder, members, count, false);
    g_string_append(decoder->out, closer);
    return ok;
}

static bool decode_struct(struct decoder *decoder, const struct abi_type *type)
{
    g_string_append(decoder->out, type->base_name);
    if (abi_type_is_id(type))
        return decode_tuple(decoder, type->members, 1, ")");
    g_string_append(decoder->out, " { ");
    bool ok = decode_members(decoder, type->members, type->member_count, true);
    if (type->member_count == 0)
        g_string_truncate(decoder->out, decoder->out->len - 1);
    g_string_append(decoder->out, type->member_count ? " }" : "}");
    return ok;
}

static const struct abi_member *take_variant(struct decoder *decoder, const struct abi_type *type)
{
    uint64_t tag = 0;
    return take_word(decoder, &tag) && tag < type->member_count ? &type->members[tag] : NULL;
}

static bool decode_enum(struct decoder *decoder, const struct abi_type *type)
{
    const struct abi_member *variant = take_variant(decoder, type);
    if (!variant)
        return false;
    if (!abi_type_has_bare_variants(type))
        g_string_append(g_string_append(decoder->out, type->base_name), "::");
    g_string_append(decoder->out, variant->name);
    bool is_bare = abi_type_is_unit(variant->type) && !abi_variant_holds_parameter(type, variant);
    return is_bare || decode_tuple(decoder, variant, 1, ")");
}

static bool decode(struct decoder *decoder, const struct abi_type *type)
{
    if (++decoder->value_count > ABI_MAX_VALUES || decoder->out->len > ABI_MAX_TEXT)
        return false;
    uint64_t count = 0;
    switch (type->kind) {
    case ABI_BOOL:
    case ABI_INTEGER:
    case ABI_B256:
    case ABI_FIXED_STRING:
        return decode_flat(decoder, type, type->length);
    case ABI_STRING:
    case ABI_BYTES:
        return take_word(decoder, &count) && decode_flat(decoder, type, count);
    case ABI_ARRAY:
        return decode_elements(decoder, type->element, type->length);
    case ABI_VECTOR:
        return take_word(decoder, &count) && decode_elements(decoder, type->element, count);
    case ABI_TUPLE:
        return decode_tuple(decoder, type->members, type->member_count,
                            type->member_count == 1 ? ",)" : ")");
    case ABI_STRUCT:
        return decode_struct(decoder, type);
    case ABI_ENUM:
        return decode_enum(decoder, type);
    case ABI_OPAQUE:
        break;
    }
    return false;
}

static struct decoder decoder_over(const uint8_t *data, size_t size, GString *out)
{
    const uint8_t *start = data ? data : (const uint8_t *)"";
    return (struct decoder){.bytes = {.data = start, .size = size}, .out = out};
}

bool abi_format_value(const struct abi_type *type, const uint8_t *data, size_t size, size_t *used,
                      GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct decoder decoder = decoder_over(data, size, text);
    if (!decode(&decoder, type) || (!used && cursor_left(&decoder.bytes) > 0))
        return false;
    if (used)
        *used = decoder.bytes.offset;
    g_string_append(out, text->str);
    return true;
}

bool abi_format_arguments(const struct abi_function *function, const uint8_t *data, size_t size,
                          GString *out)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct decoder decoder = decoder_over(data, size, text);
    if (!decode_members(&decoder, function->inputs, function->input_count, true))
        return false;
    g_string_append(out, text->str);
    return true;
}

bool abi_format_or_hex(const struct abi_type *type, const uint8_t *data, size_t size, GString *out)
{
    if (type && abi_format_value(type, data, size, NULL, out))
        return true;
    append_bytes(out, data, size);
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
    const struct abi_type *type = abi_logged_type(abi, log_id);
    struct decoder decoder = decoder_over(data, size, NULL);
    const struct abi_member *variant =
        type && type->kind == ABI_ENUM ? take_variant(&decoder, type) : NULL;
    return variant ? variant->error_message : NULL;
}
