// fueldbg test: runs a project's tests, and explains each failure.
#include <stdio.h>

#include "common/text.h"
#include "host/cli/debug.h"
#include "host/cli/launch_options.h"
#include "host/cli/rehearsal.h"

struct tally {
    struct verdict_tally verdicts;
    char *first_failed; // its name
    bool command_failed;
    bool user_quit;
};

static char *name_of(const struct launch_plan *plan, const struct launch_run *test)
{
    bool has_packages =
        g_strcmp0(plan->runs[0].package, plan->runs[plan->run_count - 1].package) != 0;
    g_autofree char *name =
        has_packages ? g_strconcat(test->package, "::", test->name, NULL) : g_strdup(test->name);
    return text_one_line(name);
}

// A failure at which the user wants to stop has to run again.
static bool is_enough(const struct rehearsal *rehearsal, const struct cli_args *args,
                      const struct debug_request *request)
{
    return rehearsal && (rehearsal->verdict.kind == VERDICT_PASSED ||
                         !debug_is_attended(args, request->never_prompts));
}

static struct debug_result show_rehearsal(const struct rehearsal *rehearsal, const char *heading)
{
    GArray *output = rehearsal->output;
    if (output->len > 0)
        puts(heading);
    for (guint i = 0; i < output->len; i++) {
        const struct debug_line *line = &g_array_index(output, struct debug_line, i);
        debug_print(line->is_message, line->text);
    }
    return (struct debug_result){.verdict = rehearsal->verdict, .used_heading = output->len > 0};
}

static bool run_test(const struct cli_args *args, const struct launch_plan *plan,
                     const struct launch_run *test, const struct rehearsal *rehearsal,
                     struct tally *tally, GError **error)
{
    g_autofree char *name = name_of(plan, test);
    g_autofree char *heading = g_strdup_printf("---- %s ----", name);
    bool is_named = cli_value(args, "name");
    struct debug_request request = {.start = is_named ? DEBUG_AS_ASKED : DEBUG_AT_FAILURE,
                                    .test = test,
                                    .heading = is_named ? NULL : heading,
                                    .never_prompts = tally->user_quit};
    struct debug_result result;
    if (is_enough(rehearsal, args, &request))
        result = show_rehearsal(rehearsal, heading);
    else if (!debug_launch(args, plan, test, &request, &result, error))
        return error_prefix(error, "test %s: ", name);
    tally->verdicts.of[result.verdict.kind]++;
    tally->command_failed |= result.command_failed;
    tally->user_quit |= result.quit;
    g_autofree char *verdict = verdict_text(test, name, &result.verdict);
    puts(verdict);
    if (result.used_heading)
        puts("");
    if (result.verdict.kind == VERDICT_FAILED && !tally->first_failed)
        tally->first_failed = g_steal_pointer(&name);
    return true;
}

static void print_summary(const struct launch_plan *plan, const struct tally *tally)
{
    g_autofree char *summary = verdict_summary(&tally->verdicts);
    fputs(summary, stdout);
    if (plan->filtered_count)
        printf("; %zu filtered out", plan->filtered_count);
    puts("");
    if (plan->run_count > 1 && tally->first_failed)
        printf("To step through one: fueldbg test --name %s\n", tally->first_failed);
}

static bool run_tests(const struct cli_args *args, const struct launch_plan *plan,
                      struct tally *tally, GError **error)
{
    g_autoptr(rehearsals) ahead = cli_value(args, "name") ? NULL : rehearsals_start(args, plan);
    for (size_t i = 0; i < plan->run_count; i++) {
        const struct rehearsal *rehearsal = ahead ? rehearsals_take(ahead, i) : NULL;
        if (!run_test(args, plan, &plan->runs[i], rehearsal, tally, error))
            return false;
    }
    return true;
}

static int run(const struct cli_args *args, GError **error)
{
    struct launch_plan *plan = launch_prepare_from_args(args, LAUNCH_TESTS, error);
    if (!plan)
        return 1;
    struct tally tally = {0};
    bool succeeded = run_tests(args, plan, &tally, error);
    if (succeeded)
        print_summary(plan, &tally);
    launch_plan_destroy(plan);
    g_free(tally.first_failed);
    return verdict_exit_status(&tally.verdicts) ?: tally.command_failed;
}

const struct cli_command cmd_test = {
    .name = "test",
    .summary = "Run a project's tests, and explain or debug those that fail",
    .operands = "[DIR | FILTER]",
    .description =
        "Gives the verdicts and gas of `forc test`. Each failure comes with its reason, source\n"
        "line, backtrace and variables, and on a terminal with a prompt at that instruction.\n"
        "As in `forc test`, a word that is no path takes the tests whose names contain it.\n"
        "\n"
        "With --name, and a terminal or commands, the test waits before its first instruction.\n"
        "Without it, the commands run at each failure. The exit status is 101 if a test was\n"
        "seen to fail, and 1 if one was left before its end.",
    .example = "fueldbg test\n"
               "fueldbg test --name deposits_then_withdraws -ex 'break credit' -ex continue",
    .options = {launch_build_options, launch_test_options, launch_chain_options, debug_options},
    .max_operands = 1,
    .run = run,
};
