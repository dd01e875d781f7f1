// Evaluating and assigning, for hovers, watches and the tree of variables.
#include <string.h>

#include "host/dap/debug_console.h"
#include "host/dap/frames.h"
#include "host/dap/memory.h"
#include "host/dap/message.h"
#include "host/dap/requests.h"
#include "host/dap/variables.h"
#include "host/engine/inspect.h"
#include "host/value/expression.h"

// The lines that point at a mistake only make sense in a console.
static bool keep_first_line(GError **error)
{
    char *message = (*error)->message;
    message[strcspn(message, "\n")] = '\0';
    return false;
}

static struct value *evaluate(struct dap_adapter *adapter, const struct json *arguments,
                              bool may_assign, size_t *frame_ret, GError **error)
{
    const char *text = json_need_string(arguments, "expression", error);
    if (!text || !dap_read_frame(adapter, arguments, frame_ret, error))
        return NULL;
    g_autoptr(expression) expression = expression_parse(text, error);
    struct value_context *context =
        expression ? session_values(adapter->session, *frame_ret, error) : NULL;
    if (!context)
        return NULL;
    if (!expression_assigns(expression))
        return expression_evaluate(expression, context, error);
    if (!may_assign)
        return error_null(error, "only the debug console may assign: did you mean `==`?");
    dap_invalidate_variables(adapter);
    return expression_evaluate(expression, context, error);
}

DAP_HANDLER(dap_evaluate)
{
    const char *context = dap_text(arguments, "context");
    bool is_typed = g_strcmp0(context, "repl") == 0;
    if (is_typed && dap_is_command(adapter, arguments))
        return dap_run_command(adapter, arguments, body, error);

    size_t frame = 0;
    struct value *value = evaluate(adapter, arguments, is_typed || !context, &frame, error);
    if (value)
        dap_put_value(adapter, body, "result", value, frame, arguments);
    else if (is_typed)
        dap_suggest_command(arguments, error);
    else
        keep_first_line(error);
    return value != NULL;
}

static void report_write(struct dap_adapter *adapter, struct value *value)
{
    struct value_extent extent;
    dap_invalidate_variables(adapter);
    if (!adapter->client.takes_memory_events || !value_extent(value, &extent, NULL) ||
        extent.in_storage)
        return;
    struct dap_message *event = dap_event_create("memory");
    dap_put_address(event->body, "memoryReference", extent.address);
    json_put_u64(event->body, "offset", 0);
    json_put_u64(event->body, "count", extent.size);
    dap_send(adapter, event);
}

static bool assign(struct dap_adapter *adapter, struct value *value, size_t frame,
                   const struct json *arguments, struct json_writer *body, GError **error)
{
    const char *text = value ? json_need_string(arguments, "value", error) : NULL;
    if (!text || !value_assign(value, text, error))
        return keep_first_line(error);
    dap_put_value(adapter, body, "value", value, frame, arguments);
    report_write(adapter, value);
    return true;
}

DAP_HANDLER(dap_set_variable)
{
    size_t frame = 0;
    struct value *value = dap_find_variable(adapter, arguments, &frame, error);
    return assign(adapter, value, frame, arguments, body, error);
}

DAP_HANDLER(dap_set_expression)
{
    size_t frame = 0;
    struct value *value = evaluate(adapter, arguments, false, &frame, error);
    return assign(adapter, value, frame, arguments, body, error);
}
