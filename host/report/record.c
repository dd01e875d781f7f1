#include "host/report/record.h"

#include "common/opcode.h"
#include "host/engine/inspect.h"
#include "host/link/link.h"
#include "host/link/loop.h"
#include "host/start/start.h"
#include "host/start/verdict.h"

static bool run_to_end(struct session *session, GError **error)
{
    *session_settings(session) =
        (struct session_settings){.stop_on_failure = true, .profile = true};
    for (const struct event *event; (event = session_wait_event(session));) {
        if (event->kind == EVENT_LOST)
            return error_fail(error, "%s", event->text);
        if (event->kind == EVENT_STOPPED &&
            !session_resume(session, &(struct motion){.kind = MOTION_CONTINUE}, error))
            return false;
    }
    return session_outcome(session) || error_fail(error, "the program did not reach its end");
}

// The jump to a test is no part of the function whose first instruction it replaces.
static void count_jump_as_prelude(struct link_profile *profile, const struct launch_run *run)
{
    for (guint i = 0; run->jump && run->jump != run->entry && i < profile->samples->len; i++) {
        struct link_profile_site *site =
            &g_array_index(profile->samples, struct link_profile_site, i);
        if (site->offset == run->jump && site->context == 0)
            site->offset -= INSTRUCTION_SIZE;
    }
}

static bool add_counts(struct report *report, struct session *session, const struct launch_run *run,
                       GError **error)
{
    g_autoptr(link_profile) profile = session_read_profile(session, error);
    if (!profile)
        return false;
    count_jump_as_prelude(profile, run);
    g_autofree struct report_program **programs =
        g_new(struct report_program *, profile->codes->len);
    for (guint i = 0; i < profile->codes->len; i++) {
        const struct code *code =
            session_find_code(session, g_array_index(profile->codes, struct fueldbg_mapping, i).id);
        programs[i] = code && code->model
                          ? report_add_model(report, code->model)
                          : report_add_unknown_code(report, code ? code->name : "unknown code");
    }
    report_add_run(report, profile, programs);
    return true;
}

static void report_failure(const struct launch_run *run, const struct outcome *outcome,
                           const struct launch_context *context)
{
    bool is_test = run->kind == LAUNCH_RUN_TEST;
    struct launch_outcome end = verdict_outcome(outcome);
    if (is_test ? !launch_test_passed(run, &end) : outcome->failed)
        launch_report(context, LAUNCH_NOTE, "%s %s%s", run->name, outcome->text,
                      run->should_revert ? ", which is not the revert that it expects" : "");
}

static bool record_run(struct report *report, uv_loop_t *loop, const struct launch_plan *plan,
                       const struct launch_run *run, const struct launch_context *context,
                       GError **error)
{
    g_autoptr(started) started = start_run(loop, plan, run, context, error);
    if (!started || !run_to_end(started->session, error) ||
        !add_counts(report, started->session, run, error))
        return error_prefix(error, "%s: ", run->name);
    report_failure(run, session_outcome(started->session), context);
    return true;
}

struct report *report_record(const struct launch_plan *plan, const struct launch_context *context,
                             GError **error)
{
    if (plan->run_count == 0)
        return error_null(error,
                          plan->filtered_count ? "no test matches" : "there are no tests to run");
    g_autoptr(uv_loop_t) loop = loop_create(error);
    if (!loop)
        return NULL;
    g_autoptr(report) report = report_create();
    if (plan->runs[0].model)
        report_add_model(report, plan->runs[0].model);
    for (size_t i = 0; i < plan->model_count; i++)
        report_add_model(report, plan->models[i]);
    for (size_t i = 0; i < plan->run_count; i++) {
        if (!record_run(report, loop, plan, &plan->runs[i], context, error))
            return NULL;
    }
    return g_steal_pointer(&report);
}

char *report_title(const struct launch_plan *plan)
{
    if (plan->run_count == 1)
        return g_strdup(plan->runs[0].name);
    g_autofree char *project =
        plan->root ? g_path_get_basename(plan->root) : g_strdup(plan->runs[0].package);
    return g_strdup_printf("%zu tests of %s", plan->run_count, project);
}
