// Which registers hold which values of the IR, at each machine instruction.
//
// Every write to a register makes a new content, but for a move, which passes one on. Where paths
// with different contents meet, the register has a new one too. An instruction that is aligned with
// one of the IR then tells which contents are that one's operands and result.
#pragma once

#include "host/forc/join/join.h"

struct register_tracker;

struct register_tracker *registers_create(const struct join *join);

// Follows one function, and forgets the one before.
void registers_trace(struct register_tracker *registers, struct arena *scratch, uint32_t function);

// A register that holds `value` before machine instruction `index` runs, or 0 if none does.
// Lowers `*until` to the first instruction for which the answer may differ.
unsigned registers_find(const struct register_tracker *registers, uint32_t value, uint32_t index,
                        uint32_t *until);

// The same for the latest instruction that always runs before `index` and has such a register.
unsigned registers_find_earlier(const struct register_tracker *registers, uint32_t value,
                                uint32_t index, uint32_t *until, uint32_t *earlier_ret);

// Whether machine instruction `earlier` has always run when `index` is about to.
bool registers_has_run(const struct register_tracker *registers, uint32_t earlier, uint32_t index,
                       uint32_t *until);

// How a parameter reaches its function.
struct passing {
    unsigned number;   // of the register; 0 for a value that is no parameter of a function
    bool is_in_memory; // the register points at words, and this is the one at `offset`
    uint32_t offset;
};

struct passing registers_passing(const struct register_tracker *registers, uint32_t value);

// The value behind an asm block or a cast that only gives it another type.
uint32_t ir_underlying_value(const struct ir_module *module, uint32_t value);
