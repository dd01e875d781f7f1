#include "host/failure/in_library.h"

#include "host/failure/operands.h"

static enum library_raiser raiser_at(const struct stack *stack, size_t index)
{
    const struct frame *frame = &stack->frames[index];
    bool has_caller = index + 1 < stack->count;
    return has_caller && frame_is_certain(frame)
               ? library_raiser_of(frame->code->model, frame->scope)
               : RAISER_NONE;
}

enum library_raiser find_raiser(const struct stack *stack, const struct frame **frame_ret)
{
    size_t index = raiser_at(stack, 0) == RAISER_REVERT && raiser_at(stack, 1) != RAISER_NONE;
    *frame_ret = &stack->frames[index];
    return raiser_at(stack, index);
}

const struct library_fault *find_fault(struct inquiry *inquiry, const struct frame *frame,
                                       enum fault_kind kind, struct invocation *ret)
{
    return invocation_of_frame(inquiry, frame, ret)
               ? library_fault_of(ret->model, ret->scope, kind, frame->position)
               : NULL;
}

static const char *first_known(const struct invocation *invocation, const char *expressions)
{
    g_auto(GStrv) choices = g_strsplit(expressions, "|", 0);
    const char *text = NULL;
    for (size_t i = 0; !text && choices[i]; i++)
        text = operand_find(invocation, choices[i]);
    return text;
}

void say_fault(const struct library_fault *fault, const struct invocation *invocation)
{
    g_autofree char *type = library_type_of(invocation_function(invocation)->name);
    g_auto(GStrv) parts = g_strsplit_set(fault->words, "{}", 0);
    inquiry_say(invocation->inquiry, ": ");
    for (size_t i = 0; parts[i]; i++) {
        const char *text = parts[i];
        if (i % 2 == 1)
            text = g_str_equal(text, "Self") ? type : first_known(invocation, text);
        inquiry_say(invocation->inquiry, "%s", text ?: "<not known>");
    }
}

bool explain_in_library(struct inquiry *inquiry, const struct frame *first, enum fault_kind kind,
                        bool names_it)
{
    const struct stack *stack = inquiry->stack;
    for (size_t i = stack_library_depth(stack); i-- > (size_t)(first - stack->frames);) {
        const struct frame *frame = &stack->frames[i];
        struct invocation invocation;
        const struct library_fault *fault = find_fault(inquiry, frame, kind, &invocation);
        // Only an overflow is the same failure however deep under the function it happens.
        if (!fault || (frame != first && kind != FAULT_OVERFLOWS))
            continue;
        if (names_it)
            inquiry_say(inquiry, " in %s", frame->function);
        say_fault(fault, &invocation);
        return true;
    }
    return false;
}

void detail_decoding(struct inquiry *inquiry)
{
    const struct frame *frames = inquiry->stack->frames;
    size_t depth = stack_library_depth(inquiry->stack);
    const struct frame *entry = depth > 0 ? &frames[depth - 1] : NULL;
    if (!entry || !entry->in_contract || !entry->file || entry->file->origin != ORIGIN_GENERATED ||
        inquiry->place)
        return;
    bool is_decoding = false;
    for (size_t i = 0; i < depth; i++)
        is_decoding |= g_str_has_suffix(frames[i].function ?: "", "abi_decode");
    const char *method =
        is_decoding ? session_called_method(inquiry->session, inquiry->arena) : NULL;
    if (method)
        inquiry_add_detail(inquiry,
                           "while %s decodes the arguments of `%s`: its caller may have "
                           "sent other types",
                           entry->code->name, method);
}
