// What the IR says about memory: what each pointer points into, and when that is written.
#pragma once

#include "host/forc/join/join.h"

// A local of the IR, or what a parameter of a function points at.
struct memory_object {
    const struct ir_local *local;     // NULL for a parameter
    uint32_t parameter;               // its IR_ARGUMENT, or IR_NONE
    uint32_t first_write, last_write; // in the order of emission; IR_NONE if there is none
    // Whether it is sure to stay as `last_write` leaves it. A parameter starts out as not.
    bool is_settled;
    bool is_changed;            // by something that does not come before `last_write` on every path
    bool escapes;               // a pointer to it goes where it is not followed
    struct memory_object *copy; // a local that is written only by copying from its start
};

struct memory_pointer {
    struct memory_object *object; // NULL if not known
    uint64_t offset;
    bool has_offset;
};

struct memory {
    const struct ir_module *module;
    const struct flow *flow;
    struct memory_pointer *pointers; // by instruction
    struct memory_object *locals;
};

struct memory memory_analyze(const struct join *join);

// The copy that alone writes the local, and all of it; NULL if there is none.
const struct ir_instruction *memory_sole_copy(const struct memory *memory,
                                              const struct memory_object *object);
