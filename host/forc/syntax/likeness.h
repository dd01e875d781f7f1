// Whether two functions are written so much alike that they may compile to the same code.
#pragma once

#include "host/forc/syntax/items.h"

// Compares the operators, literals, keywords and calls of the bodies, whatever their order and the
// names in them. One that calls the other is not like it. Only the signatures are parsed, so this
// works in a file that has no outline.
bool functions_look_alike(struct arena *arena, struct item *left, struct item *right);

// Whether the body has a call of that name, and the function itself has another.
bool function_wraps(const struct item *function, const char *name);

// Whether the compiler may make several functions of it.
static inline bool function_is_generic(const struct item *function)
{
    return function->generics ||
           (function->owner && (function->owner->generics || function->owner->kind == ITEM_TRAIT));
}

// Whether the body has room for little more than one call.
bool function_is_short(const struct item *function);
