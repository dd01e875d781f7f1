// Commands on the call stack. Frames are numbered without the folded ones.
#include "host/engine/commands/command.h"
#include "host/model/call_site.h"
#include "host/model/tree.h"
#include "host/run/describe.h"
#include "host/run/text.h"

void append_frame(struct console *console, size_t index, GString *out)
{
    g_autoptr(arena) scratch = arena_create();
    struct run_frame frame = run_describe_frame(console->session, index, scratch, NULL);
    run_append_frame(out, &frame, console->options.colour);
}

void print_frame_place(struct console *console, const struct frame *frame)
{
    if (!frame->file ||
        !print_source_line(console, frame->code->model, frame->position.file, frame->position.line))
        print_current_instruction(console, frame);
}

static size_t number_of(const struct stack *stack, size_t index)
{
    size_t number = 0;
    for (size_t i = 0; i < index; i++)
        number += !stack->frames[i].is_folded;
    return number;
}

// The count if there is no such frame.
static size_t index_of(const struct stack *stack, uint64_t number)
{
    size_t index = 0;
    while (index < stack->count && (stack->frames[index].is_folded || number-- > 0))
        index++;
    return index;
}

static void print_frame(struct console *console, const struct stack *stack, size_t index,
                        size_t number)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (stack->frames[index].is_folded)
        g_string_append(line, "   in ");
    else
        g_string_append_printf(line, "#%zu ", number);
    append_frame(console, index, line);
    console_write(console, line);
}

void print_backtrace(struct console *console)
{
    const struct stack *stack = session_stack(console->session, NULL);
    for (size_t i = 0, number = 0; stack && i < stack->count; i++) {
        if (!stack->frames[i].is_folded)
            print_frame(console, stack, i, number++);
    }
}

static COMMAND(run_backtrace)
{
    bool full = false, all = false;
    uint64_t limit = UINT64_MAX;
    while (argument[0]) {
        const char *word = take_word(&argument), *bare = word + strspn(word, "-");
        if (strcmp(bare, "full") == 0)
            full = true;
        else if (strcmp(bare, "all") == 0)
            all = true;
        else if (!parse_number(word, "`full`, `all` or a number of frames", &limit, error))
            return false;
    }
    const struct stack *stack = session_stack(console->session, error);
    for (size_t i = 0, number = 0; stack && i < stack->count && limit > 0; i++) {
        if (stack->frames[i].is_folded && !all)
            continue;
        limit--;
        print_frame(console, stack, i, number);
        number += !stack->frames[i].is_folded;
        if (full)
            print_frame_variables(console, i, NULL, "        ");
    }
    if (stack && stack->count >= STACK_FRAME_LIMIT && limit > 0)
        console_note(console, "note: the stack is cut off at the limit of %d frames",
                     STACK_FRAME_LIMIT);
    return stack;
}

enum { FRAME_BY_NUMBER, FRAME_UP, FRAME_DOWN };

static COMMAND(run_frame)
{
    size_t index;
    if (!console_frame(console, &index, error))
        return false;
    const struct stack *stack = session_stack(console->session, NULL);
    uint64_t now = number_of(stack, index), last = number_of(stack, stack->count) - 1;
    uint64_t number = self->variant == FRAME_BY_NUMBER ? now : 1;
    if (!parse_number(argument, "a number of a frame", &number, error))
        return false;
    if (self->variant == FRAME_UP && now >= last)
        return error_fail(error, "this is the outermost frame");
    if (self->variant == FRAME_DOWN && now == 0)
        return error_fail(error, "this is the innermost frame");
    if (self->variant == FRAME_UP)
        number = now + MIN(number, last - now);
    if (self->variant == FRAME_DOWN)
        number = now - MIN(number, now);
    if (number > last)
        return error_fail(error, "there is no frame %" PRIu64 "; the outermost is %" PRIu64, number,
                          last);
    console_select_frame(console, index_of(stack, number));
    console->listing.model = NULL;
    print_frame(console, stack, console->selected, number);
    print_frame_place(console, &stack->frames[console->selected]);
    return true;
}

COMMAND(info_frame)
{
    size_t index;
    const struct frame *frame = console_frame(console, &index, error);
    if (!frame)
        return false;
    const struct stack *stack = session_stack_around(console->session, index, NULL);
    print_frame(console, stack, index, number_of(stack, index));
    console_print(console, "code: %s, offset 0x%x, $pc 0x%" PRIx64,
                  frame->code ? frame->code->name : "??", frame->offset,
                  frame->registers.values[REG_PC]);
    if (frame->is_inlined && frame->code) {
        char label[INLINE_LABEL_SIZE];
        g_autoptr(GString) site = g_string_new(NULL);
        call_site_append(site, frame->code->model, frame->scope);
        console_print(console, "inlined as %s at %s",
                      model_inline_label(frame->code->model, frame->scope, label), site->str);
    }
    return true;
}

const struct command stack_commands[] = {
    {"backtrace", "bt where", "[full] [all] [N]",
     "Show the calls that led here, innermost first\n`full` adds their variables, `all` adds the "
     "folded library frames, and N is a limit.",
     .run = run_backtrace},
    {"frame", "f", "[N]", "Select a frame by its number, or show the selected one",
     .run = run_frame, .variant = FRAME_BY_NUMBER},
    {"up", NULL, "[N]", "Select the caller", .run = run_frame, .variant = FRAME_UP,
     .repeats = true},
    {"down", NULL, "[N]", "Select the callee", .run = run_frame, .variant = FRAME_DOWN,
     .repeats = true},
    {0},
};
