// The requests that begin and end a conversation and its programs.
#include "host/dap/filters.h"
#include "host/dap/message.h"
#include "host/dap/requests.h"
#include "host/dap/run.h"
#include "host/dap/session.h"
#include "host/dap/target.h"

static const char *const capabilities[] = {
    "supportsBreakpointLocationsRequest",
    "supportsCancelRequest",
    "supportsClipboardContext",
    "supportsCompletionsRequest",
    "supportsConditionalBreakpoints",
    "supportsConfigurationDoneRequest",
    "supportsDataBreakpoints",
    "supportsDelayedStackTraceLoading",
    "supportsDisassembleRequest",
    "supportsEvaluateForHovers",
    "supportsExceptionInfoRequest",
    "supportsFunctionBreakpoints",
    "supportsHitConditionalBreakpoints",
    "supportsInstructionBreakpoints",
    "supportsLoadedSourcesRequest",
    "supportsLogPoints",
    "supportsReadMemoryRequest",
    "supportsRestartRequest",
    "supportsSetExpression",
    "supportsSetVariable",
    "supportsStepBack",
    "supportsSteppingGranularity",
    "supportsTerminateRequest",
    "supportsValueFormattingOptions",
    "supportsWriteMemoryRequest",
};

static uint32_t first_number(const struct json *starts_at_one)
{
    return json_is_absent(starts_at_one) || json_is_true(starts_at_one);
}

DAP_HANDLER(dap_initialize)
{
    if (adapter->client.is_initialized)
        return error_fail(error, "`initialize` has come before");
    adapter->client = (struct dap_client){
        .is_initialized = true,
        .first_line = first_number(json_get(arguments, "linesStartAt1")),
        .first_column = first_number(json_get(arguments, "columnsStartAt1")),
        .uses_uris = g_strcmp0(dap_text(arguments, "pathFormat"), "uri") == 0,
        .opens_dimmed_frames = g_strcmp0(dap_text(arguments, "clientID"), "neovim") == 0,
        .takes_progress = json_is_true(json_get(arguments, "supportsProgressReporting")),
        .takes_invalidated = json_is_true(json_get(arguments, "supportsInvalidatedEvent")),
        .takes_memory_events = json_is_true(json_get(arguments, "supportsMemoryEvent")),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(capabilities); i++)
        json_put_bool(body, capabilities[i], true);
    json_begin_array(body, "completionTriggerCharacters");
    json_put_string(body, NULL, ".");
    json_end_array(body);
    dap_offer_filters(adapter, body);

    // Breakpoints are taken at any time, so the editor need not wait for the program.
    dap_send(adapter, dap_event_create("initialized"));
    return true;
}

static void withdraw_step_back(struct dap_adapter *adapter)
{
    struct dap_message *event = dap_event_create("capabilities");
    json_begin_object(event->body, "capabilities");
    json_put_bool(event->body, "supportsStepBack", false);
    json_put_bool(event->body, "supportsRestartRequest", false);
    json_end_object(event->body);
    dap_send(adapter, event);
}

static void drop_target(struct dap_adapter *adapter)
{
    dap_close_session(adapter);
    dap_target_destroy(g_steal_pointer(&adapter->target));
}

// A target that cannot be made, as after a compile error, leaves the present one as it is.
static bool replace_target(struct dap_adapter *adapter, const struct json *configuration,
                           bool is_attached, GError **error)
{
    struct dap_target *target = dap_target_create(adapter, configuration, is_attached, error);
    if (!target)
        return false;
    drop_target(adapter);
    adapter->target = target;
    if (!is_attached && !dap_target_run(target)) {
        target->phase = PHASE_WAITING;
        return true;
    }
    if (!dap_open_session(adapter, error)) {
        drop_target(adapter);
        return false;
    }
    if (!session_can_reverse(adapter->session))
        withdraw_step_back(adapter);
    return true;
}

static bool start(struct dap_adapter *adapter, const struct json *configuration, bool is_attached,
                  GError **error)
{
    if (adapter->target && adapter->target->phase != PHASE_OVER)
        return error_fail(error, "a program is being debugged already");
    return replace_target(adapter, configuration, is_attached, error);
}

DAP_HANDLER(dap_launch)
{
    return start(adapter, arguments, false, error);
}

DAP_HANDLER(dap_attach)
{
    return start(adapter, arguments, true, error);
}

DAP_HANDLER(dap_configuration_done)
{
    adapter->is_configured = true;
    return true;
}

static bool rewind_attached(struct dap_adapter *adapter, GError **error)
{
    struct session *session = dap_need_session(adapter, error);
    if (!session)
        return false;
    session_interrupt(session);
    while (session_state(session) == SESSION_RUNNING)
        session_wait_event(session);
    while (session_poll_event(session))
        continue;
    session_take_interrupt(session);
    if (!dap_resume(adapter, (struct motion){.kind = MOTION_RESTART}, error))
        return false;
    adapter->target->phase = PHASE_OPENING;
    return true;
}

DAP_HANDLER(dap_restart)
{
    const struct dap_target *target = adapter->target;
    if (!target)
        return error_fail(error, "no program has been launched");
    const struct json *changed = json_get(arguments, "arguments");
    const struct json *configuration = json_count(changed) ? changed : target->configuration;
    bool restarted = target->is_attached ? rewind_attached(adapter, error)
                                         : replace_target(adapter, configuration, false, error);
    if (restarted)
        dap_report_continued(adapter);
    else if (!adapter->session)
        dap_end(adapter);
    return restarted;
}

DAP_HANDLER(dap_terminate)
{
    dap_end(adapter);
    return true;
}

DAP_HANDLER(dap_disconnect)
{
    dap_close_session(adapter);
    adapter->is_disconnected = true;
    return true;
}

// Only a build takes long enough to be cancelled, and it looks for this request by itself.
DAP_HANDLER(dap_cancel)
{
    return true;
}
