// Sway types while they are being inferred: trees with holes, which unification fills.
#pragma once

#include "host/forc/variables/fold.h"

enum { TERM_DEPTH_LIMIT = 48 };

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

struct term {
    enum term_kind kind;
    uint32_t count;
    struct term *same_as; // set once a hole is filled
    uint64_t number;
    struct item *item;
    const struct ir_type *layout;
    uint32_t type; // in the table, plus 1, once that is settled
    struct term *arguments[];
};

// What generic names and `Self` stand for, innermost first.
struct environment {
    const char *name;
    struct term *term;
    const struct environment *outer;
};

// Where a type is written.
struct type_scope {
    const struct declarations *declarations;
    const struct item *item; // the declaration that it is part of
    const struct environment *environment;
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

// `type` may be NULL, which gives a hole.
struct term *term_from_syntax(const struct type_scope *scope, const struct syntax *type);

// The scope within a function or an impl, with new holes for its generic parameters. `self` is
// what `Self` means within a trait, and may be NULL.
struct type_scope type_scope_enter(const struct declarations *declarations, const struct item *item,
                                   struct term *self);
struct term *type_scope_find(const struct type_scope *scope, const char *name);

// The type of a field or a variant of `named`, or of an element of a tuple. NULL if there is none.
struct term *term_member(const struct declarations *declarations, struct term *whole,
                         const char *name, uint32_t *index_ret);
struct term *term_of_member(const struct declarations *declarations, struct term *named,
                            const struct item *member);

// The type that a literal's own spelling gives it.
struct term *term_of_literal(struct arena *arena, const char *literal);
