// The bytes of constants, from the IR's text or the source's.
#include <string.h>

#include "common/bytes.h"
#include "common/literal.h"
#include "host/forc/listing/scan.h"
#include "host/forc/variables/recovery.h"

enum { CONSTANT_SIZE_LIMIT = 1 << 16 };

// The IR spells a byte of a string as itself or as `\x00`.
static bool read_string(const char **at, uint8_t *bytes, uint64_t count)
{
    if (!scan_literal(at, "\""))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        if (scan_literal(at, "\\x")) {
            if (!g_ascii_isxdigit((*at)[0]) || !g_ascii_isxdigit((*at)[1]))
                return false;
            bytes[i] =
                (uint8_t)(g_ascii_xdigit_value((*at)[0]) << 4 | g_ascii_xdigit_value((*at)[1]));
            *at += 2;
        } else if (**at) {
            bytes[i] = (uint8_t) * (*at)++;
        }
    }
    return scan_literal(at, "\"");
}

// Reads `TYPE VALUE` into the end of `room` bytes, as a variant lies at the end of its union.
static bool read_typed(struct ir_types *types, const char **at, uint8_t *bytes, uint64_t room,
                       unsigned depth)
{
    const struct ir_type *type = ir_type_parse(types, at);
    if (!type || type->size > room || depth > TYPE_MAX_DEPTH || !scan_literal(at, " "))
        return false;
    bytes += room - type->size;
    if (type->kind == IR_TYPE_UNIT)
        return scan_literal(at, "()");
    if (type->kind == IR_TYPE_BOOL)
        return (*bytes = scan_literal(at, "true")) || scan_literal(at, "false");
    if (type->kind == IR_TYPE_STRING)
        return read_string(at, bytes, type->count);
    if (type->kind == IR_TYPE_UINT || type->kind == IR_TYPE_B256) {
        const char *digits = scan_name(at);
        return digits && literal_read_integer(digits, bytes, type->size) == *at;
    }
    bool is_array = type->kind == IR_TYPE_ARRAY;
    if ((!is_array && type->kind != IR_TYPE_STRUCT) || !scan_literal(at, is_array ? "[" : "{ "))
        return false;
    for (uint64_t i = 0; i < (is_array ? type->count : type->member_count); i++) {
        const struct ir_member *member = &type->members[is_array ? 0 : i];
        uint64_t offset = is_array ? i * member->type->size : member->offset;
        if ((i > 0 && !scan_literal(at, ", ")) ||
            !read_typed(types, at, bytes + offset, member->type->size, depth + 1))
            return false;
    }
    return scan_literal(at, is_array ? "]" : " }");
}

static bool recall(const struct recovery *recovery, const char *text, struct location *location)
{
    uint64_t offset = GPOINTER_TO_UINT(g_hash_table_lookup(recovery->wide_constants, text));
    *location = (struct location){.kind = LOCATION_BYTES, .operand = offset};
    return offset != 0;
}

static bool keep(struct recovery *recovery, const char *text, const uint8_t *bytes, size_t size,
                 struct location *location)
{
    g_hash_table_insert(recovery->wide_constants, (void *)text,
                        GUINT_TO_POINTER(variable_table_add_bytes(recovery->table, bytes, size)));
    return recall(recovery, text, location);
}

bool constant_from_ir(struct recovery *recovery, const char *text, struct location *location)
{
    if (recall(recovery, text, location))
        return true;
    const char *at = text;
    const struct ir_type *type = ir_type_parse(recovery->module->types, &at);
    if (!type || type->size > CONSTANT_SIZE_LIMIT)
        return false;
    g_autofree uint8_t *bytes = g_malloc0(type->size + 1);
    at = text;
    return read_typed(recovery->module->types, &at, bytes, type->size, 0) &&
           keep(recovery, text, bytes, type->size, location);
}

bool constant_from_literal(struct recovery *recovery, const char *literal, uint32_t size,
                           struct location *location)
{
    uint8_t bytes[WIDE_SIZE] = {0};
    if (size != WIDE_SIZE) {
        *location =
            (struct location){.kind = LOCATION_CONSTANT, .operand = g_str_equal(literal, "true")};
        return size <= sizeof(uint64_t) &&
               (!g_ascii_isdigit(*literal) || literal_word(literal, &location->operand));
    }
    if (recall(recovery, literal, location))
        return true;
    const char *suffix = literal_read_integer(literal, bytes, size);
    return suffix && suffix != literal && keep(recovery, literal, bytes, size, location);
}
