// Builds the expression code that the agent evaluates as a trap's condition. The code is for a
// stack of unsigned 64-bit words, so operands are appended before their operator.
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "fueldbg/protocol.h"

// Starts as {0}.
struct link_expression {
    GByteArray *code;
    int depth;
    bool too_complex; // the agent could not run it: evaluate on the host instead
};

void link_expression_clear(struct link_expression *expression);

// The code so far, which is empty if there is none. Valid until the next change.
struct fueldbg_bytes link_expression_bytes(const struct link_expression *expression);

void link_expression_const(struct link_expression *expression, uint64_t value);
void link_expression_register(struct link_expression *expression, unsigned index);

// Replaces the address on top by the `size` (1 to 8) big-endian bytes there.
void link_expression_load(struct link_expression *expression, unsigned size);

// The same for an offset into a storage slot. An unset slot reads as 0.
void link_expression_slot(struct link_expression *expression, const uint8_t *contract,
                          const uint8_t *key, unsigned size);

// Pushes a copy of the word `depth` below the top.
void link_expression_pick(struct link_expression *expression, unsigned depth);

// One of FUELDBG_OP_ADD to FUELDBG_OP_GT. Arithmetic wraps, and division by zero is a fault.
void link_expression_binary(struct link_expression *expression, enum fueldbg_op op);

// Turns 0 into 1 and all else into 0. After EQ, GT and LT it gives !=, <= and >=.
void link_expression_not(struct link_expression *expression);

// Short circuits: append the left side, branch with FUELDBG_OP_AND_THEN or FUELDBG_OP_OR_ELSE,
// append the right side, and join with what branch returned.
size_t link_expression_branch(struct link_expression *expression, enum fueldbg_op op);
void link_expression_join(struct link_expression *expression, size_t branch);

// Pushes whether a register is at most `limit`. This is a step's frame rule: the stack grows
// upwards, so "$fp is at most what it is now" leaves out the contracts that are called from here,
// even if one of them enters this code again.
void link_expression_at_most(struct link_expression *expression, unsigned index, uint64_t limit);
