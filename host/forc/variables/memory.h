// What the IR says about memory: what each pointer points into, and when that is written.
#pragma once

#include "host/forc/join/join.h"

// An instruction that may write the bytes from `start` up to `end` of an object.
struct memory_write {
    uint32_t instruction;
    uint64_t start, end;
    const struct memory_write *earlier; // in the order of emission
};

// A local of the IR, or what a parameter of a function points at.
struct memory_object {
    const struct ir_local *local;     // NULL for a parameter
    uint32_t parameter;               // its IR_ARGUMENT, or IR_NONE
    uint32_t first_write, last_write; // in the order of emission; IR_NONE if there is none
    const struct memory_write *writes;
    uint32_t write_count;
    // Whether only this function can write it. A parameter starts out as not.
    bool is_settled;
    bool is_changed;            // by writes that are not on the list
    bool has_branched_writes;   // one of them does not follow the one before on every path
    bool escapes;               // a pointer to it goes where it is not followed
    struct memory_object *copy; // a local that is written only by copying from its start
};

struct memory_pointer {
    struct memory_object *object; // NULL if not known
    uint64_t offset;
    bool has_offset;
};

struct memory {
    struct arena *arena;
    const struct ir_module *module;
    const struct flow *flow;
    struct memory_pointer *pointers; // by instruction
    struct memory_object *locals;
};

// Whether it is the parameter through which a function returns an aggregate.
static inline bool is_result_parameter(const struct ir_instruction *parameter)
{
    return parameter->op == IR_ARGUMENT && g_str_equal(parameter->text, "__ret_value");
}

struct memory memory_analyze(const struct join *join);

// The instruction that follows `write` in an object whose writes all follow each other. Otherwise
// IR_NONE, as what one of them leaves is then not what the object is for.
static inline uint32_t memory_after(const struct memory_object *object, uint32_t write)
{
    return write == IR_NONE || object->has_branched_writes ? IR_NONE : write + 1;
}

// A moment in a function: once a write has run, or else from the start of a block on. With neither,
// it is the start of the function.
struct memory_moment {
    const struct memory_write *write;
    uint32_t block;
};

// The moment since which `size` bytes are what instruction `use` finds there. They stay so wherever
// that moment dominates. False if there is no such moment.
bool memory_settles(const struct memory *memory, struct memory_pointer pointer, uint64_t size,
                    uint32_t use, struct memory_moment *moment_ret);

// Where the write has the bytes from, if it copies all of them.
struct memory_pointer memory_source(const struct memory *memory, const struct memory_write *write,
                                    uint64_t offset, uint64_t size);
