// Functions that the compiler has merged, as far as the join has to know of them.
#pragma once

#include "host/forc/join/join.h"

// Whether the IR is that of a release build, whatever its profile is called.
bool merged_is_optimized(const struct ir_module *module);

// Whether the program may lack the function's code only because another has the same.
bool merged_may_be_gone(const struct join *join, const struct item *function);

// The same, where the other is `kept`.
bool merged_may_be_in(const struct join *join, struct item *function, struct item *kept);

// Exchanges the twin's root and places with those that the join has for its function.
void merged_swap_twin(struct join *join, struct join_twin *twin);
