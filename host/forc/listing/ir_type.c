#include "host/forc/listing/ir_type.h"

#include "common/hash.h"
#include "host/forc/listing/scan.h"

// Far above the VM's memory, and low enough that sums of sizes cannot overflow.
static const uint64_t SIZE_LIMIT = (uint64_t)1 << 40;

struct ir_types {
    struct arena *arena;
    enum type_style style;
    GHashTable *by_spelling; // GStrings that borrow their text
    GArray *members;         // a stack of the members of the aggregates being read
};

static const struct ir_type *parse(struct ir_types *types, const char **text, unsigned depth);

struct ir_types *ir_types_create(struct arena *arena, enum type_style style)
{
    struct ir_types *types = ARENA_NEW(arena, struct ir_types, 1);
    types->arena = arena;
    types->style = style;
    types->by_spelling = arena_table(arena, hash_string, (GEqualFunc)g_string_equal);
    types->members = arena_array(arena, sizeof(struct ir_member));
    return types;
}

static bool read_scalar(const char **at, struct ir_type *type)
{
    static const struct {
        const char *name;
        enum ir_type_kind kind;
        uint8_t size;
        uint16_t count;
    } scalars[] = {
        {"u64", IR_TYPE_UINT, 8, 64},   {"ptr", IR_TYPE_POINTER, 8, 0},
        {"()", IR_TYPE_UNIT, 0, 0},     {"bool", IR_TYPE_BOOL, 1, 0},
        {"b256", IR_TYPE_B256, 32, 0},  {"slice", IR_TYPE_SLICE, 16, 0},
        {"u8", IR_TYPE_UINT, 1, 8},     {"u256", IR_TYPE_UINT, 32, 256},
        {"u16", IR_TYPE_UINT, 8, 16},   {"u32", IR_TYPE_UINT, 8, 32},
        {"never", IR_TYPE_NEVER, 0, 0}, {"unit", IR_TYPE_UNIT, 0, 0},
        {"str", IR_TYPE_SLICE, 16, 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scalars); i++) {
        if (**at == *scalars[i].name && scan_literal(at, scalars[i].name)) {
            type->kind = scalars[i].kind;
            type->size = scalars[i].size;
            type->count = scalars[i].count;
            return true;
        }
    }
    return false;
}

static bool read_member(struct ir_types *types, const char **at, unsigned depth)
{
    struct ir_member member = {.type = parse(types, at, depth + 1)};
    if (member.type)
        g_array_append_val(types->members, member);
    return member.type;
}

static bool read_members(struct ir_types *types, const char **at, unsigned depth,
                         const char *separator, const char *close)
{
    if (scan_literal(at, close))
        return true;
    do {
        if (!read_member(types, at, depth))
            return false;
    } while (scan_literal(at, separator));
    return scan_literal(at, close);
}

static bool read_pointer_sign(const struct ir_types *types, const char **at)
{
    return scan_literal(at, types->style == TYPES_FIRST ? "ptr " : "__ptr ");
}

// Leaves the members on the stack.
static bool read_shape(struct ir_types *types, const char **at, unsigned depth,
                       struct ir_type *type)
{
    if (read_pointer_sign(types, at)) {
        *type = (struct ir_type){.kind = IR_TYPE_POINTER, .size = 8};
        return read_member(types, at, depth);
    }
    if (scan_literal(at, "{ ")) {
        type->kind = IR_TYPE_STRUCT;
        return read_members(types, at, depth, ", ", " }");
    }
    if (scan_literal(at, "( ")) {
        type->kind = IR_TYPE_UNION;
        return read_members(types, at, depth, " | ", " )");
    }
    if (scan_literal(at, "[")) {
        type->kind = IR_TYPE_ARRAY;
        return read_member(types, at, depth) && scan_literal(at, "; ") &&
               scan_number(at, &type->count) && scan_literal(at, "]");
    }
    if (scan_literal(at, "__slice[")) {
        *type = (struct ir_type){.kind = IR_TYPE_SLICE, .size = 16};
        return read_member(types, at, depth) && scan_literal(at, "]");
    }
    if (scan_literal(at, "string<")) {
        type->kind = IR_TYPE_STRING;
        return scan_number(at, &type->count) && scan_literal(at, ">");
    }
    if (!read_scalar(at, type))
        return false;
    if (ir_type_is_unit(type) && types->style != TYPES_EMPTY_UNITS)
        type->size = 1;
    return true;
}

static bool lay_out(struct ir_type *type)
{
    struct ir_member *members = type->members;
    if (type->kind == IR_TYPE_STRING)
        type->size = ir_word_aligned(MIN(type->count, SIZE_LIMIT));
    if (type->kind == IR_TYPE_ARRAY &&
        __builtin_mul_overflow(type->count, members[0].type->size, &type->size))
        return false;
    for (uint32_t i = 0; type->kind == IR_TYPE_STRUCT && i < type->member_count; i++) {
        members[i].offset = type->size;
        type->size = MIN(type->size + ir_word_aligned(members[i].type->size), SIZE_LIMIT);
    }
    if (type->kind == IR_TYPE_UNION) {
        for (uint32_t i = 0; i < type->member_count; i++)
            type->size = MAX(type->size, ir_word_aligned(members[i].type->size));
        for (uint32_t i = 0; i < type->member_count; i++)
            members[i].offset = type->size - members[i].type->size;
    }
    return type->size < SIZE_LIMIT;
}

// Makes the type from its shape and the members on the stack above `base`.
static const struct ir_type *intern(struct ir_types *types, const struct ir_type *shape,
                                    GString spelling, uint32_t base)
{
    struct ir_type *type = g_hash_table_lookup(types->by_spelling, &spelling);
    if (type)
        return type;
    uint32_t count = types->members->len - base;
    type = arena_alloc(types->arena, 1, sizeof *type + count * sizeof *type->members);
    *type = *shape;
    type->member_count = count;
    for (uint32_t i = 0; i < count; i++)
        type->members[i] = g_array_index(types->members, struct ir_member, base + i);
    if (!lay_out(type))
        return NULL;
    GString *kept = arena_string(types->arena, &spelling);
    type->text = kept->str;
    g_hash_table_insert(types->by_spelling, kept, type);
    return type;
}

static const struct ir_type *parse(struct ir_types *types, const char **text, unsigned depth)
{
    const char *at = *text;
    uint32_t base = types->members->len;
    struct ir_type shape = {0};
    const struct ir_type *type = NULL;
    if (depth < IR_TYPE_DEPTH_LIMIT && read_shape(types, &at, depth, &shape))
        type = intern(types, &shape, (GString){(char *)*text, (size_t)(at - *text), 0}, base);
    if (types->members->len > base)
        g_array_set_size(types->members, base);
    if (type)
        *text = at;
    return type;
}

// Structs are spelled out wherever they are used, so most have been read before.
static const struct ir_type *read_known_struct(const struct ir_types *types, const char **text)
{
    const char *end = *text;
    read_pointer_sign(types, &end);
    if (*end != '{')
        return NULL;
    for (int open = 0; *(end += strcspn(end, "{}"));) {
        open += *end++ == '{' ? 1 : -1;
        if (open == 0)
            break;
    }
    GString spelling = {(char *)*text, (size_t)(end - *text), 0};
    const struct ir_type *type = g_hash_table_lookup(types->by_spelling, &spelling);
    if (type)
        *text = end;
    return type;
}

const struct ir_type *ir_type_parse(struct ir_types *types, const char **text)
{
    return read_known_struct(types, text) ?: parse(types, text, 0);
}

const struct ir_type *ir_type_pointee(const struct ir_type *type)
{
    return type && type->kind == IR_TYPE_POINTER && type->member_count ? type->members[0].type
                                                                       : NULL;
}

const struct ir_type *ir_type_variants(const struct ir_type *type)
{
    bool is_enum = type->kind == IR_TYPE_STRUCT && type->member_count == 2 &&
                   type->members[1].type->kind == IR_TYPE_UNION;
    return is_enum ? type->members[1].type : NULL;
}
