// One line of a block.
#include "host/forc/listing/ir_parser.h"
#include "host/forc/listing/scan.h"

// A pattern describes what follows the first word. Other bytes than these stand for themselves:
//   V a value            S values and commas     R an asm block's registers, up to `)`
//   T the result's type  U another type          N a number
//   L a local            F a function            B, E a block with its arguments; E is the second
//   M the mnemonic       W a name, or nothing    * anything
//   A an asm block's result, which forc 0.61 leaves out if it has none
//   I a space and values, or nothing
struct form {
    const char *word;
    enum ir_op op;
    const char *pattern;
};

// The commonest come first. A word may have several patterns.
static const struct form forms[] = {
    {"get_local", IR_GET_LOCAL, "T, L"},
    {"const", IR_CONST, "T *"},
    {"load", IR_LOAD, "V"},
    {"mem_copy_val", IR_MEMORY_COPY, "V, V"},
    {"store", IR_STORE, "V to V"},
    {"get_elem_ptr", IR_GET_ELEMENT, "V, T,I"},
    {"br", IR_BRANCH, "B"},
    {"cbr", IR_CONDITIONAL_BRANCH, "V, B, E"},
    {"call", IR_CALL, "F(S)"},
    {"cmp", IR_COMPARE, "M V V"},
    {"asm", IR_ASM, "(R)A"},
    {"add", IR_BINARY, "V, V"},
    {"sub", IR_BINARY, "V, V"},
    {"mul", IR_BINARY, "V, V"},
    {"div", IR_BINARY, "V, V"},
    {"mod", IR_BINARY, "V, V"},
    {"and", IR_BINARY, "V, V"},
    {"or", IR_BINARY, "V, V"},
    {"xor", IR_BINARY, "V, V"},
    {"lsh", IR_BINARY, "V, V"},
    {"rsh", IR_BINARY, "V, V"},
    {"not", IR_NOT, "V"},
    {"ret", IR_RETURN, "U V"},
    {"retd", IR_RETURN_DATA, "V V"},
    {"revert", IR_REVERT, "V"},
    {"cast_ptr", IR_CAST, "V to T"},
    {"int_to_ptr", IR_CAST, "V to T"},
    {"ptr_to_int", IR_CAST, "V to T"},
    {"bitcast", IR_BITCAST, "V to T"},
    {"get_global", IR_GET_GLOBAL, "T, *"},
    {"get_config", IR_GET_CONFIG, "T, *"},
    {"get_storage_key", IR_GET_STORAGE_KEY, "T, *"},
    {"mem_copy_bytes", IR_MEMORY_COPY, "V, V, N"},
    {"mem_clear_val", IR_MEMORY_CLEAR, "V"},
    {"alloc", IR_ALLOC, "U x V"},
    {"log", IR_LOG, "U V, V*"},
    {"contract_call", IR_CONTRACT_CALL, "T W V, V, V, V"},
    {"read_register", IR_READ_REGISTER, "W"},
    {"jmp_mem", IR_JUMP_MEMORY, ""},
    {"nop", IR_NOP, ""},
    {"gtf", IR_VM, "V, N"},
    {"smo", IR_VM, "S"},
    {"wide", IR_VM, "cmp M V V"},
    {"wide", IR_VM, "M S to V"},
    {"state_clear", IR_VM, "key S"},
    {"state_clear_slots", IR_VM, "key S"},
    {"state_preload", IR_VM, "key V"},
    {"state_load_word", IR_VM, "key V*"},
    {"state_load_quad_word", IR_VM, "V, key S"},
    {"state_store_word", IR_VM, "V, key V"},
    {"state_store_quad_word", IR_VM, "V, key S"},
    {"state_read_slot", IR_VM, "V, key S"},
    {"state_write_slot", IR_VM, "V, key S"},
    {"state_update_slot", IR_VM, "V, key S"},
};

static bool read_value(struct ir_parser *parser, const char **at)
{
    struct ir_reference use = {IR_REFERS_OPERAND, parser->operands->len, scan_name(at)};
    if (!use.name)
        return false;
    uint32_t value = ir_find_name(parser->values, use.name);
    if (value == IR_NONE)
        g_array_append_val(parser->references, use);
    g_array_append_val(parser->operands, value);
    return true;
}

static bool read_values(struct ir_parser *parser, const char **at)
{
    if (**at == ')')
        return true;
    do {
        if (!read_value(parser, at))
            return false;
    } while (scan_literal(at, ", "));
    return true;
}

static bool read_registers(struct ir_parser *parser, const char **at)
{
    if (**at == ')')
        return true;
    do {
        if (!scan_name(at) || (scan_literal(at, ": ") && !read_value(parser, at)))
            return false;
    } while (scan_literal(at, ", "));
    return true;
}

static bool read_reference(const struct ir_parser *parser, GArray *references, const char **at,
                           bool is_else)
{
    struct ir_reference use = {is_else ? IR_REFERS_ELSE_TARGET : IR_REFERS_TARGET,
                               parser->instructions->len, scan_name(at)};
    if (!use.name)
        return false;
    if (references == parser->calls)
        use.name = arena_copy(parser->scratch, use.name, (size_t)(*at - use.name));
    g_array_append_val(references, use);
    return true;
}

static bool read_edge(struct ir_parser *parser, const char **at, bool is_else)
{
    return read_reference(parser, parser->references, at, is_else) && scan_literal(at, "(") &&
           read_values(parser, at) && scan_literal(at, ")");
}

static bool read_part(struct ir_parser *parser, const char **at, char part,
                      struct ir_instruction *instruction)
{
    const char *start = *at;
    switch (part) {
    case 'V':
        return read_value(parser, at);
    case 'S':
        return read_values(parser, at);
    case 'I':
        return !scan_literal(at, " ") || read_values(parser, at);
    case 'R':
        return read_registers(parser, at);
    case 'T':
        instruction->type = ir_type_parse(parser->types, at);
        return instruction->type;
    case 'A':
        if (scan_literal(at, " -> "))
            return read_part(parser, at, 'T', instruction) &&
                   read_part(parser, at, '*', instruction);
        return true;
    case 'U':
        return ir_type_parse(parser->types, at);
    case 'N':
        instruction->is_number = true;
        return scan_number(at, &instruction->number);
    case 'L':
        instruction->target = ir_find_name(parser->local_names, start);
        return scan_name(at) && instruction->target != IR_NONE;
    case 'F':
        return read_reference(parser, parser->calls, at, false);
    case 'B':
        return read_edge(parser, at, false);
    case 'E':
        instruction->number = parser->operands->len - instruction->first_operand - 1;
        return read_edge(parser, at, true);
    case 'M':
        instruction->mnemonic = arena_copy(parser->arena, start, scan_name_length(start));
        return scan_name(at);
    case 'W':
        *at += scan_name_length(start);
        return true;
    case '*':
        *at += strlen(start);
        return true;
    default:
        *at += *start == part;
        return *start == part;
    }
}

static bool read_pattern(struct ir_parser *parser, const char *pattern,
                         struct ir_instruction *instruction)
{
    const char *at = instruction->text;
    for (; *pattern; pattern++)
        if (!read_part(parser, &at, *pattern, instruction))
            return false;
    return *at == '\0';
}

// Reads a constant that fits a register.
static void read_constant(struct ir_instruction *constant)
{
    const char *literal = strchr(constant->text, ' ');
    if (!literal++ || !constant->type || constant->type->size > 8)
        return;
    if (constant->type->kind == IR_TYPE_UINT) {
        constant->is_number = scan_number(&literal, &constant->number);
    } else if (constant->type->kind == IR_TYPE_BOOL || constant->type->kind == IR_TYPE_UNIT) {
        constant->is_number = true;
        constant->number = strcmp(literal, "true") == 0;
    }
}

static bool read_operation(struct ir_parser *parser, const char *word,
                           struct ir_instruction *instruction)
{
    size_t length = scan_name_length(word);
    instruction->text = word + length + (word[length] == ' ');
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        const struct form *form = &forms[i];
        if (*form->word != *word || strncmp(form->word, word, length) != 0 || form->word[length])
            continue;
        instruction->op = form->op;
        instruction->mnemonic = form->word;
        if (read_pattern(parser, form->pattern, instruction))
            return true;
        if (parser->operands->len > instruction->first_operand)
            return false;
    }
    return false;
}

void ir_add_instruction(struct ir_parser *parser, struct ir_instruction *instruction,
                        const char *name)
{
    instruction->block = parser->blocks->len - 1;
    g_array_append_vals(parser->instructions, instruction, 1);
    g_array_index(parser->blocks, struct ir_block, instruction->block).end =
        parser->instructions->len;
    if (name)
        g_hash_table_insert(parser->values, (void *)name,
                            GUINT_TO_POINTER(parser->instructions->len));
}

bool ir_parse_instruction(struct ir_parser *parser, char *line)
{
    struct ir_instruction instruction = {
        .first_operand = parser->operands->len, .target = IR_NONE, .else_target = IR_NONE};
    const char *name = NULL;
    size_t name_length = scan_name_length(line);
    if (strncmp(line + name_length, " = ", 3) == 0) {
        name = line;
        line[name_length] = '\0';
        line += name_length + 3;
    }
    if (g_str_has_prefix(line, "asm(") && g_str_has_suffix(line, " {"))
        line[strlen(line) - 2] = '\0';
    const struct ir_metadata *metadata;
    if (!ir_cut_metadata(parser, line, &metadata) || !read_operation(parser, line, &instruction))
        return false;
    instruction.chain = metadata->chain;
    instruction.operand_count = parser->operands->len - instruction.first_operand;
    if (instruction.op == IR_CONST)
        read_constant(&instruction);
    if (instruction.op == IR_ASM)
        instruction.target = parser->asm_lines->len;
    bool keeps_text =
        instruction.op == IR_ASM || instruction.op == IR_VM || instruction.op == IR_GET_GLOBAL;
    instruction.text = keeps_text ? arena_strdup(parser->arena, instruction.text) : "";
    ir_add_instruction(parser, &instruction, name);
    return true;
}
