// The values that a function worked on. An optimized build keeps few of them until the failure, so
// they are also sought at earlier moments: in variables, and in the instructions that used them.
#pragma once

#include "host/failure/invocation.h"
#include "host/value/value.h"

// An expression over the function's immutable variables, such as `self.len`, as text. NULL if it is
// nowhere to be found.
const char *operand_find(const struct invocation *invocation, const char *expression);

// Goes back to the last moment at which the expression's variable has a place, and evaluates it
// there. NULL if there is none.
struct value *operand_go_back(const struct invocation *invocation, struct detour *detour,
                              const char *expression);

// The same for a parameter, counted from 0 for the last.
const char *operand_find_parameter(const struct invocation *invocation, size_t from_last);

// `half(number=3)`, or just the name if no argument is known.
const char *operand_describe_call(const struct invocation *invocation);

// Adds a detail if the frame's first argument compares two integers, as in `assert(a < b)`.
void explain_compared_values(struct inquiry *inquiry, const struct frame *frame);
