#include <stdio.h>

#include "common/file.h"
#include "host/cli/launch_options.h"
#include "host/report/coverage_text.h"
#include "host/report/html.h"
#include "host/report/record.h"

static bool write_lcov(const struct report *report, const struct coverage *coverage,
                       const char *path, GError **error)
{
    g_autoptr(GString) lcov = g_string_new(NULL);
    coverage_append_lcov(lcov, report, coverage);
    return file_write(path, lcov->str, lcov->len, error);
}

static bool present(const struct cli_args *args, const struct launch_plan *plan,
                    const struct report *report, GError **error)
{
    bool library_depth = cli_flag(args, "library");
    g_autoptr(coverage) coverage = coverage_create(report, plan->root, library_depth);
    if (coverage->files->len == 0)
        return error_fail(error, "none of the code that ran has source; name its object with -e");
    g_autoptr(GString) out = g_string_new(NULL);
    coverage_append_summary(out, report, coverage);
    fputs(out->str, stdout);
    fflush(stdout);

    g_autofree char *title = report_title(plan);
    g_autofree char *summary = coverage_describe(&coverage->totals);
    struct html_page page = {.report = report,
                             .title = title,
                             .summary = summary,
                             .library_depth = library_depth,
                             .coverage = coverage};
    const char *lcov_path = cli_value(args, "lcov"), *html_path = cli_value(args, "html");
    return (!lcov_path || write_lcov(report, coverage, lcov_path, error)) &&
           (!html_path || html_write(&page, html_path, error));
}

static int run(const struct cli_args *args, GError **error)
{
    enum launch_goal goal = cli_flag(args, "main") ? LAUNCH_PROGRAM : LAUNCH_TESTS_OR_TRANSACTION;
    g_autoptr(launch_plan) plan = launch_prepare_from_args(args, goal, error);
    g_autoptr(report) report = plan ? report_record(plan, &launch_terminal_context, error) : NULL;
    return report && present(args, plan, report, error) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static const struct cli_option options[] = {
    {"lcov", 0, "FILE", "write an lcov tracefile, for genhtml and CI services"},
    {"html", 0, "FILE", "write a page with counts on the lines and instructions"},
    {"main", 0, NULL, "run a script's or predicate's main, not its tests"},
    {"library", 0, NULL, "also cover the standard library and other dependencies"},
    {0},
};

const struct cli_command cmd_coverage = {
    .name = "coverage",
    .summary = "Show which lines, functions and branches the tests reach",
    .operands = "[DIR | OBJECT | TX] [ARGUMENT]...",
    .description =
        "Runs all of a project's tests, or else a transaction file, a saved replay or, with\n"
        "--node, a transaction id. A test that fails counts as far as it ran.",
    .example = "fueldbg coverage --lcov lcov.info --html coverage.html",
    .options = {options, launch_build_options, launch_test_options, launch_chain_options,
                launch_node_options},
    .max_operands = CLI_ANY_NUMBER,
    .outputs = {{.option = "lcov"}, {.option = "html"}},
    .run = run,
};
