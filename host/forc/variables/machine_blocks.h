// The basic blocks of a function's machine code, and the registers that they write.
#pragma once

#include "host/forc/join/join.h"

struct machine_edge {
    struct machine_block *from;
    const struct machine_edge *next;
};

// Sets of registers have a bit for each.
struct machine_block {
    uint32_t first, end;
    const struct machine_edge *edges; // into it
    uint64_t written;
    const struct machine_block *visitor; // the header of the last loop that it was found in
    struct machine_block *dominator;     // the nearest that always runs before it, or NULL
    uint32_t entered, left;              // its bounds in a walk of the tree of dominators
};

// Whether every path to block `later` goes through `earlier`, which may be the same.
static inline bool machine_dominates(const struct machine_block *earlier,
                                     const struct machine_block *later)
{
    return earlier->entered <= later->entered && later->entered < earlier->left;
}

// By address. NULL if there is a jump that cannot be followed.
struct machine_block *machine_blocks_find(struct arena *arena, const struct join *join,
                                          const struct asm_function *code, uint32_t *count_ret);

// What the instruction of this index writes.
uint64_t machine_written(const struct join *join, uint32_t index);

// What is written on the ways from a block back to itself. All, if such a way has another entrance.
uint64_t machine_written_in_loop(struct machine_block *header);
