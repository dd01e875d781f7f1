// The frame that commands work on.
#include "host/engine/commands/command.h"

const struct frame *console_frame(struct console *console, size_t *index_ret, GError **error)
{
    const struct stack *stack = session_stack_around(
        console->session, console->selected == SIZE_MAX ? 0 : console->selected, error);
    if (!stack)
        return NULL;
    size_t index = console->selected < stack->count ? console->selected : stack->user_frame;
    if (index_ret)
        *index_ret = index;
    return &stack->frames[index];
}

struct value_context *console_values(struct console *console, GError **error)
{
    size_t index;
    return console_frame(console, &index, error) ? session_values(console->session, index, error)
                                                 : NULL;
}

void console_select_frame(struct console *console, size_t frame)
{
    console->selected = frame;
}
