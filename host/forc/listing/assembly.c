#include "host/forc/listing/assembly.h"

#include "common/bytes.h"
#include "host/forc/listing/asm_comment.h"
#include "host/forc/listing/scan.h"
#include "host/model/code.h"

struct assembly_reader {
    struct arena *arena;
    const struct conventions *conventions;
    const uint8_t *code;
    struct assembly assembly; // `instruction_count` is how many have been read
    uint32_t expected_count;
    GArray *functions;
    uint32_t last_callee, after_call; // of the last local call
    bool may_continue; // the last line ended in a comment, which for an asm block is source text
};

// The number of a register as forc prints it, or -1.
static int register_number(const struct conventions *conventions, const char *name)
{
    static const char *const reserved[] = {"$$ds",      "$$reta", "$$retv", "$$tmp",
                                           "$$locbase", "$$arg0", "$$arg1", "$$arg2",
                                           "$$arg3",    "$$arg4", "$$arg5"};
    uint64_t allocated;
    const char *at = name;
    // From the release that names functions in its comments, these registers count downwards.
    if (scan_literal(&at, "$r") && scan_number(&at, &allocated) && allocated < REG_COUNT)
        return conventions->comments == COMMENTS_NAMED
                   ? conventions->registers->last_saved - (int)allocated
                   : REG_FIRST_WRITABLE + (int)allocated;
    for (size_t i = 0; name[0] && name[1] == '$' && i < G_N_ELEMENTS(reserved); i++)
        if (name[2] == reserved[i][2] && strcmp(name, reserved[i]) == 0)
            return REG_COUNT - 1 - (int)i;
    return register_from_name(name);
}

// Cuts the next word off `*at`. It is empty at the end.
static char *take_word(char **at)
{
    char *word = *at;
    while (*word == ' ')
        word++;
    char *end = word;
    while (*end && *end != ' ')
        end++;
    *at = end + (*end != '\0');
    *end = '\0';
    return word;
}

static bool operands_match(const struct conventions *conventions, char *operands,
                           const struct instruction *decoded)
{
    const uint8_t registers[] = {decoded->a, decoded->b, decoded->c, decoded->d};
    size_t count = 0;
    for (const char *word = take_word(&operands); *word; word = take_word(&operands)) {
        uint64_t immediate;
        if (*word == '$') {
            int number = register_number(conventions, word);
            if (count == G_N_ELEMENTS(registers) || (number >= 0 && number != registers[count]))
                return false;
            count++;
        } else if (scan_literal(&word, "i") && scan_number(&word, &immediate) &&
                   immediate != decoded->imm) {
            return false;
        }
    }
    return true;
}

// The instruction `ahead` words after the next one. Its opcode is 0 if there is none.
static struct instruction peek(const struct assembly_reader *reader, uint32_t ahead)
{
    uint32_t index = reader->assembly.instruction_count + ahead;
    struct instruction decoded;
    bool is_valid =
        index < reader->expected_count &&
        instruction_decode(load_be32(reader->code + (size_t)index * INSTRUCTION_SIZE), &decoded);
    return is_valid ? decoded : (struct instruction){0};
}

// How many words of the bytecode a line stands for; 0 if they are not what it says.
static uint32_t match_line(const struct assembly_reader *reader, const char *mnemonic,
                           char *operands)
{
    struct instruction first = peek(reader, 0);
    const struct opcode_info *info = opcode_info(first.opcode);
    if (info && g_ascii_strcasecmp(mnemonic, info->mnemonic) == 0)
        return operands_match(reader->conventions, operands, &first);
    if (strcmp(mnemonic, "addr") == 0)
        return first.opcode == OP_MOVI ? 2 : first.opcode == OP_ADDI;
    if (strcmp(mnemonic, "load") == 0 && (first.opcode == OP_LW || first.opcode == OP_LB)) {
        // A value wider than a word is reached through its distance from $pc.
        struct instruction second = peek(reader, 1);
        bool adds_pc = second.opcode == OP_ADD && second.a == first.a && second.b == first.a &&
                       second.c == REG_PC;
        return adds_pc ? 2 : 1;
    }
    if (strcmp(mnemonic, "blob") == 0 && first.opcode == OP_NOOP) {
        const char *count_text = take_word(&operands);
        uint64_t count;
        return scan_literal(&count_text, "i") && scan_number(&count_text, &count)
                   ? MIN(count, UINT32_MAX)
                   : 0;
    }
    return strstr(mnemonic, "_OFFSET[") != NULL;
}

static struct asm_function *last_function(const struct assembly_reader *reader)
{
    GArray *functions = reader->functions;
    return functions->len ? &g_array_index(functions, struct asm_function, functions->len - 1)
                          : NULL;
}

// Since forc 0.71 each line of a prologue names its function. Two tests in different modules may
// share a name.
static bool goes_on_with_prologue(const struct assembly_reader *reader, const char *name,
                                  size_t length)
{
    const struct asm_function *last = last_function(reader);
    uint32_t index = reader->assembly.instruction_count;
    return reader->conventions->comments == COMMENTS_NAMED && last &&
           strncmp(last->name, name, length) == 0 && !last->name[length] &&
           (peek(reader, 0).opcode != OP_MOVE || peek(reader, 0).b != REG_SP ||
            reader->assembly.instructions[index - 1].role == ASM_PROLOGUE);
}

static bool is_push(const struct asm_instruction *instruction)
{
    return instruction->decoded.opcode == OP_PSHL || instruction->decoded.opcode == OP_PSHH;
}

static void begin_function(struct assembly_reader *reader, const char *name)
{
    size_t length = scan_name_length(name);
    if (goes_on_with_prologue(reader, name, length))
        return;
    // Older releases name a function only after its pushes.
    struct asm_function *last = last_function(reader);
    uint32_t first = reader->assembly.instruction_count;
    while (first > (last ? last->first + 1 : 0) &&
           is_push(&reader->assembly.instructions[first - 1]))
        reader->assembly.instructions[--first].role = ASM_PROLOGUE;
    if (last)
        last->end = first;
    struct asm_function function = {arena_copy(reader->arena, name, length), first, first};
    g_array_append_val(reader->functions, function);
}

// Older releases name the callee only at the jump. Its arguments come before, its result after.
static void name_call_parts(struct assembly_reader *reader, struct asm_instruction *instruction)
{
    if (instruction->role == ASM_CALL_RESULT && !instruction->callee)
        instruction->callee = reader->last_callee;
    if (instruction->role != ASM_CALL)
        return;
    reader->last_callee = instruction->callee;
    for (; reader->after_call < reader->assembly.instruction_count; reader->after_call++) {
        struct asm_instruction *earlier = &reader->assembly.instructions[reader->after_call];
        if (earlier->role == ASM_ARGUMENT && !earlier->callee)
            earlier->callee = instruction->callee;
    }
}

static void decode_next(const struct assembly_reader *reader, struct asm_instruction *instruction)
{
    instruction->decoded = peek(reader, 0);
    instruction->is_call = code_is_call(
        reader->conventions, reader->code, (size_t)reader->expected_count * INSTRUCTION_SIZE,
        (uint64_t)reader->assembly.instruction_count * INSTRUCTION_SIZE);
    instruction->is_return = instruction_is_return(reader->conventions, instruction->decoded);
}

static void add_instructions(struct assembly_reader *reader, const char *mnemonic,
                             const char *comment, uint32_t count)
{
    struct asm_instruction instruction = {.is_data_load = strcmp(mnemonic, "load") == 0};
    decode_next(reader, &instruction);
    const char *function = asm_read_comment(reader->conventions->comments, comment, &instruction);
    if (function)
        begin_function(reader, function);
    if (reader->functions->len == 0)
        instruction.role = ASM_OUTSIDE;
    else if (strcmp(mnemonic, "noop") == 0)
        instruction.role = ASM_FOLLOWS;
    name_call_parts(reader, &instruction);

    struct assembly *assembly = &reader->assembly;
    for (uint32_t i = 0; i < count; i++) {
        if (i > 0)
            decode_next(reader, &instruction);
        assembly->instructions[assembly->instruction_count++] = instruction;
        if (instruction.role != ASM_OUTSIDE && instruction.role != ASM_LEADS)
            instruction.role = ASM_FOLLOWS;
    }
    if (instruction.role != ASM_OUTSIDE)
        last_function(reader)->end = assembly->instruction_count;
}

// Up to 0.71, forc may list but not emit a change of the stack by nothing.
static bool is_left_out(const struct assembly_reader *reader, const char *mnemonic,
                        const char *operands)
{
    if (*mnemonic != 'c' || !(g_str_equal(mnemonic, "cfei") || g_str_equal(mnemonic, "cfsi")))
        return false;
    struct instruction next = peek(reader, 0);
    bool is_emitted = (next.opcode == OP_CFEI || next.opcode == OP_CFSI) && next.imm == 0;
    return !is_emitted && g_str_has_prefix(operands + strspn(operands, " "), "i0");
}

static bool read_line(struct assembly_reader *reader, char *line)
{
    // The rest of an asm block's instruction, if the source spreads it over several lines.
    if (!*line || (g_ascii_isspace(*line) && reader->may_continue))
        return true;
    char *comment = strchr(line, ';') ?: line + strlen(line);
    reader->may_continue = *comment;
    if (*comment)
        *comment++ = '\0';
    const char *mnemonic = take_word(&line);
    if (is_left_out(reader, mnemonic, line))
        return true;
    uint32_t count = match_line(reader, mnemonic, line);
    if (count == 0 || count > reader->expected_count - reader->assembly.instruction_count)
        return false;
    add_instructions(reader, mnemonic, comment + (*comment == ' '), count);
    return true;
}

static bool read_lines(struct assembly_reader *reader, struct listing_section rest, GError **error)
{
    g_autoptr(GString) copy = g_string_new(NULL);
    bool in_program = false;
    for (struct listing_section line; listing_take_line(&rest, &line);) {
        if (listing_line_starts(&line, ".data:"))
            break;
        g_string_append_len(g_string_truncate(copy, 0), line.text, (gssize)line.size);
        if (in_program && !read_line(reader, copy->str))
            return error_fail(error, "line %u differs from the instruction at %#x", line.first_line,
                              reader->assembly.instruction_count * INSTRUCTION_SIZE);
        in_program |= listing_line_starts(&line, ".program:");
    }
    // The listing may leave out the word that aligns the data section.
    if (reader->assembly.instruction_count + 1 == reader->expected_count &&
        peek(reader, 0).opcode == OP_NOOP)
        add_instructions(reader, "noop", "", 1);
    if (reader->assembly.instruction_count != reader->expected_count)
        return error_fail(error, "it has %u instructions and the bytecode has %u",
                          reader->assembly.instruction_count, reader->expected_count);
    return true;
}

bool assembly_parse(struct arena *arena, const struct conventions *conventions,
                    struct listing_section section, const uint8_t *code, uint32_t count,
                    struct assembly *assembly_ret, GError **error)
{
    g_autofree struct asm_instruction *instructions = g_new0(struct asm_instruction, count + 1);
    g_autoptr(GArray) functions = g_array_new(false, false, sizeof(struct asm_function));
    struct assembly_reader reader = {.arena = arena,
                                     .conventions = conventions,
                                     .code = code,
                                     .assembly.instructions = instructions,
                                     .expected_count = count,
                                     .functions = functions};
    if (!read_lines(&reader, section, error))
        return false;
    reader.assembly.function_count = functions->len;
    reader.assembly.functions = arena_adopt_array(arena, g_steal_pointer(&functions));
    arena_adopt(arena, g_steal_pointer(&instructions), g_free);
    *assembly_ret = reader.assembly;
    return true;
}

uint8_t asm_general_opcode(uint8_t opcode)
{
    static const uint8_t general[256] = {
        [OP_ADDI] = OP_ADD,  [OP_ANDI] = OP_AND,  [OP_DIVI] = OP_DIV,  [OP_EXPI] = OP_EXP,
        [OP_MODI] = OP_MOD,  [OP_MULI] = OP_MUL,  [OP_ORI] = OP_OR,    [OP_SLLI] = OP_SLL,
        [OP_SRLI] = OP_SRL,  [OP_SUBI] = OP_SUB,  [OP_XORI] = OP_XOR,  [OP_MOVI] = OP_MOVE,
        [OP_JMPB] = OP_JMPF, [OP_JNZB] = OP_JNZF, [OP_MCLI] = OP_MCL,  [OP_MCPI] = OP_MCP,
        [OP_SRDI] = OP_SRDD, [OP_SWRI] = OP_SWRD, [OP_SUPI] = OP_SUPD,
    };
    return general[opcode] ? general[opcode] : opcode;
}
