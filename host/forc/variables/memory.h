// What the IR says about memory: which instructions run before which, what each pointer points
// into, and when that is written.
#pragma once

#include "host/forc/join/join.h"

// A local of the IR, or what a parameter of a function points at.
struct memory_object {
    const struct ir_local *local;     // NULL for a parameter
    uint32_t parameter;               // its IR_ARGUMENT, or IR_NONE
    uint32_t first_write, last_write; // in the order of emission; IR_NONE if there is none
    // Whether it is sure to stay as `last_write` leaves it. A parameter starts out as not.
    bool is_settled;
    bool is_changed; // by something that does not come before `last_write` on every path
};

struct memory_pointer {
    struct memory_object *object; // NULL if not known
    uint64_t offset;
    bool has_offset;
};

struct memory {
    const struct ir_module *module;
    struct memory_pointer *pointers; // by instruction
    struct memory_object *locals;
    uint32_t *entered, *left; // by block: its bounds in a walk of the dominator tree
};

struct memory memory_analyze(const struct join *join);

// Whether every path to block `later` goes through `earlier`, which may be the same.
static inline bool memory_block_dominates(const struct memory *memory, uint32_t earlier,
                                          uint32_t later)
{
    return memory->entered[earlier] <= memory->entered[later] &&
           memory->entered[later] < memory->left[earlier];
}

// Whether instruction `earlier` has always run when `later` is about to.
bool memory_runs_before(const struct memory *memory, uint32_t earlier, uint32_t later);
