#include "host/failure/inquiry.h"

#include "common/literal.h"
#include "common/text.h"
#include "common/tx/b256_text.h"

void inquiry_say(struct inquiry *inquiry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(inquiry->summary, format, arguments);
    va_end(arguments);
}

void inquiry_add_detail(struct inquiry *inquiry, const char *format, ...)
{
    if (inquiry->detail->len > 0)
        g_string_append_c(inquiry->detail, '\n');
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    text_append_one_line(inquiry->detail, line, -1);
}

bool inquiry_read(const struct inquiry *inquiry, uint64_t address, void *bytes_ret, size_t size)
{
    return session_read_memory(inquiry->session, address, bytes_ret, size) == size;
}

const char *inquiry_hex(const struct inquiry *inquiry, const struct b256 *id)
{
    return arena_strdup(inquiry->arena, B256_TEXT(id));
}

const char *inquiry_wide_number(const struct inquiry *inquiry, uint64_t address, size_t size)
{
    uint8_t bytes[WIDE_SIZE];
    if (!inquiry_read(inquiry, address, bytes, size))
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    literal_append_decimal(text, bytes, size);
    return arena_strdup(inquiry->arena, text->str);
}

uint64_t instruction_operand(struct instruction instruction, const uint64_t *registers,
                             unsigned index)
{
    const struct opcode_info *info = opcode_info(instruction.opcode);
    const uint8_t numbers[] = {instruction.a, instruction.b, instruction.c, instruction.d};
    return info && index < info->registers ? registers[numbers[index]] : instruction.imm;
}

static bool is_in_top_contract(const struct stack *stack, size_t index)
{
    return index < stack->count &&
           stack->frames[index].registers.values[REG_FP] == stack->frames->registers.values[REG_FP];
}

size_t stack_library_depth(const struct stack *stack)
{
    size_t depth = 0;
    while (depth < stack->count && stack->frames[depth].is_library &&
           is_in_top_contract(stack, depth))
        depth++;
    return depth;
}

const struct frame *stack_library_entry(const struct stack *stack)
{
    size_t depth = stack_library_depth(stack);
    const struct frame *entry =
        depth > 0 && is_in_top_contract(stack, depth) ? &stack->frames[depth - 1] : NULL;
    return entry && entry->function && entry->file && entry->file->origin == ORIGIN_STANDARD_LIBRARY
               ? entry
               : NULL;
}

const char *inquiry_user_place(const struct inquiry *inquiry, const struct stack *stack)
{
    size_t depth = stack_library_depth(stack);
    const struct frame *frame = is_in_top_contract(stack, depth) ? &stack->frames[depth] : NULL;
    if (!frame || !frame->file || frame->position.line == 0)
        return NULL;
    return arena_printf(inquiry->arena, "%s:%u", session_file_label(inquiry->session, frame->file),
                        frame->position.line);
}
