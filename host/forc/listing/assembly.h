// The final assembly of a listing, checked against the bytecode word by word.
#pragma once

#include "common/opcode.h"
#include "host/forc/listing/listing.h"

// What the compiler's comment says that an instruction is for.
enum asm_role {
    ASM_PLAIN,   // the opcode tells it
    ASM_OUTSIDE, // the prelude and the decoding of configurables
    ASM_PROLOGUE,
    ASM_EPILOGUE,
    ASM_LEADS,   // serves the next instruction: a refill, the target of a far jump
    ASM_FOLLOWS, // serves the one before: a spill, the second word of a line, padding
    ASM_ADDRESS, // of a global, a configurable or a storage key
    ASM_ARGUMENT,
    ASM_BLOCK_ARGUMENT,
    ASM_CALL,
    ASM_CALL_RESULT,
    ASM_CONSTANT,
    ASM_COPY,
    ASM_COPY_SIZE,
    ASM_ELEMENT,
    ASM_INLINE_MOVE, // into or out of an asm block
    ASM_LOAD,
    ASM_LOCAL,
    ASM_RETURN,
    ASM_STORE,
};

struct asm_instruction {
    struct instruction decoded;
    enum asm_role role;
    uint32_t callee;         // for the parts of a call: scan_hash of the function's name
    uint32_t argument;       // for ASM_ARGUMENT: its number from 1, or 0 if the comment has none
    bool is_data_load;       // a `load` of a constant from the data section
    bool is_call, is_return; // the jump to a function, or back from one
};

// Its instructions are [first, end).
struct asm_function {
    const char *name;
    uint32_t first, end;
};

struct assembly {
    struct asm_instruction *instructions; // instructions[address / 4]
    struct asm_function *functions;       // by address
    uint32_t instruction_count, function_count;
};

// Fails unless the section describes exactly the `count` instructions at `code`.
bool assembly_parse(struct arena *arena, const struct conventions *conventions,
                    struct listing_section section, const uint8_t *code, uint32_t count,
                    struct assembly *assembly_ret, GError **error);

// One opcode for those that the back end turns into each other, such as ADD and ADDI.
uint8_t asm_general_opcode(uint8_t opcode);
