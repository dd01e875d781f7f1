// Values as Sway text.
#include <inttypes.h>

#include "common/literal.h"
#include "common/text.h"
#include "host/value/id_names.h"
#include "host/value/internal.h"
#include "host/value/number.h"
#include "host/value/storage.h"

enum { DEFAULT_LENGTH = 4000, MAX_LENGTH = 16 << 20 };

struct value_printer {
    GString *out;
    struct value_style style;
    size_t limit; // the length of `out` at which lists are cut short
    bool is_cut;
};

static void print_value(struct value_printer *printer, struct value *value);

static size_t room_left(const struct value_printer *printer)
{
    return printer->limit - MIN(printer->limit, printer->out->len);
}

static void print_name(struct value_printer *printer, const char *name, int length)
{
    text_append_one_line(printer->out, name, length);
}

static bool print_id(struct value_printer *printer, struct value *value, GError **error)
{
    struct b256 id;
    if (!value_read(value, 0, sizeof id, id.bytes, error))
        return false;
    const struct shape *shape = value->shape;
    bool is_named = shape->role == ROLE_ID;
    if (is_named) {
        print_name(printer, shape->name, shape_base_name_length(shape));
        g_string_append_c(printer->out, '(');
    }
    if (printer->style.short_ids)
        id_append_short(printer->style.names ?: value->context->frame.site.names,
                        shape_is_named(shape, "AssetId") ? ID_ASSET : ID_ANY, &id, printer->out);
    else
        text_append_hex(g_string_append(printer->out, "0x"), &id, sizeof id);
    g_string_append(printer->out, is_named ? ")" : "");
    return true;
}

static bool print_number(struct value_printer *printer, struct value *value, GError **error)
{
    const struct shape *shape = value->shape;
    uint8_t bytes[WIDE_SIZE];
    if (!value_read(value, 0, shape->size, bytes, error))
        return false;
    enum value_radix radix =
        shape->kind == TYPE_RAW_POINTER ? VALUE_HEXADECIMAL : printer->style.radix;
    if (shape->kind == TYPE_BOOL) {
        if (bytes[0] > 1)
            return error_fail(error, "invalid bool %u", bytes[0]);
        g_string_append(printer->out, bytes[0] ? "true" : "false");
    } else if (radix == VALUE_DECIMAL) {
        literal_append_decimal(printer->out, bytes, shape->size);
    } else {
        NUMBER(number);
        mpz_import(number, shape->size, 1, 1, 1, 0, bytes);
        char digits[WIDE_SIZE * 8 + 2];
        g_string_append(printer->out, radix == VALUE_BINARY ? "0b" : "0x");
        g_string_append(printer->out, mpz_get_str(digits, radix == VALUE_BINARY ? 2 : 16, number));
    }
    return true;
}

// A text in quotes, or bytes of no known type as hex.
static bool print_contents(struct value_printer *printer, struct value *value, GError **error)
{
    bool is_text = shape_is_text(value->shape);
    uint64_t count;
    g_autoptr(GBytes) contents = value_read_contents(
        value, MAX(room_left(printer) / (is_text ? 1 : 2), (size_t)WIDE_SIZE), &count, error);
    if (!contents)
        return false;
    size_t shown;
    const char *bytes = g_bytes_get_data(contents, &shown);
    if (is_text)
        literal_append_string(printer->out, bytes, shown);
    else
        text_append_hex(g_string_append(printer->out, "0x"), bytes, shown);
    printer->is_cut |= shown < count;
    if (shown < count)
        g_string_append_printf(printer->out, "... (%" PRIu64 " bytes)", count);
    return true;
}

static bool print_sequence(struct value_printer *printer, struct value *value, GError **error)
{
    struct elements elements;
    if (!value_elements(value, &elements, error))
        return false;
    g_string_append_c(printer->out, '[');
    for (uint64_t i = 0; i < elements.count; i++) {
        if (i > 0)
            g_string_append(printer->out, ", ");
        if (room_left(printer) == 0 || i == elements.kept) {
            g_string_append_printf(printer->out, "... %" PRIu64 " more", elements.count - i);
            printer->is_cut = true;
            break;
        }
        print_value(printer, value_element(value, &elements, i));
    }
    g_string_append_c(printer->out, ']');
    return true;
}

static void print_members(struct value_printer *printer, struct value *value)
{
    const struct shape *shape = value->shape;
    for (uint32_t i = 0; i < shape->member_count; i++) {
        if (i > 0)
            g_string_append(printer->out, ", ");
        // A last number or bool is hardly longer than the dots.
        const struct shape *part = shape->members[i].shape;
        bool is_last_word = i + 1 == shape->member_count && part->size <= WORD_SIZE &&
                            (part->kind == TYPE_BOOL || part->kind == TYPE_UNSIGNED);
        if (room_left(printer) == 0 && !is_last_word) {
            g_string_append(printer->out, "...");
            printer->is_cut = true;
            break;
        }
        if (shape->kind == TYPE_STRUCT) {
            print_name(printer, shape->members[i].name, -1);
            g_string_append(printer->out, ": ");
        }
        print_value(printer, value_member(value, &shape->members[i]));
    }
}

// The last `...` stands for the entries that the run has not touched. Their keys cannot be known.
static void print_map(struct value_printer *printer, struct value *map)
{
    struct touched_entries entries = storage_map_entries(map);
    print_name(printer, map->shape->name, -1);
    g_string_append(printer->out, " { ");
    for (size_t i = 0; i < entries.count; i++) {
        if (room_left(printer) == 0) {
            g_string_append_printf(printer->out, "%zu more touched, ", entries.count - i);
            printer->is_cut = true;
            break;
        }
        struct touched_entry entry = storage_touched_entry(map, i);
        print_value(printer, entry.key);
        g_string_append(printer->out, ": ");
        print_value(printer, entry.value);
        g_string_append(printer->out, ", ");
    }
    g_string_append(printer->out, entries.is_partial ? "<more may be touched>, ... }" : "... }");
}

static void print_struct(struct value_printer *printer, struct value *value)
{
    const struct shape *shape = value->shape;
    if (shape->role == ROLE_STORAGE_MAP) {
        print_map(printer, value);
        return;
    }
    print_name(printer, shape->name, shape_base_name_length(shape));
    if (!shape->name[0]) {
        print_members(printer, value); // a call's arguments
    } else if (shape->member_count == 0) {
        g_string_append(printer->out, " {}");
    } else {
        g_string_append(printer->out, " { ");
        print_members(printer, value);
        g_string_append(printer->out, " }");
    }
}

static bool print_enum(struct value_printer *printer, struct value *value, GError **error)
{
    const struct shape *shape = value->shape;
    const struct shape_member *variant;
    if (!value_variant(value, &variant, error))
        return false;
    if (shape->role == ROLE_IDENTITY && printer->style.short_ids) {
        print_value(printer, value_member(value, variant));
        return true;
    }
    // The prelude brings the variants of these two into every scope.
    bool is_result = shape->role == ROLE_RESULT;
    if (!is_result && shape->role != ROLE_OPTION) {
        print_name(printer, shape->name, shape_base_name_length(shape));
        g_string_append(printer->out, "::");
    }
    print_name(printer, variant->name, -1);
    if (is_result || !shape_is_unit(variant->shape)) {
        g_string_append_c(printer->out, '(');
        print_value(printer, value_member(value, variant));
        g_string_append_c(printer->out, ')');
    }
    return true;
}

static bool print_known(struct value_printer *printer, struct value *value, GError **error)
{
    const struct shape *shape = value->shape;
    if (shape->kind == TYPE_BOOL || shape->kind == TYPE_UNSIGNED || shape->kind == TYPE_RAW_POINTER)
        return print_number(printer, value, error);
    if (!value_check_readable(value, error))
        return false;
    bool as_struct = shape->kind == TYPE_STRUCT && shape->size > 0 && printer->style.raw &&
                     value->place.kind != PLACE_TREE;
    if ((shape->kind == TYPE_B256 || shape->role == ROLE_ID) && !as_struct)
        return print_id(printer, value, error);
    if (shape_is_text(shape) && !as_struct)
        return print_contents(printer, value, error);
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
        return print_contents(printer, value, error);
    }
}

static void print_value(struct value_printer *printer, struct value *value)
{
    g_autoptr(GError) error = NULL;
    if (print_known(printer, value, &error))
        return;
    g_string_append_c(printer->out, '<');
    text_append_one_line(printer->out, error->message, -1);
    g_string_append_c(printer->out, '>');
}

bool value_format(struct value *value, const struct value_style *style, GString *out)
{
    struct value_printer printer = {.out = out, .style = style ? *style : (struct value_style){0}};
    size_t length = printer.style.max_length;
    printer.limit = out->len + (length > 0 ? MIN(length, (size_t)MAX_LENGTH) : DEFAULT_LENGTH);
    print_value(&printer, value);
    return !printer.is_cut;
}

char *value_text(struct value *value, const struct value_style *style)
{
    GString *text = g_string_new(NULL);
    value_format(value, style, text);
    return g_string_free(text, false);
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
