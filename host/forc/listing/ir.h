// The final IR of one program, as forc's listing prints it. Everything refers to everything else by
// its index in the arrays of `struct ir_module`.
#pragma once

#include "host/forc/listing/ir_type.h"

#define IR_NONE UINT32_MAX

enum { IR_CHAIN_LIMIT = 1024 }; // spans in one chain, where an inlined call takes two

// Operands are in the printed order.
enum __attribute__((packed)) ir_op {
    IR_ARGUMENT, // a parameter of a block; those of the first block are the function's
    IR_CONST,    // not an instruction: it is printed once, before its first use
    IR_ASM,      // operands: the initializers. `target`: its first line in `asm_lines`
    IR_ALLOC,
    IR_BINARY, // add, sub, ...
    IR_BITCAST,
    IR_BRANCH,  // operands: the arguments. `target`: the block
    IR_CALL,    // `target`: the function
    IR_CAST,    // cast_ptr, int_to_ptr, ptr_to_int
    IR_COMPARE, // `mnemonic` is eq, lt or gt
    // Operands: the condition, `number` arguments for `target`, and the rest for `else_target`.
    IR_CONDITIONAL_BRANCH,
    IR_CONTRACT_CALL,
    IR_GET_CONFIG,
    IR_GET_ELEMENT, // operands: base, indices. `number`: the offset, if `is_number`
    IR_GET_GLOBAL,
    IR_GET_LOCAL, // `target`: the local
    IR_GET_STORAGE_KEY,
    IR_JUMP_MEMORY,
    IR_LOAD,
    IR_LOG,
    IR_MEMORY_CLEAR,
    IR_MEMORY_COPY, // operands: destination, source. `number`: the size, if `is_number`
    IR_NOP,
    IR_NOT,
    IR_READ_REGISTER,
    IR_RETURN,
    IR_RETURN_DATA,
    IR_REVERT,
    IR_STORE, // operands: value, destination
    IR_VM,    // one instruction of the VM: gtf, smo, state_* and wide arithmetic
};

enum ir_span_kind {
    IR_SPAN,
    IR_SPAN_CALLEE,   // the name in the call that the span before it covers
    IR_SPAN_FUNCTION, // a function's own name
};

struct ir_span {
    enum ir_span_kind kind;
    uint32_t file;
    uint32_t start, end; // byte offsets
};

// A run of `links`, which index `spans`, from the outermost call inwards.
struct ir_chain {
    uint32_t first, count;
};

struct ir_file {
    const char *path; // NULL when the listing holds the text
    const char *text;
    size_t size;
};

struct ir_instruction {
    enum ir_op op;
    bool is_number;
    bool is_mutable; // IR_ARGUMENT: the function may write to what it points at
    uint32_t block;
    const char *mnemonic; // for `cmp` and `wide`, the word that follows
    // IR_ARGUMENT: its name. IR_ASM, IR_GET_GLOBAL and IR_VM: what follows the first word,
    // without the metadata.
    const char *text;
    const struct ir_type *type; // of the result; NULL if it has none or it is not printed
    struct ir_chain chain;
    uint32_t first_operand, operand_count;
    uint32_t target, else_target;
    uint64_t number; // IR_CONST: the value, if `is_number`. IR_ASM: the count of lines
};

struct ir_asm_line {
    const char *text; // `addi r name i27`
    struct ir_chain chain;
};

// Its instructions are [first, end): the arguments, then the rest, with the terminator last.
struct ir_block {
    const char *label;
    uint32_t function;
    uint32_t first, end;
    uint32_t argument_count;
};

struct ir_local {
    const char *name;
    const struct ir_type *type;
    const char *initializer; // what follows `= const `, or NULL
    uint64_t offset;         // from $$locbase, if `has_slot`
    bool is_mutable;
    bool has_slot;
};

struct ir_function {
    const char *name; // `push_5`
    const struct ir_type *return_type;
    struct ir_chain chain;
    uint32_t first_local, local_count;
    uint32_t first_block, block_count; // as printed, which follows the source
    uint32_t first, end;               // its instructions
    bool is_entry;
    bool is_test;
};

struct ir_module {
    const char *kind;        // script, contract, predicate or library
    GPtrArray *declarations; // the lines on configurables, globals and storage keys, unindented
    struct ir_function *functions;
    struct ir_block *blocks;
    struct ir_local *locals;
    struct ir_instruction *instructions;
    struct ir_asm_line *asm_lines;
    struct ir_span *spans;
    struct ir_file *files;
    uint32_t *operands; // instructions; IR_NONE for a constant that the listing leaves out
    uint32_t *links;
    uint32_t function_count, block_count, local_count, instruction_count, span_count, file_count;
    uint32_t link_count;
    struct ir_types *types;
};

// Parses the text after `// IR: Final`, and borrows none of it. `first_line` numbers its first
// line, for messages.
struct ir_module *ir_module_parse(struct arena *arena, enum type_style style, const char *text,
                                  size_t size, uint32_t first_line, GError **error);

// The compiler makes the name of a local unique with underscores and digits. Returns those, or NULL
// if the local is not named after this variable.
const char *ir_name_suffix(const char *local, const char *variable);

// The instruction that defines operand `index`, or IR_NONE.
static inline uint32_t ir_operand(const struct ir_module *module,
                                  const struct ir_instruction *instruction, uint32_t index)
{
    return index < instruction->operand_count ? module->operands[instruction->first_operand + index]
                                              : IR_NONE;
}

// The pointer that a store or a copy writes through; IR_NONE for any other instruction.
static inline uint32_t ir_written_pointer(const struct ir_module *module,
                                          const struct ir_instruction *instruction)
{
    bool is_store = instruction->op == IR_STORE;
    return is_store || instruction->op == IR_MEMORY_COPY ? ir_operand(module, instruction, is_store)
                                                         : IR_NONE;
}

// For IR_VM. Wide arithmetic writes to its last operand, and what reads storage to its first.
static inline bool ir_vm_may_write(const struct ir_instruction *instruction, uint32_t operand)
{
    bool is_storage = g_str_has_prefix(instruction->mnemonic, "state_");
    return !g_str_has_prefix(instruction->text, "cmp ") &&
           operand == (is_storage ? 0 : instruction->operand_count - 1);
}

static inline const struct ir_span *ir_chain_span(const struct ir_module *module,
                                                  struct ir_chain chain, uint32_t index)
{
    return &module->spans[module->links[chain.first + index]];
}

// The instruction that ends a block.
static inline const struct ir_instruction *ir_terminator(const struct ir_module *module,
                                                         uint32_t block)
{
    return &module->instructions[module->blocks[block].end - 1];
}
