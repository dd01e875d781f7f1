// The text of the calls that lead to a failure, and the parts of that text.
#pragma once

#include "host/engine/stack.h"

// The expression on one line. "" if there is no source, or if it is too long to quote.
const char *source_quote(struct arena *arena, const struct model *model, struct model_position at);

// Whether the expression at that position, or the function there, holds the text.
bool source_contains(const struct model *model, struct model_position at, const char *text);

// The parts of a frame's call, `receiver.name(first, ...)`. One that is not there is empty.
struct call_parts {
    struct model_position receiver, name, first_argument;
};

struct call_parts source_split_call(struct arena *arena, const struct frame *frame);

// What `let NAME = ...;` on that line of the frame's function assigns. Empty if the line has no
// such statement, or several, if the variable is mutable, or if an operator gives its value.
struct model_position source_initializer(struct arena *arena, const struct frame *frame,
                                         const char *name, uint32_t line);

// Whether the text is a variable, or a field of one.
bool source_is_path(const char *text);

// Whether a row's position is that of the expression. That of a call may leave out its receiver.
static inline bool source_is_at(struct model_position row, struct model_position expression)
{
    return row.file == expression.file && row.end == expression.end &&
           expression.start < expression.end && row.start >= expression.start;
}
