#include "host/report/record.h"

#include "common/opcode.h"
#include "host/link/link.h"
#include "host/report/recording.h"
#include "host/run/suite.h"

// The jump to a test is no part of the function whose first instruction it replaces.
static void count_jump_as_prelude(struct link_profile *profile, const struct launch_run *run)
{
    for (guint i = 0; run->jump && run->jump != run->entry && i < profile->samples->len; i++) {
        struct link_profile_site *site =
            &g_array_index(profile->samples, struct link_profile_site, i);
        // As it leads elsewhere, it is the last of any that share their figures.
        if (site->offset + site->more * INSTRUCTION_SIZE != run->jump || site->context != 0)
            continue;
        struct link_profile_site jump = *site;
        jump.offset = run->jump - INSTRUCTION_SIZE;
        jump.more = 0;
        if (site->more-- == 0)
            *site = jump;
        else
            g_array_append_val(profile->samples, jump);
    }
}

static void add_calls(struct report *report, const struct link_profile *profile,
                      struct report_program *const *programs)
{
    for (guint i = 0; i < profile->calls->len; i++) {
        const struct link_profile_call *call =
            &g_array_index(profile->calls, struct link_profile_call, i);
        struct b256 contract =
            b256_load(g_array_index(profile->codes, struct fueldbg_mapping, call->contract).id);
        method_table_add(report->methods,
                         programs[call->code]->model ?: programs[call->contract]->model, &contract,
                         call->method, call->gas, call->has_returned);
    }
}

static void add_record(struct report *report, const struct run_record *record)
{
    struct link_profile *profile = record->profile;
    count_jump_as_prelude(profile, record->run);
    g_autofree struct report_program **programs =
        g_new(struct report_program *, profile->codes->len);
    for (guint i = 0; i < profile->codes->len; i++) {
        const struct run_code *code =
            run_record_code(record, g_array_index(profile->codes, struct fueldbg_mapping, i).id);
        programs[i] = code && code->model
                          ? report_add_model(report, code->model)
                          : report_add_unknown_code(report, code ? code->name : "unknown code");
    }
    report_add_run(report, profile, programs);
    add_calls(report, profile, programs);
    report->run_count++;
    report->failed_count += record->verdict.kind == VERDICT_FAILED;
    report->failed_tests += record->verdict.kind == VERDICT_FAILED && run_is_test(record->run);
}

bool report_add_plan(struct report *report, const struct launch_plan *plan,
                     struct report_listener listener, const struct launch_context *context,
                     GError **error)
{
    if (plan->run_count > 0 && plan->runs[0].model)
        report_add_model(report, plan->runs[0].model);
    for (size_t i = 0; i < plan->model_count; i++)
        report_add_model(report, plan->models[i]);
    if (plan->recording)
        return report_add_recording(report, plan, context, error);
    g_autoptr(suite) suite = suite_create(context);
    suite_run_ahead(suite, RUN_PROFILE | listener.details);
    suite_add(suite, plan);
    for (const struct launch_run *run; (run = suite_current(suite));) {
        g_autoptr(run_record) record = suite_record(suite, error);
        if (!record)
            return error_prefix(error, "%s: ", run->name);
        add_record(report, record);
        // A run that is counted cannot go back, which its failure's reason and frames may need.
        bool has_failed = record->verdict.kind == VERDICT_FAILED;
        g_autoptr(run_record) explained =
            has_failed ? run_execute(plan, run, listener.details, context, NULL) : NULL;
        const struct run_record *told = explained ?: record;
        if (listener.take)
            listener.take(listener.user, told, suite_current_name(suite));
        if (has_failed)
            launch_report(context, LAUNCH_NOTE, "%s %s%s", run->name, told->outcome,
                          run->should_revert ? ", which is not the revert that it expects" : "");
        suite_conclude(suite, &record->verdict);
    }
    return true;
}

char *report_title(const struct launch_plan *plan)
{
    if (plan->run_count == 1)
        return g_strdup(plan->runs[0].name);
    g_autofree char *project =
        plan->root ? g_path_get_basename(plan->root) : g_strdup(plan->runs[0].package);
    if (plan->recording)
        return g_strdup_printf("%u recorded call%s of %s", plan->entries->len,
                               plan->entries->len == 1 ? "" : "s", project);
    return g_strdup_printf("%zu tests of %s", plan->run_count, project);
}
