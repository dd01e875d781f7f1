// The structural types of Sway's IR, with the layout that the compiler gives them.
#pragma once

#include <stdint.h>

#include "common/arena.h"
#include "host/model/conventions.h"

enum { IR_TYPE_DEPTH_LIMIT = 256 };

enum ir_type_kind {
    IR_TYPE_UNIT,
    IR_TYPE_NEVER,
    IR_TYPE_BOOL,
    IR_TYPE_UINT, // `count` bits
    IR_TYPE_B256,
    IR_TYPE_STRING,  // `count` bytes in place
    IR_TYPE_SLICE,   // `slice`, `str`, or `__slice[T]` with one member
    IR_TYPE_POINTER, // `ptr`, or `__ptr T` with one member
    IR_TYPE_ARRAY,   // `count` times its one member
    IR_TYPE_STRUCT,
    IR_TYPE_UNION,
};

struct ir_member {
    const struct ir_type *type;
    uint64_t offset; // bytes; a member of a union lies at its end
};

struct ir_type {
    enum ir_type_kind kind;
    const char *text; // as the listing prints it
    uint64_t size;    // bytes, not rounded up to a word
    uint64_t count;
    uint32_t member_count;
    struct ir_member members[];
};

// Equal types from one table are equal pointers. The table and its types die with the arena.
struct ir_types;

struct ir_types *ir_types_create(struct arena *arena, enum type_style style);

// Reads the type at `*text` and moves `*text` past it. NULL if there is none.
const struct ir_type *ir_type_parse(struct ir_types *types, const char **text);

// T for `__ptr T`. NULL for any other type, and for NULL.
const struct ir_type *ir_type_pointee(const struct ir_type *type);

// The union of the variants, for an enum that has payloads. NULL for any other type.
const struct ir_type *ir_type_variants(const struct ir_type *type);

static inline bool ir_type_is_unit(const struct ir_type *type)
{
    return type->kind == IR_TYPE_UNIT || type->kind == IR_TYPE_NEVER;
}

// The bytes that hold a value. Older compilers give `()` one that holds nothing.
static inline uint64_t ir_type_value_size(const struct ir_type *type)
{
    return ir_type_is_unit(type) ? 0 : type->size;
}

static inline uint64_t ir_word_aligned(uint64_t size)
{
    return (size + 7) & ~(uint64_t)7;
}
