// What the IR's arithmetic and its instructions of the VM are in Sway and in machine code.
#pragma once

#include "host/forc/listing/ir.h"

// The opcode that does the work, in its form with no immediate; 0 if there is none.
uint8_t ir_opcode(const struct ir_instruction *instruction);

// The binary operator of Sway that compiles to the instruction, or NULL.
const char *ir_operator(const struct ir_instruction *instruction);
