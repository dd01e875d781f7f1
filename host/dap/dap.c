#include "host/dap/dap.h"

#include <string.h>

#include "host/dap/breakpoints.h"
#include "host/dap/debug_console.h"
#include "host/dap/filters.h"
#include "host/dap/frames.h"
#include "host/dap/memory.h"
#include "host/dap/message.h"
#include "host/dap/requests.h"
#include "host/dap/run.h"
#include "host/dap/sources.h"
#include "host/dap/target.h"
#include "host/dap/variables.h"
#include "host/link/loop.h"

static const struct {
    const char *command;
    dap_handler *handler;
} handlers[] = {
    {"attach", dap_attach},
    {"breakpointLocations", dap_breakpoint_locations},
    {"cancel", dap_cancel},
    {"completions", dap_completions},
    {"configurationDone", dap_configuration_done},
    {"continue", dap_continue},
    {"dataBreakpointInfo", dap_data_breakpoint_info},
    {"disassemble", dap_disassemble},
    {"disconnect", dap_disconnect},
    {"evaluate", dap_evaluate},
    {"exceptionInfo", dap_exception_info},
    {"initialize", dap_initialize},
    {"launch", dap_launch},
    {"loadedSources", dap_loaded_sources},
    {"next", dap_next},
    {"pause", dap_pause},
    {"readMemory", dap_read_memory},
    {"restart", dap_restart},
    {"reverseContinue", dap_reverse_continue},
    {"scopes", dap_scopes},
    {"setBreakpoints", dap_set_breakpoints},
    {"setDataBreakpoints", dap_set_data_breakpoints},
    {"setExceptionBreakpoints", dap_set_exception_breakpoints},
    {"setExpression", dap_set_expression},
    {"setFunctionBreakpoints", dap_set_function_breakpoints},
    {"setInstructionBreakpoints", dap_set_instruction_breakpoints},
    {"setVariable", dap_set_variable},
    {"source", dap_source},
    {"stackTrace", dap_stack_trace},
    {"stepBack", dap_step_back},
    {"stepIn", dap_step_in},
    {"stepOut", dap_step_out},
    {"terminate", dap_terminate},
    {"threads", dap_threads},
    {"variables", dap_variables},
    {"writeMemory", dap_write_memory},
};

static dap_handler *find_handler(const struct dap_adapter *adapter,
                                 const struct dap_request *request, GError **error)
{
    dap_handler *handler = NULL;
    for (size_t i = 0; !handler && i < G_N_ELEMENTS(handlers); i++) {
        if (strcmp(handlers[i].command, request->command) == 0)
            handler = handlers[i].handler;
    }
    if (request->fault)
        error_set(error, ERROR_FAILED, "the message is not a request: %s", request->fault);
    else if (!handler)
        error_set(error, ERROR_FAILED, "the request `%s` is not supported", request->command);
    else if (!adapter->client.is_initialized && handler != dap_initialize &&
             handler != dap_disconnect)
        error_set(error, ERROR_FAILED, "`initialize` must come first");
    else
        return handler;
    return NULL;
}

static void answer(struct dap_adapter *adapter, const struct dap_request *request)
{
    g_autoptr(GError) error = NULL;
    dap_handler *handler = find_handler(adapter, request, &error);
    struct dap_message *response = dap_response_create(request, NULL);
    adapter->request = request;
    if (!handler || !handler(adapter, request->arguments, response->body, &error)) {
        dap_message_destroy(response);
        response = dap_response_create(request, error);
    }
    adapter->request = NULL;
    dap_send_now(adapter, response);
    dap_send_held_events(adapter);
}

static void converse(struct dap_adapter *adapter)
{
    while (!adapter->is_disconnected && !dap_channel_is_over(adapter->channel)) {
        g_autoptr(dap_request) request = dap_channel_take(adapter->channel);
        if (request)
            answer(adapter, request);
        bool is_busy = dap_advance(adapter) || dap_channel_waiting(adapter->channel);
        // A wait for the editor runs the loop, which may bring news that has to be looked at.
        is_busy |= dap_channel_flush(adapter->channel);
        if (!adapter->is_disconnected && !dap_channel_is_over(adapter->channel))
            uv_run(adapter->loop, is_busy ? UV_RUN_NOWAIT : UV_RUN_ONCE);
    }
    if (!adapter->is_disconnected && adapter->session)
        dap_end(adapter);
    dap_channel_flush(adapter->channel);
}

bool dap_serve(const struct dap_options *options, GError **error)
{
    g_autoptr(uv_loop_t) loop = loop_create(error);
    if (!loop)
        return false;
    struct dap_adapter adapter = {
        .options = options,
        .loop = loop,
        .channel = dap_channel_open(loop, options),
        .held_events = g_ptr_array_new(),
        .console_output = g_string_new(NULL),
        .sources = dap_sources_create(),
        .breakpoints = dap_breakpoints_create(),
        .containers = dap_containers_create(),
    };
    converse(&adapter);
    const GError *fault = adapter.is_disconnected ? NULL : dap_channel_fault(adapter.channel);
    bool ok = !fault || error_fail(error, "%s", fault->message);

    dap_target_destroy(adapter.target);
    g_array_unref(adapter.containers);
    dap_breakpoints_destroy(adapter.breakpoints);
    dap_sources_destroy(adapter.sources);
    g_string_free(adapter.console_output, true);
    g_ptr_array_unref(adapter.held_events);
    dap_channel_close(adapter.channel);
    return ok;
}
