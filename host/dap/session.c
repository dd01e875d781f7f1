#include "host/dap/session.h"

#include "host/dap/breakpoints.h"
#include "host/dap/console.h"
#include "host/dap/filters.h"
#include "host/dap/sources.h"
#include "host/dap/target.h"
#include "host/dap/variables.h"
#include "host/engine/commands/console.h"
#include "host/failure/failure.h"

static struct started *start(struct dap_adapter *adapter, GError **error)
{
    const struct dap_target *target = adapter->target;
    if (!target->is_attached)
        return start_run(adapter->loop, target->plan, dap_target_run(target), &target->context,
                         error);
    struct session *session = session_attach(adapter->loop, &target->agent, failure_explain, error);
    return session ? g_memdup2(&(struct started){.session = session}, sizeof(struct started))
                   : NULL;
}

bool dap_open_session(struct dap_adapter *adapter, GError **error)
{
    struct dap_target *target = adapter->target;
    target->started = start(adapter, error);
    if (!target->started)
        return false;
    adapter->session = target->started->session;
    target->phase = PHASE_OPENING;
    session_settings(adapter->session)->library_depth =
        json_is_true(json_get(target->configuration, "libraryDepth"));
    dap_open_console(adapter, target->context.directory);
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
    started_destroy(g_steal_pointer(&adapter->target->started));
}
