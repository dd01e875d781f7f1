#include "host/run/run.h"

#include "host/engine/surroundings.h"
#include "host/failure/failure.h"
#include "host/find/finder.h"
#include "host/link/loop.h"
#include "host/run/describe.h"
#include "host/run/trace.h"

struct live_run *run_attach(uv_loop_t *loop, const struct session_options *agent, GError **error)
{
    struct live_run live = {.session = session_attach(loop, agent, failure_explain, error)};
    return live.session ? g_memdup2(&live, sizeof live) : NULL;
}

struct live_run *run_start(uv_loop_t *loop, const struct launch_plan *plan,
                           const struct launch_run *run, const struct launch_context *context,
                           GError **error)
{
    g_autoptr(launch_process) process = launch_start(run, context, error);
    if (!process)
        return NULL;
    plan = launch_run_sources(plan, run);
    g_autoptr(GPtrArray) models = launch_run_models(plan, run);
    struct session_options options = {
        .address = process->address,
        .token = process->token,
        .models = (const struct model *const *)models->pdata,
        .model_count = models->len,
        .abis = plan->abis,
        .abi_count = plan->abi_count,
        .source = finder_source(plan->finder),
        .tested_contract = run->contract,
        .names = plan->names,
    };
    struct live_run *live = run_attach(loop, &options, error);
    if (live)
        live->process = g_steal_pointer(&process);
    return live;
}

void live_run_destroy(struct live_run *live)
{
    if (!live)
        return;
    session_destroy(live->session);
    launch_process_destroy(live->process);
    g_free(live);
}

static bool take_event(struct run_record *record, struct session *session,
                       const struct event *event, unsigned details, GError **error)
{
    if (event->kind == EVENT_LOST)
        return error_fail(error, "%s", event->text);
    if (event->kind == EVENT_OUTPUT) {
        struct run_output output = run_describe_output(session, event, record->arena);
        g_array_append_val(record->output, output);
    }
    if (event->kind != EVENT_STOPPED)
        return true;
    if (session_failure(session))
        g_ptr_array_add(record->failures, run_describe_failure(session, details & RUN_VARIABLES,
                                                               record->arena, record->values));
    return session_resume(session, &(struct motion){.kind = MOTION_CONTINUE}, error);
}

static void add_codes(struct run_record *record, struct session *session)
{
    id_names_add_all(record->names, session_id_names(session));
    const struct code *code;
    for (size_t i = 0; (code = session_nth_code(session, i)); i++)
        g_ptr_array_add(record->codes, run_describe_code(code, record->arena));
}

static bool add_profile(struct run_record *record, struct session *session, GError **error)
{
    record->profile = session_read_profile(session, error);
    return record->profile &&
           arena_adopt(record->arena, record->profile, (GDestroyNotify)link_profile_destroy);
}

struct run_record *run_finish(struct session *session, const struct launch_plan *plan,
                              const struct launch_run *run, unsigned details, GError **error)
{
    int64_t start = g_get_monotonic_time();
    g_autoptr(run_record) record = run_record_create(run, details);
    g_autoptr(tracer) tracer = details & RUN_CALLS ? tracer_create(record, session, plan) : NULL;
    session_settings(session)->profile = details & RUN_PROFILE;
    bool succeeded = !tracer || session_follow(session, tracer_follower(tracer), error);
    for (const struct event *event; succeeded && (event = session_wait_event(session));)
        succeeded = take_event(record, session, event, details, error);
    session_follow(session, NULL, NULL);
    if (!succeeded || (details & RUN_PROFILE && !add_profile(record, session, error)))
        return NULL;
    session_settings(session)->profile = false;
    if (tracer)
        tracer_end(tracer);
    add_codes(record, session);
    record->verdict = verdict_of_session(run, session);
    record->outcome = arena_strdup(record->arena, session_outcome(session)->text);
    const struct run_call *call =
        run && run->kind == LAUNCH_RUN_CALL ? run_record_first_call(record) : NULL;
    if (call && call->end == CALL_RETURNED) {
        g_autofree char *result = call->result ? value_text(call->result, NULL) : NULL;
        record->outcome =
            arena_printf(record->arena, "returned%s%s", result ? " " : "", result ?: "");
    }
    record->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    return g_steal_pointer(&record);
}

bool run_let_go(struct live_run *live, struct run_record *record,
                const struct launch_context *context, GError **error)
{
    struct launch_outcome outcome;
    if (record->run->kind != LAUNCH_RUN_PREDICATE)
        return true;
    if (!session_detach(live->session, error) ||
        !launch_process_outcome(live->process, context, &outcome, error))
        return false;
    record->verdict.outcome.gas_used = outcome.gas_used;
    return true;
}

struct run_record *run_execute(const struct launch_plan *plan, const struct launch_run *run,
                               unsigned details, const struct launch_context *context,
                               GError **error)
{
    g_autoptr(uv_loop_t) loop = loop_create(error);
    g_autoptr(live_run) live = loop ? run_start(loop, plan, run, context, error) : NULL;
    g_autoptr(run_record) record =
        live ? run_finish(live->session, plan, run, details, error) : NULL;
    return record && run_let_go(live, record, context, error) ? g_steal_pointer(&record) : NULL;
}

struct run_record *run_record_so_far(struct session *session, const struct launch_plan *plan,
                                     const struct launch_run *run, unsigned details, GError **error)
{
    g_autoptr(run_record) record = run_record_create(run, details);
    g_autoptr(tracer) tracer = tracer_create(record, session, plan);
    if (!session_retrace(session, tracer_follower(tracer), error))
        return NULL;
    tracer_end(tracer);
    add_codes(record, session);
    if (session_state(session) == SESSION_ENDED)
        record->outcome = arena_strdup(record->arena, session_outcome(session)->text);
    return g_steal_pointer(&record);
}
