// Sway text to encoded values. The type says what to expect, so no tree is built.
#include <string.h>

#include "common/error.h"
#include "common/text.h"
#include "host/abi/scanner.h"
#include "host/abi/type.h"

static void append_word(GString *out, uint64_t word)
{
    uint64_t big_endian = GUINT64_TO_BE(word);
    g_string_append_len(out, (const char *)&big_endian, sizeof big_endian);
}

static void append_all(GString *out, const GString *bytes)
{
    g_string_append_len(out, bytes->str, (gssize)bytes->len);
}

static bool encode(struct abi_scanner *scanner, const struct abi_type *type, GString *out);

static bool encode_bool(struct abi_scanner *scanner, GString *out)
{
    bool is_true = abi_scan_accept(scanner, "true");
    g_string_append_c(out, (char)is_true);
    return is_true || abi_scan_accept(scanner, "false") ||
           error_fail(scanner->error, "expected `true` or `false`");
}

static bool encode_integer(struct abi_scanner *scanner, const struct abi_type *type, GString *out)
{
    uint8_t bytes[WIDE_SIZE];
    if (!abi_scan_integer(scanner, type->name, bytes, type->length))
        return false;
    g_string_append_len(out, (const char *)bytes, (gssize)type->length);
    return true;
}

// Text or hex, of the type's length or preceded by its own.
static bool append_sized(struct abi_scanner *scanner, const struct abi_type *type,
                         const GString *bytes, GString *out)
{
    if (type->kind == ABI_STRING || type->kind == ABI_BYTES) {
        append_word(out, bytes->len);
    } else if (bytes->len != type->length) {
        return error_fail(scanner->error, "a %s has %" G_GUINT64_FORMAT " bytes, not %zu",
                          type->name, type->length, bytes->len);
    }
    append_all(out, bytes);
    return true;
}

static bool encode_literal(struct abi_scanner *scanner, const struct abi_type *type, GString *out)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    const char *start = scanner->at;
    bool is_text = type->kind == ABI_STRING || type->kind == ABI_FIXED_STRING;
    if (!(is_text ? abi_scan_string(scanner, bytes) : abi_scan_hex(scanner, bytes)))
        return false;
    if (!append_sized(scanner, type, bytes, out)) {
        scanner->at = start;
        return false;
    }
    return true;
}

// The rest of `[value; count]`, whose value is in `elements`.
static bool repeat_element(struct abi_scanner *scanner, GString *elements, uint64_t *count)
{
    if (!abi_scan_integer(scanner, "u64", (uint8_t *)count, sizeof *count))
        return false;
    *count = GUINT64_FROM_BE(*count);
    size_t size = elements->len;
    if (*count > ABI_MAX_VALUES || *count * size > ABI_MAX_TEXT) {
        return error_fail(scanner->error, "the value is larger than the limit of %d bytes",
                          ABI_MAX_TEXT);
    }
    g_string_set_size(elements, *count * size);
    for (size_t offset = size; offset < elements->len; offset += size)
        memcpy(elements->str + offset, elements->str, size);
    return abi_scan_expect(scanner, "]");
}

// After an item of a list. The last may do without its comma.
static bool expect_comma(struct abi_scanner *scanner, char closer)
{
    return abi_scan_peek(scanner) == closer || abi_scan_accept(scanner, ",") ||
           error_fail(scanner->error, "expected `,` or `%c`", closer);
}

static bool read_elements(struct abi_scanner *scanner, const struct abi_type *element,
                          GString *elements, uint64_t *count)
{
    if (!abi_scan_expect(scanner, "["))
        return false;
    while (!abi_scan_accept(scanner, "]")) {
        if (!encode(scanner, element, elements))
            return false;
        if (++*count == 1 && abi_scan_accept(scanner, ";"))
            return repeat_element(scanner, elements, count);
        if (!expect_comma(scanner, ']'))
            return false;
    }
    return true;
}

static bool encode_elements(struct abi_scanner *scanner, const struct abi_type *type,
                            const struct abi_type *element, GString *out)
{
    const char *start = scanner->at;
    g_autoptr(GString) elements = g_string_new(NULL);
    uint64_t count = 0;
    if (!read_elements(scanner, element, elements, &count))
        return false;
    if (type->kind != ABI_ARRAY) {
        append_word(out, count);
    } else if (count != type->length) {
        scanner->at = start;
        return error_fail(scanner->error,
                          "expected %" G_GUINT64_FORMAT " elements, not %" G_GUINT64_FORMAT,
                          type->length, count);
    }
    append_all(out, elements);
    return true;
}

static bool encode_tuple(struct abi_scanner *scanner, const struct abi_member *members,
                         size_t count, GString *out)
{
    if (!abi_scan_expect(scanner, "("))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!encode(scanner, members[i].type, out) || !expect_comma(scanner, ')'))
            return false;
    return abi_scan_expect(scanner, ")");
}

// Reads a field's or variant's name.
static const struct abi_member *read_member(struct abi_scanner *scanner,
                                            const struct abi_type *type)
{
    struct abi_scanner ahead = *scanner;
    g_autofree char *name = abi_scan_word(&ahead);
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < type->member_count; i++) {
        if (g_str_equal(type->members[i].name, name)) {
            *scanner = ahead;
            return &type->members[i];
        }
        g_string_append_printf(known, "%s%s", i ? ", " : "", type->members[i].name);
    }
    abi_scan_peek(scanner);
    error_set(scanner->error, ERROR_FAILED, "expected a %s of %s: %s",
              type->kind == ABI_ENUM ? "variant" : "field", type->name, known->str);
    return NULL;
}

// The type's name is optional, being known.
static void skip_type_name(struct abi_scanner *scanner, const struct abi_type *type,
                           const char *follower)
{
    struct abi_scanner ahead = *scanner;
    g_autofree char *name = abi_scan_word(&ahead);
    if (g_str_equal(name, type->base_name) && abi_scan_accept(&ahead, follower))
        *scanner = ahead;
}

static void free_string(void *string)
{
    if (string)
        g_string_free(string, true);
}

static bool read_field(struct abi_scanner *scanner, const struct abi_type *type, GPtrArray *fields)
{
    const char *start = scanner->at;
    const struct abi_member *field = read_member(scanner, type);
    if (!field)
        return false;
    void **slot = &fields->pdata[field - type->members];
    if (*slot) {
        scanner->at = start;
        return error_fail(scanner->error, "the field `%s` is given twice", field->name);
    }
    *slot = g_string_new(NULL);
    return abi_scan_expect(scanner, ":") && encode(scanner, field->type, *slot) &&
           expect_comma(scanner, '}');
}

// Fields come in any order.
static bool encode_fields(struct abi_scanner *scanner, const struct abi_type *type, GString *out)
{
    if (!abi_scan_accept(scanner, "{"))
        return error_fail(scanner->error, "expected `%s { ... }`", type->base_name);
    g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(free_string);
    g_ptr_array_set_size(fields, (int)type->member_count);
    while (abi_scan_peek(scanner) != '}')
        if (!read_field(scanner, type, fields))
            return false;
    for (size_t i = 0; i < type->member_count; i++) {
        if (!fields->pdata[i])
            return error_fail(scanner->error, "the field `%s` is missing", type->members[i].name);
        append_all(out, fields->pdata[i]);
    }
    return abi_scan_expect(scanner, "}");
}

static bool encode_struct(struct abi_scanner *scanner, const struct abi_type *type, GString *out)
{
    skip_type_name(scanner, type, "");
    if (!abi_type_is_id(type) || abi_scan_peek(scanner) == '{')
        return encode_fields(scanner, type, out);
    abi_scan_accept(scanner, "::from");
    return abi_scan_peek(scanner) == '(' ? encode_tuple(scanner, type->members, 1, out)
                                         : encode(scanner, type->members[0].type, out);
}

static bool encode_enum(struct abi_scanner *scanner, const struct abi_type *type, GString *out)
{
    skip_type_name(scanner, type, "::");
    const struct abi_member *variant = read_member(scanner, type);
    if (!variant)
        return false;
    append_word(out, (uint64_t)(variant - type->members));
    return (abi_type_is_unit(variant->type) && abi_scan_peek(scanner) != '(') ||
           encode_tuple(scanner, variant, 1, out);
}

static bool encode(struct abi_scanner *scanner, const struct abi_type *type, GString *out)
{
    static const struct abi_type byte = {.kind = ABI_INTEGER, .name = "u8", .length = 1};
    char first = abi_scan_peek(scanner);
    if (out->len > ABI_MAX_TEXT) {
        return error_fail(scanner->error, "the value is larger than the limit of %d bytes",
                          ABI_MAX_TEXT);
    }
    switch (type->kind) {
    case ABI_BOOL:
        return encode_bool(scanner, out);
    case ABI_INTEGER:
        return encode_integer(scanner, type, out);
    case ABI_BYTES:
        return first == '[' ? encode_elements(scanner, type, &byte, out)
                            : encode_literal(scanner, type, out);
    case ABI_B256:
    case ABI_FIXED_STRING:
    case ABI_STRING:
        return encode_literal(scanner, type, out);
    case ABI_ARRAY:
    case ABI_VECTOR:
        return encode_elements(scanner, type, type->element, out);
    case ABI_TUPLE:
        return encode_tuple(scanner, type->members, type->member_count, out);
    case ABI_STRUCT:
        return encode_struct(scanner, type, out);
    case ABI_ENUM:
        return encode_enum(scanner, type, out);
    case ABI_OPAQUE:
        break;
    }
    return error_fail(scanner->error, "the encoding of %s is not known", type->name);
}

static bool encode_argument(struct abi_scanner *scanner, const struct abi_type *type, GString *out)
{
    // The shell has taken the quotes off a string that is a whole argument.
    if ((type->kind == ABI_STRING || type->kind == ABI_FIXED_STRING) && *scanner->at != '"') {
        g_autoptr(GString) text = g_string_new(scanner->at);
        return append_sized(scanner, type, text, out);
    }
    return encode(scanner, type, out) &&
           (!abi_scan_peek(scanner) || error_fail(scanner->error, "expected the value to end"));
}

// Adds lines that quote `argument` and point at `mistake`.
static void append_pointer(GString *message, const char *argument, const char *mistake)
{
    g_autoptr(GString) before = g_string_new(NULL);
    text_append_visible(before, argument, mistake - argument);
    text_append_visible(g_string_append(message, "\n    "), argument, -1);
    g_string_append_printf(message, "\n    %*s^", (int)g_utf8_strlen(before->str, -1), "");
}

GBytes *abi_encode_arguments(const struct abi_function *function, const char *const *arguments,
                             size_t count, GError **error)
{
    g_autoptr(GString) signature = g_string_new(NULL);
    abi_format_signature(function, signature);
    if (count != function->input_count) {
        return error_null(error, "%s takes %zu argument%s, not %zu", signature->str,
                          function->input_count, function->input_count == 1 ? "" : "s", count);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GError) mistake = NULL;
        struct abi_scanner scanner = {.at = arguments[i], .error = &mistake};
        if (!encode_argument(&scanner, function->inputs[i].type, out)) {
            g_autoptr(GString) message = g_string_new(mistake->message);
            append_pointer(message, arguments[i], scanner.at);
            return error_null(error, "argument `%s` of %s: %s", function->inputs[i].name,
                              signature->str, message->str);
        }
    }
    return g_string_free_to_bytes(g_steal_pointer(&out));
}
