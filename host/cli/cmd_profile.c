#include <inttypes.h>
#include <stdio.h>

#include "common/file.h"
#include "common/text.h"
#include "host/cli/launch_options.h"
#include "host/cli/results.h"
#include "host/cli/survey.h"
#include "host/report/folded.h"
#include "host/report/html.h"
#include "host/report/json.h"
#include "host/report/profile_text.h"
#include "host/report/snapshot.h"

enum {
    DEFAULT_TOP = 15,
    FOLDED_SIZE_LIMIT = 256 << 20,
    SNAPSHOT_SIZE_LIMIT = 64 << 20,
    MOST_TOLERANCE = 10000
};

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

// Each is NULL unless it is wanted.
struct depths {
    struct profile *application, *library;
};

static void add_to_depths(void *user, const struct report *report)
{
    const struct depths *depths = user;
    if (depths->application)
        profile_add_run(depths->application, report);
    if (depths->library)
        profile_add_run(depths->library, report);
}

static bool present(const struct cli_args *args, const struct survey *survey, struct depths depths,
                    const GArray *methods, size_t top, GError **error)
{
    const struct report *report = survey->report;
    bool library_depth = cli_flag(args, "library");
    const struct profile *profile = library_depth ? depths.library : depths.application;
    g_autoptr(GString) folded = g_string_new(NULL);
    const char *before = cli_value(args, "compare"), *folded_path = cli_value(args, "folded");
    if (before || folded_path)
        folded_append(folded, profile);

    g_autoptr(GString) out = g_string_new(NULL);
    text_append_one_line(out, survey->title, -1);
    g_string_append_printf(out, ": %" PRIu64 " gas in %" PRIu64 " instructions\n",
                           profile->whole.gas, profile->whole.instructions);
    if (cli_flag(args, "json")) {
        profile_append_json(g_string_truncate(out, 0), report, profile);
    } else if (before) {
        if (!append_comparison(out, before, folded->str, top, error))
            return false;
    } else if (!cli_value(args, "check")) {
        methods_append_table(out, methods, top);
        profile_append_tables(out, report, profile, top);
    }
    fputs(out->str, stdout);
    fflush(stdout);

    const char *html_path = cli_value(args, "html");
    struct html_page page = {.report = report,
                             .title = survey->title,
                             .library_depth = library_depth,
                             .application_profile = depths.application,
                             .library_profile = depths.library};
    return (!folded_path || file_write(folded_path, folded->str, folded->len, error)) &&
           (!html_path || html_write(&page, html_path, error));
}

// A test has its package's name too, so that it reads the same whatever else runs.
static void add_run(void *snapshot, const struct run_record *record,
                    G_GNUC_UNUSED const char *shown)
{
    static const char *const kinds[] = {[LAUNCH_RUN_TEST] = "test",
                                        [LAUNCH_RUN_SCRIPT] = "script",
                                        [LAUNCH_RUN_PREDICATE] = "predicate"};
    const struct launch_run *run = record->run;
    g_autofree char *name = run_is_test(run) && run->package
                                ? g_strconcat(run->package, "::", run->name, NULL)
                                : g_strdup(run->name);
    snapshot_add_run(snapshot, run->kind < G_N_ELEMENTS(kinds) ? kinds[run->kind] : "transaction",
                     name, record->verdict.outcome.gas_used,
                     record->verdict.kind == VERDICT_FAILED);
}

static struct gas_snapshot *read_snapshot(const char *path, GError **error)
{
    size_t size = 0;
    g_autofree char *text = file_read(path, SNAPSHOT_SIZE_LIMIT, &size, error);
    struct gas_snapshot *snapshot = text ? snapshot_parse(text, size, error) : NULL;
    if (text && !snapshot)
        error_prefix(error, "%s: ", path);
    return snapshot;
}

static bool write_snapshot(const struct gas_snapshot *snapshot, const char *path, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    snapshot_append_lines(text, snapshot);
    return file_write(path, text->str, text->len, error);
}

static bool check(const struct cli_args *args, const struct gas_snapshot *before,
                  const struct gas_snapshot *now, double tolerance, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);
    bool holds = snapshot_check(before, now, tolerance, out, error);
    fputs(out->str, cli_flag(args, "json") ? stderr : stdout);
    fflush(stdout);
    return holds || error_prefix(error, "%s: ", cli_value(args, "check"));
}

static bool check_options(const struct cli_args *args, GError **error)
{
    if (cli_flag(args, "json") && cli_value(args, "compare"))
        return error_usage(error, "--compare prints a table, and cannot be used with --json");
    if (cli_value(args, "snapshot") && cli_value(args, "check"))
        return error_usage(error,
                           "give --snapshot to write the file or --check to read it, not both");
    return !cli_value(args, "tolerance") || cli_value(args, "check") ||
           error_usage(error, "--tolerance needs --check");
}

static int run(const struct cli_args *args, GError **error)
{
    uint64_t top = DEFAULT_TOP;
    double tolerance;
    if (!cli_number(args, "top", &top, error) || !check_options(args, error) ||
        !survey_read_percent(args, "tolerance", MOST_TOLERANCE, &tolerance, error))
        return EXIT_FAILURE;
    const char *checked = cli_value(args, "check"), *written = cli_value(args, "snapshot");
    g_autoptr(gas_snapshot) before = checked ? read_snapshot(checked, error) : NULL;
    if (checked && !before)
        return EXIT_FAILURE;

    g_autoptr(gas_snapshot) now = snapshot_create();
    bool has_page = cli_value(args, "html"), is_deep = cli_flag(args, "library");
    g_autoptr(profile) application = has_page || !is_deep ? profile_create(false) : NULL;
    g_autoptr(profile) library = has_page || is_deep ? profile_create(true) : NULL;
    struct depths depths = {application, library};
    g_autoptr(survey) survey =
        survey_create(args, LAUNCH_ANY_TO_COUNT, (struct report_watcher){add_to_depths, &depths},
                      (struct report_listener){.take = add_run, .user = now}, error);
    if (!survey)
        return EXIT_FAILURE;
    g_autoptr(GArray) methods = method_table_costs(survey->report->methods);
    for (guint i = 0; i < methods->len; i++)
        snapshot_add_method(now, &g_array_index(methods, struct method_cost, i));
    return !(present(args, survey, depths, methods, top ? top : SIZE_MAX, error) &&
             (!written || write_snapshot(now, written, error)) &&
             (!before || check(args, before, now, tolerance, error)));
}

static const struct cli_option options[] = {
    {"folded", 0, "FILE", "write folded stacks, weighted by gas"},
    {"html", 0, "FILE", "write a page with a flame graph and heat on the lines"},
    {"compare", 0, "FILE", "show what changed since the run that wrote these folded stacks"},
    {"snapshot", 0, "FILE", "write the gas of each method and run, as a text to commit"},
    {"check", 0, "FILE", "exit with 1, and name them, if any grew since that snapshot"},
    {"tolerance", 0, "PERCENT", "let --check pass growth of up to this much"},
    {"library", 0, NULL, "unfold the standard library and generated code"},
    {"top", 0, "N", "rows in each table; 0 for all (default 15)"},
    JSON_OPTION,
    {0},
};

const struct cli_command cmd_profile = {
    .name = "profile",
    .summary = "Count gas and instructions by method, function, line and stack",
    .operands = "[DIR | OBJECT | TX]... [ARGUMENT]...",
    .description =
        "Runs a script's or predicate's main, the tests chosen with --name or --filter, a\n"
        "transaction file, a saved replay or, with --node, a transaction id. A contract\n"
        "or library runs all its tests, and so does a workspace with a tested contract.\n"
        "The counts are exact, and add up to the gas used. Several inputs are merged.",
    .example = "fueldbg profile --name deposits_then_withdraws --html gas.html\n"
               "fueldbg profile --folded before.txt\n"
               "fueldbg profile --compare before.txt\n"
               "fueldbg profile --check gas.txt --tolerance 2",
    .options = {options, launch_build_options, launch_test_options, launch_chain_options,
                launch_node_options},
    .max_operands = CLI_ANY_NUMBER,
    .outputs = {{.option = "folded", .renews = "compare"},
                {.option = "html"},
                {.option = "snapshot"}},
    .run = run,
};
