// Values as Sway text.
#include <inttypes.h>

#include "common/literal.h"
#include "common/text.h"
#include "host/value/internal.h"
#include "host/value/number.h"

enum { DEFAULT_LENGTH = 4000, MAX_LENGTH = 16 << 20 };

struct printer {
    GString *out;
    struct value_style style;
    size_t limit; // the length of `out` at which lists are cut short
};

static void print_value(struct printer *printer, struct value *value);

static size_t room_left(const struct printer *printer)
{
    return printer->limit - MIN(printer->limit, printer->out->len);
}

static void print_name(struct printer *printer, const char *name, int length)
{
    text_append_one_line(printer->out, name, length);
}

static bool print_hex(struct printer *printer, struct value *value, uint64_t size, GError **error)
{
    size_t shown = MIN(size, MAX(room_left(printer) / 2, (size_t)WIDE_SIZE));
    g_autofree uint8_t *bytes = g_malloc(shown + 1);
    if (shown > 0 && !value_read(value, 0, shown, bytes, error))
        return false;
    g_string_append(printer->out, "0x");
    text_append_hex(printer->out, bytes, shown);
    if (shown < size)
        g_string_append_printf(printer->out, "... (%" PRIu64 " bytes)", size);
    return true;
}

static bool print_number(struct printer *printer, struct value *value, GError **error)
{
    static const struct {
        int base;
        const char *prefix;
    } radixes[] = {
        [VALUE_DECIMAL] = {10, ""}, [VALUE_HEXADECIMAL] = {16, "0x"}, [VALUE_BINARY] = {2, "0b"}};
    uint8_t bytes[WIDE_SIZE];
    if (!value_read(value, 0, value->shape->size, bytes, error))
        return false;
    NUMBER(number);
    mpz_import(number, value->shape->size, 1, 1, 1, 0, bytes);
    if (value->shape->kind == TYPE_BOOL && mpz_cmp_ui(number, 1) <= 0) {
        g_string_append(printer->out, bytes[0] ? "true" : "false");
        return true;
    }
    if (value->shape->kind == TYPE_BOOL)
        return error_fail(error, "invalid bool %u", bytes[0]);
    enum value_radix radix =
        value->shape->kind == TYPE_RAW_POINTER ? VALUE_HEXADECIMAL : printer->style.radix;
    char digits[WIDE_SIZE * 8 + 2];
    g_string_append(printer->out, radixes[radix].prefix);
    g_string_append(printer->out, mpz_get_str(digits, radixes[radix].base, number));
    return true;
}

static bool print_text(struct printer *printer, struct value *value, GError **error)
{
    struct elements bytes;
    if (!value_elements(value, &bytes, error))
        return false;
    size_t shown = MIN(bytes.count, MAX(room_left(printer), (size_t)WIDE_SIZE));
    g_autofree char *text = g_malloc0(shown + 1);
    bool is_inline = value->shape->kind == TYPE_STRING_ARRAY;
    if (shown > 0 && !value_read(is_inline ? value : bytes.first, 0, shown, (uint8_t *)text, error))
        return false;
    literal_append_string(printer->out, text, shown);
    if (shown < bytes.count)
        g_string_append_printf(printer->out, "... (%" PRIu64 " bytes)", bytes.count);
    return true;
}

static bool print_sequence(struct printer *printer, struct value *value, GError **error)
{
    struct elements elements;
    if (!value_elements(value, &elements, error))
        return false;
    g_string_append_c(printer->out, '[');
    for (uint64_t i = 0; i < elements.count; i++) {
        if (i > 0)
            g_string_append(printer->out, ", ");
        if (room_left(printer) == 0) {
            g_string_append_printf(printer->out, "... %" PRIu64 " more", elements.count - i);
            break;
        }
        print_value(printer, value_element(value, &elements, i));
    }
    g_string_append_c(printer->out, ']');
    return true;
}

static void print_members(struct printer *printer, struct value *value)
{
    const struct shape *shape = value->shape;
    for (uint32_t i = 0; i < shape->member_count; i++) {
        if (i > 0)
            g_string_append(printer->out, ", ");
        if (room_left(printer) == 0) {
            g_string_append(printer->out, "...");
            break;
        }
        if (shape->kind == TYPE_STRUCT) {
            print_name(printer, shape->members[i].name, -1);
            g_string_append(printer->out, ": ");
        }
        print_value(printer, value_member(value, &shape->members[i]));
    }
}

static void print_struct(struct printer *printer, struct value *value)
{
    const struct shape *shape = value->shape;
    if (shape->role == ROLE_STORAGE_MAP) {
        print_name(printer, shape->name, -1);
        g_string_append(printer->out, " { ... }");
        return;
    }
    bool is_id = shape->role == ROLE_ID && !printer->style.raw;
    print_name(printer, shape->name, shape_base_name_length(shape));
    if (is_id) {
        g_string_append_c(printer->out, '(');
        print_value(printer, value_member(value, &shape->members[0]));
        g_string_append_c(printer->out, ')');
    } else if (shape->member_count == 0) {
        g_string_append(printer->out, " {}");
    } else {
        g_string_append(printer->out, " { ");
        print_members(printer, value);
        g_string_append(printer->out, " }");
    }
}

static bool print_enum(struct printer *printer, struct value *value, GError **error)
{
    const struct shape *shape = value->shape;
    const struct shape_member *variant;
    if (!value_variant(value, &variant, error))
        return false;
    // The prelude brings the variants of these two into every scope.
    bool is_result = shape->role == ROLE_RESULT;
    if (!is_result && shape->role != ROLE_OPTION) {
        print_name(printer, shape->name, shape_base_name_length(shape));
        g_string_append(printer->out, "::");
    }
    print_name(printer, variant->name, -1);
    if (is_result || variant->shape->kind != TYPE_TUPLE || variant->shape->member_count > 0) {
        g_string_append_c(printer->out, '(');
        print_value(printer, value_member(value, variant));
        g_string_append_c(printer->out, ')');
    }
    return true;
}

// One `<unset>` says it better than one for each field.
static bool check_readable(struct value *value, GError **error)
{
    uint8_t first;
    return value_read(value, 0, MIN(value->shape->size, 1), &first, error);
}

static bool print_known(struct printer *printer, struct value *value, GError **error)
{
    const struct shape *shape = value->shape;
    if (shape->kind == TYPE_BOOL || shape->kind == TYPE_UNSIGNED || shape->kind == TYPE_RAW_POINTER)
        return print_number(printer, value, error);
    if (!check_readable(value, error))
        return false;
    if (printer->style.scalars_only) {
        g_string_append(printer->out, "...");
        return true;
    }
    bool as_struct = shape->kind == TYPE_STRUCT && shape->size > 0 && printer->style.raw;
    if (shape_is_text(shape) && !as_struct)
        return print_text(printer, value, error);
    if (shape_is_sequence(shape) && !as_struct)
        return print_sequence(printer, value, error);

    switch (shape->kind) {
    case TYPE_ENUM:
        return print_enum(printer, value, error);
    case TYPE_STRUCT:
        print_struct(printer, value);
        return true;
    case TYPE_TUPLE:
        g_string_append_c(printer->out, '(');
        print_members(printer, value);
        g_string_append(printer->out, shape->member_count == 1 ? ",)" : ")");
        return true;
    case TYPE_REFERENCE:
        g_string_append_c(printer->out, '&');
        print_value(printer, value_referent(value));
        return true;
    default:
        return print_hex(printer, value, shape->size, error);
    }
}

static void print_value(struct printer *printer, struct value *value)
{
    g_autoptr(GError) error = NULL;
    if (print_known(printer, value, &error))
        return;
    g_string_append_c(printer->out, '<');
    text_append_one_line(printer->out, error->message, -1);
    g_string_append_c(printer->out, '>');
}

void value_format(struct value *value, const struct value_style *style, GString *out)
{
    struct printer printer = {.out = out, .style = style ? *style : (struct value_style){0}};
    size_t length = printer.style.max_length;
    printer.limit = out->len + (length > 0 ? MIN(length, (size_t)MAX_LENGTH) : DEFAULT_LENGTH);
    print_value(&printer, value);
}

void value_append_declaration(const struct value *value, GString *out)
{
    const struct shape *shape = value->shape;
    bool has_members =
        (shape->kind == TYPE_STRUCT || shape->kind == TYPE_ENUM) && shape->member_count > 0;
    if (has_members)
        g_string_append(out, shape->kind == TYPE_ENUM ? "enum " : "struct ");
    g_string_append(out, shape->name);
    for (uint32_t i = 0; has_members && i < shape->member_count; i++) {
        if (out->len > DEFAULT_LENGTH) {
            g_string_append(out, ", ...");
            break;
        }
        g_string_append_printf(out, "%s%s: %s", i ? ", " : " { ", shape->members[i].name,
                               shape->members[i].shape->name);
    }
    g_string_append(out, has_members ? " }" : "");
}
