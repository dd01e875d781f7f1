// The terms for types as the source writes them.
#pragma once

#include "host/forc/variables/declarations.h"
#include "host/forc/variables/term.h"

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
