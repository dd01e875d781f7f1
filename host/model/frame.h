// How to find the caller of a compiled function, at each of its instructions. The rules are read
// from the prologues and epilogues in the bytecode, and hold before the instruction runs.
#pragma once

#include "host/model/model.h"

enum frame_return {
    FRAME_OUTERMOST, // an entry point, a test or the prelude: only a contract call leads here
    FRAME_RETURNS,   // `return_register` holds the address of the instruction after the call
    // The function cannot return from here, and has put that register to another use.
    // The rest of the rule holds.
    FRAME_RETURN_LOST,
};

// The caller's $sp is `base_register` less `stack_size`. From there upwards lie its values of the
// `saved` registers, a word each, in ascending order. Its other registers from r16 to
// FORC_LAST_SAVED, and FORC_LOCALS, are the callee's; the arguments and r60 to r62 are lost.
struct frame_rule {
    uint64_t saved; // bit N stands for register N
    uint32_t stack_size;
    uint8_t base_register;   // $sp or FORC_LOCALS
    uint8_t return_register; // read it in the callee's registers, not in the restored ones
    uint8_t returns;         // enum frame_return
    bool has_locals;         // FORC_LOCALS points to this function's locals
};

// The rules of a compiled function, one for each instruction from its `low` to its `high`.
// The model owns them.
const struct frame_rule *frame_rules_of(const struct model *model, uint32_t root);

// False outside any known function. For a frame that is not the innermost, give the address of
// its call and set `in_call`.
bool frame_rule_at(const struct model *model, uint64_t address, bool in_call,
                   struct frame_rule *rule_ret);

// Where a saved register lies, in bytes above the caller's $sp.
static inline uint32_t frame_saved_offset(const struct frame_rule *rule, unsigned number)
{
    return 8 * (uint32_t)__builtin_popcountll(rule->saved & ((UINT64_C(1) << number) - 1));
}

// Whether the instruction word changes the register.
bool frame_instruction_writes(uint32_t word, unsigned number);
