#include "host/start/start.h"

#include "host/failure/failure.h"
#include "host/find/finder.h"

struct started *start_run(uv_loop_t *loop, const struct launch_plan *plan,
                          const struct launch_run *run, const struct launch_context *context,
                          GError **error)
{
    g_autoptr(started) started = g_new0(struct started, 1);
    started->process = launch_start(run, context, error);
    if (!started->process)
        return NULL;
    g_autoptr(GPtrArray) models = launch_run_models(plan, run);
    struct session_options options = {
        .address = started->process->address,
        .token = started->process->token,
        .models = (const struct model *const *)models->pdata,
        .model_count = models->len,
        .abis = plan->abis,
        .abi_count = plan->abi_count,
        .source = finder_source(plan->finder),
        .tested_contract = run->contract,
    };
    started->session = session_attach(loop, &options, failure_explain, error);
    return started->session ? g_steal_pointer(&started) : NULL;
}

void started_destroy(struct started *started)
{
    if (!started)
        return;
    session_destroy(started->session);
    launch_process_destroy(started->process);
    g_free(started);
}
