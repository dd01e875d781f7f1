// How to find the caller of a compiled function, at each of its instructions. Conversion reads the
// rules from the prologues and epilogues in the bytecode. They hold before the instruction runs.
#pragma once

#include "host/model/model.h"

enum frame_return {
    FRAME_OUTERMOST, // an entry point, a test or the prelude: only a contract call leads here
    FRAME_RETURNS,   // `return_register` tells the call: see call_of_return_address
    // The function cannot return from here, and has put that register to another use.
    // The rest of the rule holds.
    FRAME_RETURN_LOST,
};

// The caller's $sp is `base_register` less `stack_size`. From there upwards lie its values of the
// `saved` registers, a word each, in ascending order. The rest of registers_kept_by_callee are
// still in place.
struct frame_rule {
    uint64_t saved; // bit N stands for register N
    uint32_t stack_size;
    uint8_t base_register;   // $sp, or the register for locals
    uint8_t return_register; // read it in the callee's registers, not in the restored ones
    uint8_t returns;         // enum frame_return
    uint8_t has_locals;      // whether the register for locals points to this function's locals
};

struct frame_range {
    uint32_t low, high;
    struct frame_rule rule;
};

// By address. No range reaches from one function into the next.
struct frame_table {
    const struct frame_range *ranges;
    uint32_t count;
};

// Gives a model that is being loaded the rules that its object holds.
void frame_table_set(struct model *model, struct frame_table table);

// A model that was given no rules works them out on first use. It owns them.
struct frame_table frame_table_of(const struct model *model);

// NULL outside any known function.
const struct frame_range *frame_range_at(const struct model *model, uint64_t address);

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
