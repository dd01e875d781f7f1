// The two sequences that the alignment matches: what a function's IR should compile to, and what
// its machine code is seen to do. Both are told in the same terms.
#pragma once

#include "host/forc/join/join.h"

enum { EVIDENCE_KEYS = 3 };

struct evidence {
    enum asm_role role;
    uint8_t opcode; // for ASM_PLAIN, as asm_general_opcode gives it
    // Addresses, constants and sizes, by role:
    //   ASM_LOCAL, ASM_CONSTANT, ASM_BLOCK_ARGUMENT, ASM_INLINE_MOVE, ASM_COPY_SIZE  the result
    //   ASM_ELEMENT  the result, the offset       ASM_LOAD  the address
    //   ASM_STORE    the address, the value       ASM_COPY  destination, source, size
    //   parts of a call  the callee, and for an argument its number and value
    struct known keys[EVIDENCE_KEYS];
    struct map_span span; // its entry in the source map
};

struct expectation {
    struct evidence evidence;
    enum likelihood likelihood;
    bool may_fold; // into a move, when its operands are known
    struct join_origin origin;
};

struct observation {
    struct evidence evidence;
    uint32_t index; // of the machine instruction
};

// Appends a `struct expectation` for all that the function may compile to, in order.
void evidence_expect(const struct join *join, uint32_t function, GArray *expectations);

// Appends a `struct observation` for each instruction that must have come from the function's IR.
void evidence_observe(const struct join *join, const struct asm_function *function,
                      GArray *observations);
