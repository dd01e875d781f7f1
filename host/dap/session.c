#include "host/dap/session.h"

#include "host/dap/breakpoints.h"
#include "host/dap/console.h"
#include "host/dap/filters.h"
#include "host/dap/message.h"
#include "host/dap/sources.h"
#include "host/dap/target.h"
#include "host/dap/variables.h"
#include "host/engine/commands/console.h"
#include "host/engine/skip.h"
#include "host/run/compare.h"
#include "host/run/text.h"

// What the terminal prints before it debugs a call or a changed run.
static bool print_preview(struct dap_adapter *adapter, const struct launch_run *run, GError **error)
{
    const struct dap_target *target = adapter->target;
    if (run->kind != LAUNCH_RUN_CALL && !run->unchanged)
        return true;
    g_autoptr(run_record) record =
        run_execute(target->plan, run, RUN_TRACE, &target->context, error);
    if (!record || !run_compare(record, target->plan, &target->context, error))
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    run_append_premises(text, run);
    run_append_trace(text, record);
    if (record->unchanged)
        run_append_comparison(text, record);
    dap_print(adapter, "console", "%s", g_strchomp(text->str));
    return true;
}

bool dap_open_session(struct dap_adapter *adapter, GError **error)
{
    struct dap_target *target = adapter->target;
    if (target->plan && !target->series)
        target->series = series_create(target->plan, dap_target_run(target));
    if (target->series && !print_preview(adapter, dap_target_run(target), error))
        return false;
    target->live = target->is_attached ? run_attach(adapter->loop, &target->agent, error)
                                       : run_start(adapter->loop, dap_target_plan(target),
                                                   dap_target_run(target), &target->context, error);
    if (!target->live)
        return false;
    adapter->session = target->live->session;
    target->phase = PHASE_OPENING;
    session_settings(adapter->session)->library_depth =
        json_is_true(json_get(target->configuration, "libraryDepth"));
    JSON_FOR_EACH (name, json_get(target->configuration, "skip")) {
        if (json_string(name) && name->text[0])
            skip_add(adapter->session, skip_guess_kind(adapter->session, name->text), name->text);
    }
    dap_open_console(adapter);
    dap_apply_filters(adapter);
    dap_arm_breakpoints(adapter);
    return true;
}

void dap_close_session(struct dap_adapter *adapter)
{
    if (!g_steal_pointer(&adapter->session))
        return;
    dap_forget_variables(adapter);
    dap_disarm_breakpoints(adapter);
    dap_sources_forget_models(adapter->sources);
    console_destroy(g_steal_pointer(&adapter->console));
    live_run_destroy(g_steal_pointer(&adapter->target->live));
    if (g_steal_pointer(&adapter->target->call.plan))
        dap_command_release_call(adapter->target->command);
}
