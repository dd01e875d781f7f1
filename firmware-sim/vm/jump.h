// The one form that all jumps but JAL have.
#pragma once

#include "firmware-sim/vm/machine.h"

enum jump_origin { JUMP_FROM_START, JUMP_FORWARD, JUMP_BACKWARD };

// Taken if registers `left` and `right` differ. It goes as many instructions as register
// `distance` and the immediate add up to.
struct jump_form {
    uint8_t left, right, distance;
    enum jump_origin origin;
};

struct jump_form jump_form(struct instruction jump);

// Whether the instruction at that index is the jump of a call as forc made them before JAL: the
// instructions before it work out the index of the one after it, to which a JMP will return.
bool jump_ends_call(const struct vm_code *code, size_t index);

// Past the end of memory if it would be before its start.
static inline uint64_t jump_address(enum jump_origin origin, uint64_t is, uint64_t pc,
                                    uint64_t instructions)
{
    uint64_t bytes = saturating_multiply(instructions, INSTRUCTION_SIZE);
    if (origin == JUMP_FROM_START)
        return saturating_add(is, bytes);
    bytes = saturating_add(bytes, INSTRUCTION_SIZE);
    if (origin == JUMP_FORWARD)
        return saturating_add(pc, bytes);
    return bytes > pc ? UINT64_MAX : pc - bytes;
}
