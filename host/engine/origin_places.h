// The statements that may have given a variable its value. All results are arrays of ranges.
#pragma once

#include "host/engine/marks.h"
#include "host/model/variables.h"

// Where a local's life starts: at the statement that declares it. If that has no code, then at any
// at which it does not exist, and `*is_exact_ret` is false.
GArray *origin_find_births(const struct frame *frame, const struct variable *variable,
                           bool *is_exact_ret);

// The statements that assign to the place, such as `order.price`, or to a whole that it is part of.
GArray *origin_find_assignments(const struct frame *frame, const char *place);

bool origin_is_mutable(const struct frame *frame, const struct variable *variable,
                       const char *name);

// Whether the statement that the frame is in has the name in it.
bool origin_is_mentioned(const struct frame *frame, const char *name);
