#include "host/run/describe.h"

#include "common/bytes.h"
#include "host/engine/inspect.h"
#include "host/model/disassembly.h"
#include "host/model/twins.h"

static const char *copy_text(struct arena *arena, const char *text)
{
    return text ? arena_strdup(arena, text) : NULL;
}

struct run_output run_describe_output(const struct session *session, const struct event *event,
                                      struct arena *arena)
{
    struct run_output output = {event->output, .text = copy_text(arena, event->text)};
    if (event->file)
        output.position = (struct run_position){.file = event->file,
                                                .label = session_file_label(session, event->file),
                                                .line = event->line};
    return output;
}

struct run_code *run_describe_code(const struct code *code, struct arena *arena)
{
    struct run_code copy = {code->id, code->kind, copy_text(arena, code->name), code->model};
    return arena_copy(arena, &copy, sizeof copy);
}

struct run_position run_describe_position(const struct session *session, const struct frame *frame)
{
    if (!frame->file)
        return (struct run_position){0};
    return (struct run_position){frame->code->model, frame->file,
                                 session_file_label(session, frame->file), frame->position.line,
                                 frame->position.column};
}

// The parameters, and the groups after them up to `last`.
static struct run_values describe_values(struct session *session, size_t index,
                                         enum value_group last, struct arena *arena,
                                         struct value_context *keeper)
{
    struct value_context *context = session_values(session, index, NULL);
    GPtrArray *items = arena_pointer_array(arena);
    for (enum value_group group = VALUE_PARAMETERS; context && group <= last; group++) {
        size_t count;
        struct value *const *values = value_list(context, group, &count);
        for (size_t i = 0; i < count; i++)
            g_ptr_array_add(items, keeper ? value_copy(keeper, values[i]) : values[i]);
    }
    return (struct run_values){(struct value *const *)items->pdata, items->len};
}

struct run_frame run_describe_frame(struct session *session, size_t index, struct arena *arena,
                                    struct value_context *keeper)
{
    const struct frame *frame = &session_stack_around(session, index, NULL)->frames[index];
    struct run_frame described = {
        .function = copy_text(arena, frame->function),
        .position = run_describe_position(session, frame),
        .code = copy_text(arena, frame->code ? frame->code->name : NULL),
        .offset = frame->offset,
    };
    described.parameters = describe_values(session, index, VALUE_PARAMETERS, arena, keeper);
    return described;
}

void run_append_instruction(GString *out, const struct code *code, uint32_t offset, uint32_t scope)
{
    g_string_append_printf(out, "0x%04x  ", offset);
    if (!code->model || !model_row_at(code->model, offset)) {
        char plain[INSTRUCTION_TEXT_SIZE];
        instruction_format(load_be32(code->bytes + offset), plain);
        g_string_append(out, plain);
    } else if (scope == MODEL_NONE) {
        model_append_instruction(out, code->model, offset);
    } else {
        model_append_row(out, code->model, model_row_in(code->model, scope, offset));
    }
}

static const char *describe_instruction(const struct frame *frame, struct arena *arena)
{
    if (!frame->code || (uint64_t)frame->offset + INSTRUCTION_SIZE > frame->code->size)
        return NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    run_append_instruction(text, frame->code, frame->offset, frame->scope);
    return copy_text(arena, text->str);
}

struct run_failure *run_describe_failure(struct session *session, bool all_variables,
                                         struct arena *arena, struct value_context *keeper)
{
    const struct stack *stack = session_stack(session, NULL);
    struct run_frame *frames = ARENA_NEW(arena, struct run_frame, stack->count);
    struct run_failure *failure = ARENA_NEW(arena, struct run_failure, 1);
    *failure = (struct run_failure){
        .reason = *session_failure(session),
        .frames = frames,
        .instruction = describe_instruction(&stack->frames[stack->user_frame], arena)};
    struct failure *reason = &failure->reason;
    reason->id = copy_text(arena, reason->id);
    reason->summary = copy_text(arena, reason->summary);
    reason->detail = copy_text(arena, reason->detail);
    reason->place = copy_text(arena, reason->place);
    for (size_t i = 0; i < stack->count; i++) {
        if (stack->frames[i].is_folded)
            continue;
        struct run_frame *frame = &frames[failure->frame_count++];
        *frame = run_describe_frame(session, i, arena, keeper);
        if (all_variables || frame == frames)
            frame->variables = describe_values(session, i, VALUE_LOCALS, arena, keeper);
    }
    return failure;
}
