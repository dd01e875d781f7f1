// How the rows of a model stand to the inlined calls around them.
#pragma once

#include "host/model/model.h"

// The next scope outwards, or MODEL_NONE.
static inline uint32_t scope_parent(const struct model *model, uint32_t scope)
{
    return scope == MODEL_NONE ? MODEL_NONE : model->scopes[scope].parent;
}

// Whether a statement of `scope` starts at the row. In a plain line table the scope is MODEL_NONE.
bool row_starts_statement_in(const struct model *model, const struct model_row *row,
                             uint32_t scope);

// Whether code at that position in that scope is not the user's own.
bool scope_is_library(const struct model *model, uint32_t scope, struct model_position position);

// The row's position in the innermost of its scopes that is the user's own, or NULL. With
// `starts_statement`, only in a scope where it starts a statement.
const struct model_position *row_user_position(const struct model *model,
                                               const struct model_row *row, bool starts_statement);

// Goes through a row's scopes from the innermost out; once, with MODEL_NONE, if it has none.
#define FOR_EACH_SCOPE(each, model, row)                                                           \
    for (uint32_t each = (row)->scope, each##_is_first = 1;                                        \
         each##_is_first || (each) != MODEL_NONE;                                                  \
         (each) = scope_parent(model, each), each##_is_first = 0)
