// Functions as they are written, for what rows do not tell: where statements start and end.
#pragma once

#include "host/forc/syntax/outline.h"
#include "host/model/model.h"

struct written {
    const struct model *model;
    struct model_position declaration;
    const struct source *source; // of the function alone, so offsets count from its start
    const struct sway_function *function;
};

// NULL if the scope is MODEL_NONE, or its function's text is not to be had.
const struct written *written_function(const struct model *model, uint32_t scope);

// The innermost statement at a position, or NULL. `written` may be NULL.
const struct sway_statement *written_statement_at(const struct written *written,
                                                  struct model_position position);

uint32_t written_line(const struct written *written, uint32_t offset);

// Where a stop at the row is shown: on the first line of the statement that it starts in that
// scope. Its first instruction is often that of an argument, on a later line.
struct model_position written_stop_position(const struct model *model, const struct model_row *row,
                                            uint32_t scope);

// At the first thing on a line.
struct model_position written_line_position(const struct model *model, uint32_t file,
                                            uint32_t line);
