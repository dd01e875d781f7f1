// What the parts of the IR's parser share. A function that returns false has met a line that it
// does not understand.
#pragma once

#include "host/forc/listing/ir.h"

// An entry of the table after the module, `!12 = ...`.
struct ir_metadata {
    const char *quoted; // for a path or a generated text: the string, still escaped
    uint32_t file;      // made when a span first names it
    struct ir_chain chain;
    bool is_text;
    bool marks_test;
};

// A name that may be defined further down, and where its index goes once it is.
struct ir_reference {
    enum { IR_REFERS_OPERAND, IR_REFERS_TARGET, IR_REFERS_ELSE_TARGET } kind;
    uint32_t index; // in `operands`, or of the instruction
    const char *name;
};

struct ir_parser {
    struct arena *arena; // for the module
    struct ir_types *types;
    GArray *spans, *files, *links;
    GArray *functions, *blocks, *locals, *instructions, *asm_lines, *operands;

    // The rest is gone once the module is read, and a line once its function is.
    struct arena *scratch;
    GStringChunk *lines;
    GArray *metadata;
    // From a name in the text, which ends at the first byte that no name has, to its index plus 1.
    // The first three hold the names of one function.
    GHashTable *values, *labels, *local_names, *function_names;
    GArray *references;  // struct ir_reference, within the function
    GArray *calls;       // struct ir_reference, to functions
    bool has_long_chain; // why the last line was refused
};

bool ir_parse_metadata(struct ir_parser *parser, const char *line);

// Reads `!12` at `*at`. NULL if it is not there, or not in the table.
struct ir_metadata *ir_scan_metadata(const struct ir_parser *parser, const char **at);

// Cuts `, !12` off the end of a line, if it is there.
bool ir_cut_metadata(const struct ir_parser *parser, char *line,
                     const struct ir_metadata **found_ret);

// Appends the instruction on an unindented line, which it cuts up.
bool ir_parse_instruction(struct ir_parser *parser, char *line);

// Appends an instruction or an argument to the last block. `name` is that of its result, or NULL.
void ir_add_instruction(struct ir_parser *parser, struct ir_instruction *instruction,
                        const char *name);

// The index for a name in one of the parser's tables, or IR_NONE.
static inline uint32_t ir_find_name(GHashTable *table, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, name)) - 1;
}

// Fills in the types, sizes and offsets that follow from other instructions.
void ir_infer(struct ir_module *module);

// Sets `is_mutable` of functions' parameters, if the listing does not print it.
void ir_find_written_parameters(struct ir_module *module);
