#include "host/dap/frames.h"

#include <inttypes.h>

#include "common/text.h"
#include "host/dap/memory.h"
#include "host/dap/message.h"
#include "host/dap/sources.h"
#include "host/dap/target.h"

const struct stack *dap_need_stack(struct dap_adapter *adapter, GError **error)
{
    struct session *session = dap_need_session(adapter, error);
    if (session && session_state(session) == SESSION_RUNNING)
        return error_null(error, DAP_NOT_STOPPED);
    return session ? session_stack(session, error) : NULL;
}

bool dap_read_frame(struct dap_adapter *adapter, const struct json *arguments, size_t *frame_ret,
                    GError **error)
{
    const struct stack *stack = dap_need_stack(adapter, error);
    if (!stack)
        return false;
    int64_t id = dap_integer(arguments, "frameId", (int64_t)stack->user_frame + 1);
    if (id < 1 || (uint64_t)id > stack->count)
        return error_fail(error, "there is no frame with the id %" PRId64, id);
    *frame_ret = (size_t)id - 1;
    return true;
}

DAP_HANDLER(dap_threads)
{
    const struct launch_run *run = adapter->target ? dap_target_run(adapter->target) : NULL;
    json_begin_array(body, "threads");
    json_begin_object(body, NULL);
    json_put_u64(body, "id", DAP_THREAD_ID);
    json_put_string(body, "name", run ? run->name : "transaction");
    json_end_object(body);
    json_end_array(body);
    return true;
}

static void put_name(struct json_writer *json, const struct frame *frame)
{
    if (frame->function)
        json_put_string(json, "name", frame->function);
    else if (frame->code)
        json_put_printf(json, "name", "%s+0x%" PRIx32, frame->code->name, frame->offset);
    else
        json_put_string(json, "name", "??");
}

static void put_frame(struct dap_adapter *adapter, struct json_writer *json,
                      const struct frame *frame, size_t index)
{
    json_begin_object(json, NULL);
    json_put_u64(json, "id", index + 1);
    put_name(json, frame);
    dap_put_address(json, "instructionPointerReference", frame->base + frame->offset);
    bool has_source = frame->file && frame->position.line;
    if (has_source) {
        dap_put_source(adapter, json, "source", frame->file, frame->is_folded);
        dap_put_position(adapter, json, frame->file, frame->position.line,
                         MAX(frame->position.column, 1));
    } else {
        json_put_u64(json, "line", 0);
        json_put_u64(json, "column", 0);
    }
    if (frame->is_library || !has_source)
        json_put_string(json, "presentationHint", "subtle");
    json_end_object(json);
}

DAP_HANDLER(dap_stack_trace)
{
    const struct stack *stack = dap_need_stack(adapter, error);
    if (!stack)
        return false;
    int64_t start = dap_integer(arguments, "startFrame", 0);
    int64_t levels = dap_integer(arguments, "levels", 0);
    if (start < 0 || levels < 0)
        return error_fail(error, "`startFrame` and `levels` cannot be negative");
    // A failed assert is to open the user's line, and not `revert` in the standard library.
    size_t hidden = adapter->client.opens_dimmed_frames ? stack->user_frame : 0;
    size_t total = stack->count - hidden;
    uint64_t end = levels ? MIN((uint64_t)start + (uint64_t)levels, total) : total;

    json_begin_array(body, "stackFrames");
    for (size_t i = (size_t)start; i < end; i++)
        put_frame(adapter, body, &stack->frames[hidden + i], hidden + i);
    json_end_array(body);
    json_put_u64(body, "totalFrames", total);
    return true;
}

// With whole paths, which editors turn into links.
static void put_backtrace(struct dap_adapter *adapter, struct json_writer *json,
                          const struct stack *stack)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const struct frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        if (frame->is_folded || !frame->file)
            continue;
        g_autofree char *path = dap_editor_path(adapter, frame->file);
        text_append_one_line(text, frame->function ?: "??", -1);
        text_append_one_line(g_string_append(text, " at "), path, -1);
        g_string_append_printf(text, ":%" PRIu32 "\n", frame->position.line);
    }
    json_put_string(json, "stackTrace", text->str);
}

DAP_HANDLER(dap_exception_info)
{
    const struct stack *stack = dap_need_stack(adapter, error);
    if (!stack)
        return false;
    const struct failure *failure = session_failure(adapter->session);
    if (!failure)
        return error_fail(error, "the program is not stopped at a failure");
    g_autofree char *message = g_strjoin("\n", failure->summary, failure->detail, NULL);

    json_put_string(body, "exceptionId", failure->id);
    json_put_string(body, "description", message);
    json_put_string(body, "breakMode", "always");
    json_begin_object(body, "details");
    json_put_string(body, "message", message);
    json_put_string(body, "typeName", failure->is_vm_panic ? "VM panic" : "revert");
    put_backtrace(adapter, body, stack);
    json_end_object(body);
    return true;
}
