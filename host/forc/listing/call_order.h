// The functions of the IR, with each after all that call it. Sway has no recursion.
#pragma once

#include "host/forc/listing/ir.h"

// An array of uint32_t. In a damaged listing it lacks those that a circle of calls leads to.
GArray *ir_callers_first(const struct ir_module *module);
