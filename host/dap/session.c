#include "host/dap/session.h"

#include "host/dap/breakpoints.h"
#include "host/dap/console.h"
#include "host/dap/filters.h"
#include "host/dap/sources.h"
#include "host/dap/target.h"
#include "host/dap/variables.h"
#include "host/engine/commands/console.h"

bool dap_open_session(struct dap_adapter *adapter, GError **error)
{
    struct dap_target *target = adapter->target;
    target->live = target->is_attached ? run_attach(adapter->loop, &target->agent, error)
                                       : run_start(adapter->loop, target->plan,
                                                   dap_target_run(target), &target->context, error);
    if (!target->live)
        return false;
    adapter->session = target->live->session;
    target->phase = PHASE_OPENING;
    session_settings(adapter->session)->library_depth =
        json_is_true(json_get(target->configuration, "libraryDepth"));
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
}
