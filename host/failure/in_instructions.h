// Operands that have no name left in an optimized build, but that telltale instructions hold.
#pragma once

#include "host/failure/invocation.h"

// Names that the table of faults may use.
#define OPERAND_MATCHED "match" // what a `match` looks at
#define OPERAND_WORDS "parts"   // a u256 that the function has taken apart

// As text. NULL for any other name than those two and the operands of `pow`.
const char *operand_in_instructions(const struct invocation *invocation, const char *name);
