#include <inttypes.h>
#include <stdio.h>

#include "common/file.h"
#include "common/text.h"
#include "host/cli/launch_options.h"
#include "host/cli/results.h"
#include "host/report/folded.h"
#include "host/report/html.h"
#include "host/report/json.h"
#include "host/report/profile_text.h"

enum { DEFAULT_TOP = 15, FOLDED_SIZE_LIMIT = 256 << 20 };

static bool append_comparison(GString *out, const char *path, const char *folded, size_t top,
                              GError **error)
{
    size_t size = 0;
    g_autofree char *before = file_read(path, FOLDED_SIZE_LIMIT, &size, error);
    if (before && !g_utf8_validate_len(before, size, NULL))
        return error_fail(error, "%s is not UTF-8 text", path);
    return before && (folded_append_comparison(out, before, folded, top, error) ||
                      error_prefix(error, "%s: ", path));
}

static bool present(const struct cli_args *args, const struct report *report, const char *title,
                    size_t top, GError **error)
{
    bool library_depth = cli_flag(args, "library");
    g_autoptr(profile) profile = profile_create(report, library_depth);
    g_autofree char *summary = g_strdup_printf("%" PRIu64 " gas in %" PRIu64 " instructions",
                                               profile->whole.gas, profile->whole.instructions);
    g_autoptr(GString) folded = g_string_new(NULL);
    const char *before = cli_value(args, "compare"), *folded_path = cli_value(args, "folded");
    if (before || folded_path)
        folded_append(folded, profile);

    g_autoptr(GString) out = g_string_new(NULL);
    text_append_one_line(out, title, -1);
    g_string_append_printf(out, ": %s\n", summary);
    if (cli_flag(args, "json"))
        profile_append_json(g_string_truncate(out, 0), report, profile);
    else if (!before)
        profile_append_tables(out, report, profile, top);
    else if (!append_comparison(out, before, folded->str, top, error))
        return false;
    fputs(out->str, stdout);
    fflush(stdout);

    const char *html_path = cli_value(args, "html");
    struct html_page page = {.report = report,
                             .title = title,
                             .summary = summary,
                             .library_depth = library_depth,
                             .with_profile = true};
    return (!folded_path || file_write(folded_path, folded->str, folded->len, error)) &&
           (!html_path || html_write(&page, html_path, error));
}

static int run(const struct cli_args *args, GError **error)
{
    uint64_t top = DEFAULT_TOP;
    if (!cli_number(args, "top", &top, error))
        return EXIT_FAILURE;
    if (cli_flag(args, "json") && cli_value(args, "compare"))
        return error_usage(error, "--compare prints a table, and cannot be used with --json");
    g_autoptr(launch_plan) plan = launch_prepare_from_args(args, LAUNCH_ANY, error);
    g_autoptr(report) report = report_create();
    if (!plan ||
        !report_add_plan(report, plan, result_listener(args), &launch_terminal_context, error))
        return EXIT_FAILURE;
    g_autofree char *title = report_title(plan);
    return !present(args, report, title, top ? top : SIZE_MAX, error);
}

static const struct cli_option options[] = {
    {"folded", 0, "FILE", "write folded stacks, weighted by gas"},
    {"html", 0, "FILE", "write a page with a flame graph and heat on the lines"},
    {"compare", 0, "FILE", "show what changed since the run that wrote these folded stacks"},
    {"library", 0, NULL, "unfold the standard library and generated code"},
    {"top", 0, "N", "rows in each table; 0 for all (default 15)"},
    JSON_OPTION,
    {0},
};

const struct cli_command cmd_profile = {
    .name = "profile",
    .summary = "Count gas and instructions by function, line and stack",
    .operands = "[DIR | OBJECT | TX] [ARGUMENT]...",
    .description =
        "Runs a script's or predicate's main, the tests chosen with --name or --filter, a\n"
        "transaction file, a saved replay or, with --node, a transaction id. A contract\n"
        "or library runs all its tests. The counts are exact, and add up to the gas used.",
    .example = "fueldbg profile --name deposits_then_withdraws --html gas.html\n"
               "fueldbg profile --folded before.txt\n"
               "fueldbg profile --compare before.txt",
    .options = {options, launch_build_options, launch_test_options, launch_chain_options,
                launch_node_options},
    .max_operands = CLI_ANY_NUMBER,
    .outputs = {{.option = "folded", .renews = "compare"}, {.option = "html"}},
    .run = run,
};
