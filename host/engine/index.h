// A model's code by line and by name, so that finding a place costs the same in any program.
#pragma once

#include "host/model/model.h"

// A row of code or the start of a statement, as one of its scopes sees it.
struct spot {
    uint32_t line;
    uint32_t row; // in model->rows
    uint32_t scope;
};

struct spots {
    const struct spot *all; // never NULL
    size_t count;
};

// Those on a line of a file, by row.
struct spots index_spots_on(const struct model *model, uint32_t file, uint32_t line);
// The nearest line that has any, or 0.
uint32_t index_line_from(const struct model *model, uint32_t file, uint32_t line);
uint32_t index_line_before(const struct model *model, uint32_t file, uint32_t line);

// The scopes, in order, of the functions whose name ends in this one: an array of uint32_t, or
// NULL.
const GArray *index_scopes_named(const struct model *model, const char *last_name);

// The numbers of the files that a path may name, by its last part: an array of uint32_t.
const GArray *index_files_named(const struct model *model, const char *path);

// `push` of `Vec<T>::push`.
const char *index_last_name(const char *name);
