// fueldbg test: runs a project's tests, and explains each failure.
#include <stdio.h>

#include "common/json_writer.h"
#include "common/terminal.h"
#include "common/text.h"
#include "host/build/ahead.h"
#include "host/build/package.h"
#include "host/cli/debug.h"
#include "host/cli/launch_options.h"
#include "host/cli/results.h"
#include "host/report/run_page.h"
#include "host/run/junit.h"
#include "host/run/suite.h"

struct testing {
    const struct cli_args *args;
    GPtrArray *plans;
    unsigned plans_with_tests;
    struct suite *suite;
    struct junit *junit;   // or NULL
    struct run_page *page; // or NULL
    bool command_failed;
    bool user_quit;
};

static bool run_current(struct testing *testing, GError **error)
{
    const struct cli_args *args = testing->args;
    struct suite *suite = testing->suite;
    const char *name = suite_current_name(suite);
    g_autofree char *shown = text_one_line(name);
    g_autofree char *heading = g_strdup_printf("---- %s ----", shown);
    bool is_named = cli_value(args, "name");
    struct debug_request request = {.start = is_named ? DEBUG_AS_ASKED : DEBUG_AT_FAILURE,
                                    .name = name,
                                    .heading = is_named ? NULL : heading,
                                    .never_prompts = testing->user_quit || testing->page ||
                                                     cli_flag(args, "watch"),
                                    .needs_record = testing->junit,
                                    .record = suite_take_record(suite)};
    g_auto(debug_result) result = {0};
    if (!debug_launch(args, suite_current_plan(suite), suite_current(suite), &request, &result,
                      error))
        return error_prefix(error, "test %s: ", shown);
    testing->command_failed |= result.command_failed;
    testing->user_quit |= result.quit;
    if (testing->junit)
        junit_add(testing->junit, result.record);
    if (testing->page)
        run_page_add(testing->page, suite_current_plan(suite), result.record, name);
    g_autofree char *verdict = verdict_text(suite_current(suite), name, &result.verdict);
    if (!cli_flag(args, "json"))
        printf("%s\n%s", verdict, result.used_heading ? "\n" : "");
    suite_conclude(suite, &result.verdict);
    return true;
}

// Those that the suite has so far.
static bool run_tests(struct testing *testing, GError **error)
{
    while (suite_current(testing->suite)) {
        if (!run_current(testing, error))
            return false;
    }
    return true;
}

static void print_summary(const struct suite *suite)
{
    struct suite_tally tally = suite_tally(suite);
    g_autofree char *summary = suite_summary(suite);
    puts(summary);
    g_autofree char *name = text_one_line(tally.first_failed ?: "");
    if (tally.passed + tally.failed + tally.unfinished > 1 && tally.first_failed)
        printf("To step through one: fueldbg test --name %s\n", name);
}

static void print_summary_json(const struct suite *suite)
{
    struct suite_tally tally = suite_tally(suite);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(line);
    json_begin_object(writer, NULL);
    json_put_string(writer, "type", "summary");
    json_begin_object(writer, "tests");
    json_put_u64(writer, "passed", tally.passed);
    json_put_u64(writer, "failed", tally.failed);
    json_put_u64(writer, "filtered", tally.filtered);
    json_end_object(writer);
    json_end_object(writer);
    puts(line->str);
}

// Gives the exit status.
static int conclude(const struct testing *testing, GError **error)
{
    (cli_flag(testing->args, "json") ? print_summary_json : print_summary)(testing->suite);
    fflush(stdout);
    if (testing->junit && !junit_write(testing->junit, cli_value(testing->args, "junit"), error))
        return 1;
    if (testing->page &&
        !run_page_write(testing->page, NULL, cli_value(testing->args, "html"), error))
        return 1;
    return suite_exit_status(testing->suite) ?: testing->command_failed;
}

// The first tests wait for those of a second package, as their names then need the package's.
static bool take_plan(void *user, struct launch_plan *plan, GError **error)
{
    struct testing *testing = user;
    g_ptr_array_add(testing->plans, plan);
    suite_add(testing->suite, plan);
    testing->plans_with_tests += plan->run_count > 0;
    bool ok = testing->plans_with_tests < 2 || run_tests(testing, error);
    fflush(stdout);
    return ok;
}

static int run_once(const struct cli_args *args, GError **error)
{
    g_autoptr(GPtrArray) plans =
        g_ptr_array_new_with_free_func((GDestroyNotify)launch_plan_destroy);
    g_autoptr(suite) suite = suite_create(&launch_terminal_context);
    g_autoptr(junit) junit = cli_value(args, "junit") ? junit_create() : NULL;
    g_autoptr(run_page) page = cli_value(args, "html") ? run_page_create() : NULL;
    struct testing testing = {
        .args = args, .plans = plans, .suite = suite, .junit = junit, .page = page};
    if (!cli_value(args, "name"))
        suite_run_ahead(suite, result_details(args));
    struct launch_parts parts = {.take = take_plan, .user = &testing};
    struct launch_plan *rest = launch_prepare_tests(args, &parts, error);
    return rest && take_plan(&testing, rest, error) && run_tests(&testing, error)
               ? conclude(&testing, error)
               : 1;
}

// Ends only for a mistake on the command line, or when nobody reads the results any more.
static int watch(const struct cli_args *args, GError **error)
{
    const char *operand = cli_operand(args, 0) ?: ".";
    bool is_path = g_file_test(operand, G_FILE_TEST_EXISTS);
    if (is_path && !manifest_names_project(operand))
        return error_usage(error, "--watch needs a package or a workspace, which %s is not",
                           operand);
    g_autofree char *root = package_find_root(is_path ? operand : ".", error);
    const char *state = cli_value(args, "state"), *chain = cli_value(args, "chain");
    const char *const given[] = {state ?: chain, chain, NULL};
    if (!root)
        return 1;
    // First, so that a save during a run is not missed.
    g_autoptr(saves) saves = saves_note(root, given);
    for (g_autoptr(GError) failure = NULL;;) {
        if (!failure)
            run_once(args, &failure);
        if (g_error_matches(failure, error_domain(), ERROR_USAGE))
            return error_usage(error, "%s", failure->message);
        if (failure)
            terminal_print(stderr, "fueldbg: %s\n", failure->message);
        if (fflush(stdout) != 0 || ferror(stdout))
            return 1;
        fputs("Waiting for a file to be saved. Ctrl-C ends.\n\n", stderr);
        g_clear_error(&failure);
        build_next_save(launch_build_request(args, root, true), saves,
                        launch_context_from_args(args), &failure);
    }
}

static int run(const struct cli_args *args, GError **error)
{
    if (!debug_check_options(args, error))
        return 1;
    return cli_flag(args, "watch") ? watch(args, error) : run_once(args, error);
}

static const struct cli_option options[] = {
    {"watch", 0, NULL, "run again whenever a source or manifest is saved, and never prompt"},
    {"junit", 0, "FILE", "write the results as JUnit XML, for a CI service"},
    {0},
};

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
        "seen to fail, and 1 if one was left before its end.\n"
        "\n"
        "With --node, each test runs on the state of that chain. Nothing is sent.",
    .example = "fueldbg test\n"
               "fueldbg test --name deposits_then_withdraws -ex 'break credit' -ex continue",
    .options = {launch_build_options, launch_test_options, launch_chain_options,
                launch_node_options, launch_fork_options, result_options, options, debug_options},
    .max_operands = 1,
    .outputs = {{.option = "junit"}, {.option = "html"}},
    .run = run,
};
