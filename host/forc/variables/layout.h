// From inferred types to those of the table, laid out as the compiler does.
#pragma once

#include "host/forc/variables/type_scope.h"
#include "host/model/variables.h"

struct layouts;

struct layouts *layouts_create(const struct declarations *declarations,
                               struct variable_table *table, enum type_style style);

// MODEL_NONE if a hole leaves the layout open.
uint32_t layout_type(struct layouts *layouts, struct term *term);

// A type with no names, for what has only the IR's type.
uint32_t layout_bare_type(struct layouts *layouts, const struct ir_type *layout);

// The type of a variable of which nothing is known.
uint32_t layout_unknown_type(struct layouts *layouts);

// Stores each name once.
uint32_t layout_name(struct layouts *layouts, const char *name);
