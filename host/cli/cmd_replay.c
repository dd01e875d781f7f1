#include <inttypes.h>
#include <stdio.h>

#include "host/cli/debug.h"
#include "host/cli/launch_options.h"
#include "host/cli/results.h"
#include "host/launch/replay_file.h"
#include "host/recording/recording.h"
#include "host/recording/shelf.h"
#include "host/report/recording_list.h"
#include "host/report/recording_page.h"

static void print_heading(const struct launch_run *run, const struct replay *replay)
{
    printf(replay->is_dry_run ? "Transaction %s, not sent, as it would run in block %" PRIu64
                              : "Transaction %s in block %" PRIu64,
           run->name, replay->block.height);
    if (replay->earlier->len > 0)
        printf(", after %u other%s", replay->earlier->len, replay->earlier->len == 1 ? "" : "s");
    putchar('\n');
}

static void print_summary(const struct launch_run *run, const struct replay *replay)
{
    if (replay->heading)
        fputs(replay->heading, stdout);
    else
        print_heading(run, replay);
    if (replay->difference)
        printf("The receipts differ from the node's, so this may not be what happened there.\n");
    else if (replay->receipt_count == 0)
        printf("The node gave no receipts to compare with.\n");
    else
        printf("%s %zu receipts match the node's.\n",
               run->unchanged ? "Without the changes below, all" : "All", replay->receipt_count);
    if (replay->release != vm_release_latest())
        printf("It runs under the rules of fuel-vm %s.\n", replay->release->name);
    printf("%s\n", replay->remarks->str);
}

static void print_summary_json(const struct launch_run *run, const struct replay *replay)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(line);
    json_begin_object(writer, NULL);
    json_put_string(writer, "type", "replay");
    json_put_string(writer, "transaction", run->name);
    json_put_u64(writer, "block", replay->block.height);
    json_put_u64(writer, "earlier", replay->earlier->len);
    json_put_bool(writer, "sent", !replay->is_dry_run);
    json_put_string(writer, "vm", replay->release->name);
    json_put_u64(writer, "receipts", replay->receipt_count);
    json_put_string(writer, "difference", replay->difference);
    json_put_string(writer, "remarks", replay->remarks->str);
    json_end_object(writer);
    puts(line->str);
}

static bool save(const struct launch_plan *plan, const struct run_record *record, const char *path,
                 GError **error)
{
    g_autoptr(GPtrArray) models = run_record_models(record);
    if (!replay_save(plan, models, path, error))
        return false;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < models->len; i++) {
        const struct model *model = models->pdata[i];
        g_string_append_printf(names, "%s%s", i ? ", " : ", with the sources of ", model->name);
    }
    launch_report(&launch_terminal_context, LAUNCH_PROGRESS, "Saved %s%s", path, names->str);
    return true;
}

static bool on_record(const struct cli_args *args, const struct launch_plan *plan,
                      const struct run_record *record, GError **error)
{
    const char *path = cli_value(args, "save");
    if (path && !save(plan, record, path, error))
        return false;
    if (plan->replay)
        (cli_flag(args, "json") ? print_summary_json : print_summary)(record->run, plan->replay);
    return result_write_page(args, plan, record, error);
}

static bool wants_debugger(const struct cli_args *args)
{
    if (cli_flag(args, "calls"))
        return false;
    return !cli_flag(args, "save") || debug_has_commands(args) || cli_flag(args, "batch");
}

static int list(const struct cli_args *args, GError **error)
{
    g_autoptr(recording) recording = recording_open(cli_operand(args, 0), error);
    g_autoptr(launch_plan) plan =
        recording ? launch_prepare_from_args(args, LAUNCH_SOURCES, error) : NULL;
    if (!plan)
        return 1;
    (cli_flag(args, "json") ? recording_print_json : recording_print_list)(stdout, recording, plan);
    if (!recording->is_finished)
        launch_report(&launch_terminal_context, LAUNCH_NOTE, RECORDING_UNFINISHED);
    return 0;
}

// --html shows all of a recording, unless another option is about one of its entries.
static bool wants_whole_page(const struct cli_args *args)
{
    static const char *const general[] = {"html",  "list",          "json",  "object", "abi",
                                          "quiet", "build-profile", "batch", NULL};
    for (size_t i = 0; i < args->given_count; i++) {
        if (!g_strv_contains(general, args->given[i].option->name))
            return false;
    }
    return cli_value(args, "html") && recording_is_file(cli_operand(args, 0));
}

static int write_whole_page(const struct cli_args *args, GError **error)
{
    g_autoptr(launch_plan) plan =
        launch_prepare_from_args(args, LAUNCH_TESTS_OR_TRANSACTION, error);
    if (!plan ||
        !recording_page_write(plan, cli_value(args, "html"), &launch_terminal_context, error))
        return 1;
    (cli_flag(args, "json") ? recording_print_json : recording_print_list)(stdout, plan->recording,
                                                                           plan);
    return 0;
}

static int replay_one(const struct cli_args *args, GError **error)
{
    g_autoptr(launch_plan) plan = debug_check_options(args, error)
                                      ? launch_prepare_from_args(args, LAUNCH_TRANSACTION, error)
                                      : NULL;
    if (!plan)
        return 1;
    if (cli_value(args, "save") && !plan->replay)
        return error_usage(error, "--save needs a transaction that a node has run: give --node");
    if (cli_value(args, "save") && plan->run_count > 0 && plan->runs->unchanged)
        return error_usage(error, "--save keeps what happened: leave out the changes, and give "
                                  "them when you replay the file");
    struct debug_request request = {.start = wants_debugger(args) ? DEBUG_AS_ASKED : DEBUG_NEVER,
                                    .never_prompts = cli_value(args, "html"),
                                    .prints_trace = true,
                                    .on_record = on_record};
    g_auto(debug_result) result = {0};
    if (!debug_launch(args, plan, plan->runs, &request, &result, error) ||
        (plan->replay && plan->replay->difference))
        return 1;
    return request.start == DEBUG_NEVER ? 0 : debug_exit_status(&result);
}

static int run(const struct cli_args *args, GError **error)
{
    if (cli_flag(args, "list") + cli_flag(args, "tx") + cli_flag(args, "last-failure") > 1)
        return error_usage(error, "give only one of --list, --tx and --last-failure");
    if (args->operand_count == 0 && cli_value(args, "node"))
        return error_usage(error, "--node needs a transaction: its id, or a file that holds it");
    g_autofree char *latest = NULL;
    if (args->operand_count == 0 && !(latest = shelf_latest(&launch_terminal_context, error)))
        return 1;
    char *operands[] = {latest ?: args->operands[0], NULL};
    struct cli_args named = *args;
    named.operands = operands;
    named.operand_count = 1;
    if (wants_whole_page(&named))
        return write_whole_page(&named, error);
    return (cli_flag(args, "list") ? list : replay_one)(&named, error);
}

static const struct cli_option options[] = {
    {"list", 0, NULL, "list the entries of a recording"},
    {"tx", 0, "N", "open this entry of a recording"},
    {"last-failure", 0, NULL, "open the last entry that failed, as is the default for a recording"},
    {"save", 0, "FILE", "write the replay, with its sources, to one file that needs no node"},
    {"calls", 0, NULL, "print the call tree and stop"},
    {"release", 'r', NULL, "build --override and -e with forc's release profile"},
    LAUNCH_PROFILE_OPTION,
    LAUNCH_QUIET_OPTION,
    {0},
};

const struct cli_command cmd_replay = {
    .name = "replay",
    .summary = "Debug a transaction as a node ran it",
    .operands = "[TXID | FILE]",
    .description =
        "Fetches the transaction, its block and the state that the block read, runs it\n"
        "again, compares the receipts with the node's and prints the call tree. Then it\n"
        "debugs it. The node is only read from, and needs --historical-execution.\n"
        "The block is kept in the cache, so a second replay needs no node.\n"
        "\n"
        "FILE is a saved replay, or a transaction that has not been sent: JSON, hex,\n"
        "bytes or a request of the TypeScript SDK, with or without coins and gas.\n"
        "It can also be a recording of `fueldbg record`; with no FILE, it is the latest.\n"
        "Source comes from every project that `fueldbg build` has built, and from -e.\n"
        "\n"
        "With --override, --from, --time, --height, --storage or --configurable it runs\n"
        "as it did not, and ends with what that changed.",
    .example = "fueldbg replay 0x7d1c...9e02 --node http://127.0.0.1:4000\n"
               "fueldbg replay 0x7d1c...9e02 --node http://127.0.0.1:4000 --save bug.replay\n"
               "fueldbg replay --last-failure\n"
               "fueldbg replay bug.replay -ex 'break withdraw' -ex continue\n"
               "fueldbg replay bug.replay --override ../vault",
    .options = {launch_node_options, options, launch_change_options, launch_chain_options,
                result_options, debug_options},
    .max_operands = 1,
    .outputs = {{.option = "save"}, {.option = "html"}},
    .run = run,
};
