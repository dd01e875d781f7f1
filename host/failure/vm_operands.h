// The parts that explain VM panics, by what the failing instruction works on.
//
// Each appends a colon and the words to the summary. It returns false, and says nothing, for an
// instruction that it does not know or for operands that it cannot read.
#pragma once

#include "host/failure/inquiry.h"

// vm_arithmetic.c
bool explain_arithmetic(struct inquiry *inquiry);

// vm_memory.c
bool explain_access(struct inquiry *inquiry);
bool explain_overlap(struct inquiry *inquiry);
bool explain_stack_and_heap(struct inquiry *inquiry);

// vm_coins.c
bool explain_lack_of_coins(struct inquiry *inquiry);
bool explain_balance_overflow(struct inquiry *inquiry);
bool explain_zero_transfer(struct inquiry *inquiry);

// vm_chain.c
bool explain_missing_code(struct inquiry *inquiry);
bool explain_missing_part(struct inquiry *inquiry); // of the transaction
bool explain_slot_bounds(struct inquiry *inquiry);
// Adds details, and leaves the summary alone.
void detail_gas(struct inquiry *inquiry);

// The 32 bytes that an operand points at.
static inline bool operand_id(const struct inquiry *inquiry, unsigned operand, struct b256 *ret)
{
    return inquiry_read(inquiry, inquiry_operand(inquiry, operand), ret, sizeof *ret);
}

enum { OPERAND_A, OPERAND_B, OPERAND_C, OPERAND_D };

// The instructions on wide numbers come in pairs: for 128 bits, and then for 256.
static inline bool opcode_is_wide(uint8_t opcode)
{
    return opcode >= OP_WDCM && opcode <= OP_WQMM;
}

static inline unsigned wide_operand_size(uint8_t opcode)
{
    return opcode % 2 ? WIDE_SIZE : WIDE_SIZE / 2;
}

// Whether the register of B, C or D points at the number, or else is the number.
static inline bool wide_operand_is_indirect(struct instruction wide, unsigned operand)
{
    if (!opcode_info(wide.opcode)->has_immediate)
        return true;
    if (operand == OPERAND_B)
        return (wide.opcode != OP_WDML && wide.opcode != OP_WQML) ||
               wide.imm & WIDE_LEFT_IS_INDIRECT;
    return operand == OPERAND_C && wide.imm & WIDE_RIGHT_IS_INDIRECT;
}
