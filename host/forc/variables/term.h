// Sway types while they are being inferred: trees with holes, which unification fills.
#pragma once

#include "host/forc/listing/ir_type.h"
#include "host/forc/syntax/items.h"

enum { TERM_DEPTH_LIMIT = 48 };

// Terms share their parts, so a small one can stand for a huge tree. Walks stop after this many
// steps.
enum { TERM_WALK_BUDGET = 2000 };

enum term_kind {
    TERM_HOLE,
    TERM_INTEGER_HOLE, // the type of a literal with no suffix: u64 unless something says otherwise
    TERM_PRIMITIVE,    // `number` is an enum primitive
    TERM_NUMBER,       // a length
    TERM_NAMED,        // `item`, with its generic arguments
    TERM_TUPLE,
    TERM_ARRAY,  // element, length
    TERM_STRING, // length
    TERM_SLICE,
    TERM_REFERENCE,
    TERM_LAYOUT, // nothing is known but `layout`
};

enum primitive {
    PRIMITIVE_BOOL,
    PRIMITIVE_U8,
    PRIMITIVE_U16,
    PRIMITIVE_U32,
    PRIMITIVE_U64,
    PRIMITIVE_U256,
    PRIMITIVE_B256,
    PRIMITIVE_RAW_PTR,
    PRIMITIVE_RAW_SLICE,
    PRIMITIVE_STR,
    PRIMITIVE_COUNT,
};

extern const char *const primitive_names[PRIMITIVE_COUNT];

// What a reference allows. It picks among impls, but `&mut T` serves wherever `&T` does.
enum term_access { ACCESS_UNKNOWN, ACCESS_SHARED, ACCESS_MUTABLE };

struct term {
    enum term_kind kind;
    uint32_t count;
    struct term *same_as; // set once a hole is filled
    uint64_t number;
    struct item *item;
    const struct ir_type *layout;
    uint32_t type; // in the table, plus 1, once that is settled
    enum term_access access;
    struct term *arguments[];
};

struct term *term_create(struct arena *arena, enum term_kind kind, uint32_t count);
struct term *term_hole(struct arena *arena);
struct term *term_primitive(struct arena *arena, enum primitive primitive);
struct term *term_number(struct arena *arena, uint64_t number);
// A term of one argument.
struct term *term_around(struct arena *arena, enum term_kind kind, struct term *inner);
// With a hole for each generic parameter.
struct term *term_named(struct arena *arena, struct item *item);

// Past the holes that have been filled.
struct term *term_resolve(struct term *term);

static inline bool term_is_hole(struct term *term)
{
    return term_resolve(term)->kind <= TERM_INTEGER_HOLE;
}

// Whether it is the type of `abi(Name, id)`.
static inline bool term_is_abi(struct term *term)
{
    return term_resolve(term)->kind == TERM_NAMED && term_resolve(term)->item->kind == ITEM_TRAIT;
}

// Whether nothing that is known tells the two apart.
bool term_may_equal(struct term *left, struct term *right);
// Makes them equal, unless they cannot be.
void term_unify(struct term *left, struct term *right);
// What both have in common, with new holes where they differ.
struct term *term_generalize(struct arena *arena, struct term *left, struct term *right);

// The type that a literal's own spelling gives it.
struct term *term_of_literal(struct arena *arena, const char *literal);
// The type that the IR's stands for, with no names.
struct term *term_of_layout(struct arena *arena, const struct ir_type *layout);
