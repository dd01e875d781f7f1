// Commands at the level of the VM: instructions, registers and memory.
#include "common/bytes.h"
#include "common/text.h"
#include "host/engine/commands/command.h"
#include "host/engine/scope.h"
#include "host/model/disassembly.h"
#include "host/model/twins.h"
#include "host/run/describe.h"

enum {
    NEARBY_INSTRUCTIONS = 8, // on each side of $pc, in code with no functions
    EXAMINED_BYTES_LIMIT = 1 << 20,
    ROW_BYTES = 32,
};

static void print_instruction(const struct console *console, const struct code *code,
                              uint32_t offset, uint32_t scope, bool is_current)
{
    g_autoptr(GString) text = g_string_new(NULL);
    run_append_instruction(text, code, offset, scope);
    console_print(console, "%s %s", is_current ? "=>" : "  ", text->str);
}

void print_current_instruction(struct console *console, const struct frame *frame)
{
    if (frame->code && (uint64_t)frame->offset + INSTRUCTION_SIZE <= frame->code->size)
        print_instruction(console, frame->code, frame->offset, frame->scope, true);
}

// Shows the instructions in [low, high), and with a scope only its own, each under its line.
static void disassemble(struct console *console, const struct code *code, uint32_t low,
                        uint32_t high, uint32_t scope)
{
    const struct frame *frame = console_frame(console, NULL, NULL);
    uint32_t shown_line = 0;
    for (uint32_t offset = low; offset < high && offset + INSTRUCTION_SIZE <= code->size;
         offset += INSTRUCTION_SIZE) {
        const struct model_row *row =
            scope == MODEL_NONE ? NULL : model_row_in(code->model, scope, offset);
        const struct model_position *position =
            row ? model_position_in(code->model, row, scope) : NULL;
        if (row && !position)
            continue;
        if (position && position->file != MODEL_NONE && position->line != shown_line) {
            shown_line = position->line;
            print_source_line(console, code->model, position->file, shown_line);
        }
        print_instruction(console, code, offset, scope,
                          frame && frame->offset == offset && frame->code &&
                              (frame->code == code || frame->code->model == code->model));
    }
}

static void disassemble_scope(struct console *console, const struct model *model, uint32_t scope)
{
    struct code code = {.model = model, .bytes = model->bytecode, .size = model->bytecode_size};
    console_print(console, "%s%s:", model_function_of(model, scope)->name,
                  scope_parent(model, scope) == MODEL_NONE ? "" : ", inlined");
    disassemble(console, &code, model->scopes[scope].low, model->scopes[scope].high, scope);
}

// START[,END], as offsets in the frame's code.
static bool disassemble_range(struct console *console, const struct code *code, char *argument,
                              GError **error)
{
    const char *start_text = g_strstrip(strsep(&argument, ","));
    const char *end_text = argument ? g_strstrip(argument) : "";
    uint64_t start = 0, end = 0;
    if (!parse_number(start_text, "an offset", &start, error) ||
        !parse_number(end_text + (end_text[0] == '+'), "an offset", &end, error))
        return false;
    if (start >= code->size || start % INSTRUCTION_SIZE != 0)
        return error_fail(error, "no instruction of %s starts at 0x%" PRIx64, code->name, start);
    end = MIN(end ?: start + 2 * NEARBY_INSTRUCTIONS * INSTRUCTION_SIZE, code->size) +
          (end_text[0] == '+' ? start : 0);
    disassemble(console, code, (uint32_t)start, (uint32_t)end, MODEL_NONE);
    return true;
}

static COMMAND(run_disassemble)
{
    // gdb's ways to ask for source, which is always shown.
    if (g_str_has_prefix(argument, "/m") || g_str_has_prefix(argument, "/s"))
        take_word(&argument);
    if (argument[0] && !g_ascii_isdigit(argument[0])) {
        struct source_place place;
        if (!find_source(console, argument, &place, error))
            return false;
        if (place.scope == MODEL_NONE)
            return error_fail(error, "usage: disassemble %s", self->usage);
        disassemble_scope(console, place.model, place.scope);
        return true;
    }
    const struct frame *frame = console_frame(console, NULL, error);
    if (!frame)
        return false;
    if (!frame->code)
        return error_fail(error, "$pc is in no code");
    if (argument[0])
        return disassemble_range(console, frame->code, argument, error);
    uint32_t reach = NEARBY_INSTRUCTIONS * INSTRUCTION_SIZE;
    if (frame->scope != MODEL_NONE)
        disassemble_scope(console, frame->code->model, frame->scope);
    else
        disassemble(console, frame->code, frame->offset - MIN(frame->offset, reach),
                    frame->offset + reach, MODEL_NONE);
    return true;
}

static void print_register(const struct console *console, const struct registers *registers,
                           unsigned number)
{
    uint64_t value = registers->values[number];
    if (registers->known >> number & 1)
        console_print(console, "%-5s 0x%-16" PRIx64 " %" PRIu64, register_name(number), value,
                      value);
    else
        console_print(console, "%-5s <not saved>", register_name(number));
}

static int find_register(const char *word, GError **error)
{
    uint64_t given;
    int number =
        text_parse_u64(word, &given) && given < REG_COUNT ? (int)given : register_from_name(word);
    const char *nearest = number < 0 ? nearest_register_name(word + (word[0] == '$')) : NULL;
    if (number < 0)
        error_set(error, ERROR_FAILED, "there is no register `%s`%s%s%s", word,
                  nearest ? "; did you mean `" : "", nearest ?: "", nearest ? "`?" : "");
    return number;
}

COMMAND(info_registers)
{
    size_t index;
    if (!console_frame(console, &index, error))
        return false;
    // Until the user selects a frame they are the machine's, also in a folded library call.
    const struct stack *stack = session_stack_around(console->session, index, NULL);
    const struct registers *registers =
        &stack->frames[index == stack->user_frame ? 0 : index].registers;
    for (unsigned number = 0; !argument[0] && number < REG_COUNT; number++)
        print_register(console, registers, number);
    while (argument[0]) {
        int number = find_register(take_word(&argument), error);
        if (number < 0)
            return false;
        print_register(console, registers, number);
    }
    return true;
}

struct examination {
    uint64_t count;
    unsigned unit; // in bytes
    char format;
};

static void print_memory_row(const struct console *console, uint64_t address, const uint8_t *bytes,
                             size_t size, const struct examination *how)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (struct cursor row = {.data = bytes, .size = size}; cursor_left(&row) > 0;) {
        size_t width = MIN(how->unit, cursor_left(&row));
        uint64_t value = cursor_be(&row, width);
        char text[INSTRUCTION_TEXT_SIZE];
        if (how->format == 'i')
            instruction_format((uint32_t)value, text);
        else if (how->format == 'x')
            g_snprintf(text, sizeof text, "%0*" PRIx64, (int)(2 * width), value);
        else
            g_snprintf(text, sizeof text, "%" PRIu64, value);
        g_string_append_printf(line, " %s", text);
    }
    console_print(console, "0x%07" PRIx64 ":%s", address, line->str);
}

static bool examine(struct console *console, const char *where, const struct examination *how,
                    GError **error)
{
    uint64_t address;
    if (how->count > EXAMINED_BYTES_LIMIT / how->unit)
        return error_fail(error, "at most %d bytes can be shown at once", EXAMINED_BYTES_LIMIT);
    if (!evaluate_word(console, where, &address, error))
        return false;
    size_t size = how->count * how->unit;
    size_t row = how->format == 'i' ? INSTRUCTION_SIZE : MIN(ROW_BYTES, 16 * how->unit);
    g_autofree uint8_t *bytes = g_malloc(size);
    size_t read = session_read_memory(console->session, address, bytes, size);
    for (size_t at = 0; at < read; at += row)
        print_memory_row(console, address + at, bytes + at, MIN(row, read - at), how);
    return read == size ||
           error_fail(error, "no memory is allocated at 0x%" PRIx64, address + read);
}

static COMMAND(run_examine)
{
    static const char units[] = "bhwg";
    struct examination how = {1, 8, 'x'};
    if (argument[0] == '/') {
        char *letter = take_word(&argument) + 1;
        if (g_ascii_isdigit(*letter))
            how.count = g_ascii_strtoull(letter, &letter, 10);
        for (; *letter; letter++) {
            if (strchr(units, *letter))
                how.unit = 1U << (strchr(units, *letter) - units);
            else if (strchr("xdui", *letter))
                how.format = *letter;
            else
                return error_fail(
                    error, "unknown letter %c; formats are x, d, u and i, and sizes b, h, w and g",
                    *letter);
        }
    }
    if (how.format == 'i')
        how.unit = INSTRUCTION_SIZE;
    return examine(console, argument, &how, error);
}

static COMMAND(run_memory)
{
    uint64_t size = 2 * ROW_BYTES;
    char *last = strrchr(argument, ' ');
    // `$sp - 8` is one expression, and `$sp 8` an address and a length.
    if (last && !strchr("+-*/ ", last[-1]) && text_parse_u64(last + 1, &size))
        *last = '\0';
    bool in_words = size % 8 == 0;
    return examine(console, argument,
                   &(struct examination){in_words ? size / 8 : size, in_words ? 8 : 1, 'x'}, error);
}

const struct command machine_commands[] = {
    {"disassemble", "disas", "[FUNCTION | START[,END]]",
     "Show instructions, under their source lines\nAddresses are offsets in the code, as in the "
     "object.",
     .run = run_disassemble, .takes = TAKES_LOCATION},
    {"registers", "reg register", "[REGISTER]...", "Show the registers", .run = info_registers},
    {"memory", "m mem", "ADDRESS [BYTES]", "Show memory: `memory $sp - 64 64`", .run = run_memory,
     .takes = TAKES_EXPRESSION},
    {"x", NULL, "ADDRESS",
     "Show memory as gdb does: `x/4xg $hp`\nAfter the slash come a count, a format (x, d, u, i) "
     "and a size (b, h, w, g).",
     .run = run_examine, .takes = TAKES_EXPRESSION},
    {0},
};
