#include "host/forc/variables/term.h"

#include <string.h>

#include "common/opcode.h"

const char *const primitive_names[PRIMITIVE_COUNT] = {
    "bool", "u8", "u16", "u32", "u64", "u256", "b256", "raw_ptr", "raw_slice", "str",
};

struct term *term_create(struct arena *arena, enum term_kind kind, uint32_t count)
{
    struct term *term = arena_alloc(arena, 1, sizeof *term + count * sizeof(struct term *));
    term->kind = kind;
    term->count = count;
    return term;
}

struct term *term_hole(struct arena *arena)
{
    return term_create(arena, TERM_HOLE, 0);
}

struct term *term_primitive(struct arena *arena, enum primitive primitive)
{
    struct term *term = term_create(arena, TERM_PRIMITIVE, 0);
    term->number = primitive;
    return term;
}

struct term *term_number(struct arena *arena, uint64_t number)
{
    struct term *term = term_create(arena, TERM_NUMBER, 0);
    term->number = number;
    return term;
}

struct term *term_around(struct arena *arena, enum term_kind kind, struct term *inner)
{
    struct term *term = term_create(arena, kind, 1);
    term->arguments[0] = inner;
    return term;
}

struct term *term_named(struct arena *arena, struct item *item)
{
    uint32_t count = 0;
    ITEM_FOR_EACH (generic, item->generics)
        count++;
    struct term *term = term_create(arena, TERM_NAMED, count);
    term->item = item;
    for (uint32_t i = 0; i < count; i++)
        term->arguments[i] = term_hole(arena);
    return term;
}

struct term *term_resolve(struct term *term)
{
    while (term->same_as) {
        if (term->same_as->same_as)
            term->same_as = term->same_as->same_as;
        term = term->same_as;
    }
    return term;
}

static bool same_head(const struct term *left, const struct term *right)
{
    return left->kind == right->kind && left->count == right->count &&
           left->number == right->number && left->item == right->item &&
           left->layout == right->layout;
}

static bool is_integer(const struct term *term)
{
    return term->kind == TERM_INTEGER_HOLE ||
           (term->kind == TERM_PRIMITIVE && term->number >= PRIMITIVE_U8 &&
            term->number <= PRIMITIVE_U256);
}

static bool may_equal(struct term *left, struct term *right, int *budget)
{
    left = term_resolve(left);
    right = term_resolve(right);
    if (left == right || left->kind == TERM_HOLE || right->kind == TERM_HOLE)
        return true;
    if (left->kind == TERM_INTEGER_HOLE || right->kind == TERM_INTEGER_HOLE)
        return is_integer(left) && is_integer(right);
    if (--*budget < 0 || !same_head(left, right))
        return false;
    for (uint32_t i = 0; i < left->count; i++) {
        if (!may_equal(left->arguments[i], right->arguments[i], budget))
            return false;
    }
    return true;
}

bool term_may_equal(struct term *left, struct term *right)
{
    return may_equal(left, right, &(int){TERM_WALK_BUDGET});
}

static bool may_contain(struct term *term, const struct term *hole, int *budget)
{
    term = term_resolve(term);
    bool found = term == hole || --*budget < 0;
    for (uint32_t i = 0; i < term->count && !found; i++)
        found = may_contain(term->arguments[i], hole, budget);
    return found;
}

static void unify(struct term *left, struct term *right, int *budget)
{
    left = term_resolve(left);
    right = term_resolve(right);
    if (left == right || --*budget < 0)
        return;
    if (right->kind < left->kind) {
        unify(right, left, budget);
    } else if (left->kind == TERM_HOLE || (left->kind == TERM_INTEGER_HOLE && is_integer(right))) {
        if (!may_contain(right, left, budget))
            left->same_as = right;
    } else if (same_head(left, right)) {
        for (uint32_t i = 0; i < left->count; i++)
            unify(left->arguments[i], right->arguments[i], budget);
    }
}

void term_unify(struct term *left, struct term *right)
{
    if (term_may_equal(left, right))
        unify(left, right, &(int){TERM_WALK_BUDGET});
}

static struct term *generalize(struct arena *arena, struct term *left, struct term *right,
                               int *budget)
{
    left = term_resolve(left);
    right = term_resolve(right);
    if (left->kind == TERM_INTEGER_HOLE && is_integer(right) && right->number == PRIMITIVE_U64)
        return right;
    if (right->kind == TERM_INTEGER_HOLE && is_integer(left) && left->number == PRIMITIVE_U64)
        return left;
    if (--*budget < 0 || !same_head(left, right))
        return term_hole(arena);
    struct term *common = term_create(arena, left->kind, left->count);
    common->number = left->number;
    common->item = left->item;
    common->layout = left->layout;
    common->access = left->access == right->access ? left->access : ACCESS_UNKNOWN;
    for (uint32_t i = 0; i < left->count; i++)
        common->arguments[i] = generalize(arena, left->arguments[i], right->arguments[i], budget);
    return common;
}

struct term *term_generalize(struct arena *arena, struct term *left, struct term *right)
{
    return generalize(arena, left, right, &(int){TERM_WALK_BUDGET});
}

struct term *term_of_literal(struct arena *arena, const char *literal)
{
    enum { B256_DIGITS = 64 };
    const char *suffix = strchr(literal, 'u');
    if (*literal == '"' || !g_ascii_isdigit(*literal))
        return term_primitive(arena, *literal == '"' ? PRIMITIVE_STR : PRIMITIVE_BOOL);
    for (enum primitive kind = PRIMITIVE_U8; suffix && kind <= PRIMITIVE_U256; kind++) {
        if (g_str_equal(suffix, primitive_names[kind]))
            return term_primitive(arena, kind);
    }
    size_t digits = 0;
    for (const char *at = literal; *at; at++)
        digits += *at != '_';
    if (g_str_has_prefix(literal, "0x") && digits == 2 + B256_DIGITS)
        return term_primitive(arena, PRIMITIVE_B256);
    return term_create(arena, TERM_INTEGER_HOLE, 0);
}

struct term *term_of_layout(struct arena *arena, const struct ir_type *layout)
{
    struct term *term;
    switch (layout->kind) {
    case IR_TYPE_BOOL:
        return term_primitive(arena, PRIMITIVE_BOOL);
    case IR_TYPE_UINT:
        return term_primitive(arena, layout->size == 1           ? PRIMITIVE_U8
                                     : layout->size == WORD_SIZE ? PRIMITIVE_U64
                                                                 : PRIMITIVE_U256);
    case IR_TYPE_B256:
        return term_primitive(arena, PRIMITIVE_B256);
    case IR_TYPE_STRING:
        return term_around(arena, TERM_STRING, term_number(arena, layout->count));
    case IR_TYPE_SLICE:
    case IR_TYPE_POINTER:
        if (layout->member_count == 0)
            return term_primitive(arena, layout->kind == IR_TYPE_SLICE ? PRIMITIVE_RAW_SLICE
                                                                       : PRIMITIVE_RAW_PTR);
        return term_around(arena, layout->kind == IR_TYPE_SLICE ? TERM_SLICE : TERM_REFERENCE,
                           term_of_layout(arena, layout->members[0].type));
    case IR_TYPE_ARRAY:
        term = term_create(arena, TERM_ARRAY, 2);
        term->arguments[0] = term_of_layout(arena, layout->members[0].type);
        term->arguments[1] = term_number(arena, layout->count);
        return term;
    default:
        if (layout->kind == IR_TYPE_UNION || ir_type_variants(layout)) {
            term = term_create(arena, TERM_LAYOUT, 0);
            term->layout = layout;
            return term;
        }
        term = term_create(arena, TERM_TUPLE, layout->member_count);
        for (uint32_t i = 0; i < layout->member_count; i++)
            term->arguments[i] = term_of_layout(arena, layout->members[i].type);
        return term;
    }
}
