#include <stdio.h>

#include "common/file.h"
#include "host/build/package.h"
#include "host/cli/launch_options.h"
#include "host/cli/results.h"
#include "host/cli/survey.h"
#include "host/find/below.h"
#include "host/forc/files/modules.h"
#include "host/report/coverage/lcov.h"
#include "host/report/coverage/text.h"
#include "host/report/html.h"
#include "host/report/json.h"
#include "host/run/suite.h"

static bool write_lcov(const struct report *report, const struct coverage *coverage,
                       const char *path, GError **error)
{
    g_autoptr(GString) lcov = g_string_new(NULL);
    coverage_append_lcov(lcov, report, coverage);
    return file_write(path, lcov->str, lcov->len, error);
}

static void add_files(struct report *report, const struct package *package)
{
    g_autoptr(model) files = modules_read_package(package->directory);
    report_add_model(report, files);
}

// A suite that never deploys one of its programs has not covered it.
static void add_programs_below(struct report *report, const char *root, const char *only)
{
    g_autoptr(GPtrArray) packages = packages_find_below(root);
    for (guint i = 0; i < packages->len; i++) {
        const struct package *package = packages->pdata[i];
        if (package->kind != PROGRAM_LIBRARY && (!only || g_str_equal(only, package->name)))
            add_files(report, package);
    }
}

// A library with no tests gives no object, though its workspace has it to cover.
static bool add_members(struct report *report, const struct launch_plan *plan, const char *only,
                        GError **error)
{
    if (plan->recording)
        add_programs_below(report, plan->root, only);
    if (!plan->root || !manifest_is_in(plan->root) ||
        (plan->run_count > 0 && plan->runs[0].kind != LAUNCH_RUN_TEST))
        return true;
    g_autoptr(GPtrArray) members = package_load_members(plan->root, only, error);
    for (guint i = 0; members && i < members->len; i++)
        add_files(report, members->pdata[i]);
    return members;
}

static void note_idle_patterns(const struct report *report, const char *const *roots,
                               const char *option, const char *const *patterns)
{
    for (; *patterns; patterns++) {
        guint i = 0;
        while (i < report->files->len &&
               !coverage_pattern_matches(*patterns, roots, report_file_at(report, i)->source))
            i++;
        if (i == report->files->len)
            launch_report(&launch_terminal_context, LAUNCH_NOTE, "--%s %s matches no file", option,
                          *patterns);
    }
}

static void note_gaps(const struct coverage *coverage)
{
    for (guint i = 0; i < coverage->absent->len; i++)
        launch_report(&launch_terminal_context, LAUNCH_NOTE,
                      "module %s is not counted, as no debug object holds it",
                      (char *)coverage->absent->pdata[i]);
    if (coverage->totals.lines.unknown || coverage->totals.branches.unknown)
        launch_report(&launch_terminal_context, LAUNCH_NOTE,
                      "the compiler left no trace of what is `not known`; the totals do not count "
                      "it as run, and lcov leaves it out");
}

static bool present(const struct cli_args *args, const struct survey *survey,
                    const struct coverage *coverage, GError **error)
{
    const struct report *report = survey->report;
    g_autoptr(GString) out = g_string_new(NULL);
    (cli_flag(args, "json") ? coverage_append_json : coverage_append_summary)(out, report,
                                                                              coverage);
    fputs(out->str, stdout);
    fflush(stdout);
    note_gaps(coverage);

    struct html_page page = {.report = report,
                             .title = survey->title,
                             .library_depth = cli_flag(args, "library"),
                             .coverage = coverage};
    const char *lcov_path = cli_value(args, "lcov"), *html_path = cli_value(args, "html");
    return (!lcov_path || write_lcov(report, coverage, lcov_path, error)) &&
           (!html_path || html_write(&page, html_path, error));
}

static struct coverage *cover(const struct cli_args *args, const struct survey *survey,
                              GError **error)
{
    struct report *report = survey->report;
    g_autofree const char **roots = g_new0(const char *, survey->plans->len + 1);
    for (guint i = 0, count = 0; i < survey->plans->len; i++) {
        const struct launch_plan *plan = survey->plans->pdata[i];
        if (!add_members(report, plan, cli_value(args, "package"), error))
            return NULL;
        if (plan->root)
            roots[count++] = plan->root;
    }
    g_autofree const char **include = cli_values(args, "include");
    g_autofree const char **exclude = cli_values(args, "exclude");
    note_idle_patterns(report, roots, "include", include);
    note_idle_patterns(report, roots, "exclude", exclude);
    g_autoptr(coverage) coverage = coverage_create(
        report, &(struct coverage_choice){roots, cli_flag(args, "library"), include, exclude});
    if (coverage->files->len > 0)
        return g_steal_pointer(&coverage);
    if (report->files->len == 0)
        return error_null(error, "none of the code that ran has source; name its object with -e");
    return error_null(error, "there is nothing to cover: the %s hold no function but tests",
                      *include || *exclude ? "chosen files" : "program's own files");
}

static bool check_least(struct fraction lines, double percent, GError **error)
{
    return 100.0 * (double)lines.hit / (double)lines.all >= percent ||
           error_fail(error, "%zu of %zu lines ran, which is under %g%%", lines.hit, lines.all,
                      percent);
}

static int run(const struct cli_args *args, GError **error)
{
    double least;
    if (!survey_read_percent(args, "fail-under", 100, &least, error))
        return EXIT_FAILURE;
    enum launch_goal goal = cli_flag(args, "main") ? LAUNCH_PROGRAM : LAUNCH_TESTS_OR_TRANSACTION;
    g_autoptr(survey) survey =
        survey_create(args, goal, (struct report_watcher){0}, (struct report_listener){0}, error);
    g_autoptr(coverage) coverage = survey ? cover(args, survey, error) : NULL;
    if (!coverage || !present(args, survey, coverage, error) ||
        !check_least(coverage->totals.lines, least, error))
        return EXIT_FAILURE;
    size_t failed = survey->report->failed_tests;
    if (!cli_value(args, "fail-under") || failed == 0)
        return EXIT_SUCCESS;
    fprintf(stderr, "error: enough lines ran, but %zu test%s failed\n", failed,
            failed == 1 ? "" : "s");
    return EXIT_TEST_FAILED;
}

static const struct cli_option options[] = {
    {"lcov", 0, "FILE", "write an lcov tracefile, for genhtml and CI services"},
    {"html", 0, "FILE", "write a page with the misses, and counts on lines and instructions"},
    {"main", 0, NULL, "run a script's or predicate's main, not its tests"},
    {"library", 0, NULL, "also cover the standard library and fetched dependencies"},
    {"include", 0, "PATTERN", "cover only these packages, folders or files; may be repeated"},
    {"exclude", 0, "PATTERN", "leave these out; may be repeated"},
    {"fail-under", 0, "PERCENT",
     "exit with 1 if fewer of the lines ran, else with 101 if a test failed"},
    JSON_OPTION,
    {0},
};

const struct cli_command cmd_coverage = {
    .name = "coverage",
    .summary = "Show which lines, functions and branches the tests reach",
    .operands = "[DIR | OBJECT | TX]... [ARGUMENT]...",
    .description =
        "Runs all of a project's tests, or else a transaction file, a saved replay or, with\n"
        "--node, a transaction id. A test that fails counts as far as it ran.\n"
        "Several inputs are merged.",
    .example = "fueldbg coverage --lcov lcov.info --html coverage.html\n"
               "fueldbg coverage . swap.replay --fail-under 90",
    .options = {options, launch_build_options, launch_test_options, launch_chain_options,
                launch_node_options},
    .max_operands = CLI_ANY_NUMBER,
    .outputs = {{.option = "lcov"}, {.option = "html"}},
    .run = run,
};
