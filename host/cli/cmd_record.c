#include <stdio.h>
#include <stdlib.h>

#include "common/text.h"
#include "host/cli/debug.h"
#include "host/cli/held_calls.h"
#include "host/cli/launch_options.h"
#include "host/cli/supervisor.h"
#include "host/recorder/recorder.h"
#include "host/traffic/proxy.h"
#include "host/traffic/tap.h"

#define DEFAULT_PROXY_ADDRESS "127.0.0.1:4001"

// There is a tap or a proxy.
struct record_job {
    const struct cli_args *args;
    struct tap *tap;
    struct proxy *proxy;
    struct held_calls *held_calls; // with --break
};

static void explain(G_GNUC_UNUSED void *user, const char *text)
{
    fputs(text, stderr);
}

static bool inspect(void *user, const struct launch_plan *plan, const char *test)
{
    return held_calls_debug(((struct record_job *)user)->held_calls, plan, test);
}

static void stop_traffic(struct record_job *job)
{
    tap_destroy(g_steal_pointer(&job->tap));
    proxy_destroy(g_steal_pointer(&job->proxy));
}

static bool record(struct record_job *job, struct companion *companion, GError **error)
{
    const struct launch_context *context = &launch_terminal_context;
    g_autoptr(held_calls) held_calls = job->held_calls = held_calls_create(job->args, companion);
    g_autofree const char **objects = cli_values(job->args, "object");
    struct recorder_options options = {
        .path = cli_value(job->args, "output"),
        .objects = objects,
        .explain = job->proxy ? explain : NULL,
        .inspect = held_calls ? inspect : NULL,
        .user = job,
    };
    g_autoptr(recorder) recorder = recorder_create(&options, context, error);
    if (!recorder)
        return false;
    struct traffic_listener listener = recorder_listener(recorder);
    g_autoptr(traffic) traffic = traffic_create(&listener);
    if (!(job->proxy ? proxy_start(job->proxy, traffic, context, error)
                     : tap_start(job->tap, traffic, held_calls != NULL, error)))
        return false;

    enum command_end end = companion_await_command(companion);
    bool was_tapped = job->tap != NULL;
    stop_traffic(job);
    size_t node_count = traffic_node_count(traffic);
    traffic_destroy(g_steal_pointer(&traffic));
    if (end == COMMAND_UNKNOWN)
        return true;
    if (node_count == 0 && was_tapped)
        launch_report(context, LAUNCH_NOTE,
                      "the command was not seen to talk to a Fuel node on this machine; for a "
                      "remote node, a container or a cleared environment, use --listen");
    else if (held_calls)
        held_calls_report_unreached(held_calls);
    return recorder_finish(recorder, end == COMMAND_SUCCEEDED, stderr, error);
}

static void print_fault(const GError *error)
{
    g_autofree char *message = text_one_line(error->message);
    fprintf(stderr, "fueldbg: cannot record: %s\n", message);
}

static int accompany(void *user, struct companion *companion)
{
    g_autoptr(GError) error = NULL;
    bool succeeded = record(user, companion, &error);
    stop_traffic(user);
    if (!succeeded)
        print_fault(error);
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

// A socket that is still open here would keep programs waiting for a recorder that has died.
static void leave_traffic(void *user)
{
    struct record_job *job = user;
    proxy_destroy(g_steal_pointer(&job->proxy));
    if (job->tap)
        tap_stop_listening(job->tap);
}

static bool check_usage(const struct cli_args *args, GError **error)
{
    if (cli_flag(args, "listen") && !cli_flag(args, "node"))
        return error_usage(error, "--listen needs --node URL, the node to pass requests to");
    if (!cli_flag(args, "node") && args->operand_count == 0)
        return error_usage(error, "expected a command after --, or --node URL");
    if (!cli_flag(args, "break") && debug_has_commands(args))
        return error_usage(error, "debugger commands need --break LOCATION");
    return true;
}

static int run(const struct cli_args *args, GError **error)
{
    if (!check_usage(args, error))
        return 0;
    struct record_job job = {.args = args};
    const char *node = cli_value(args, "node");
    bool needs_companion = node || cli_flag(args, "break");
    g_autoptr(GError) fault = NULL;
    if (node)
        job.proxy = proxy_create(cli_value(args, "listen") ?: DEFAULT_PROXY_ADDRESS, node, error);
    else
        job.tap = tap_create(needs_companion ? error : &fault);
    if (*error)
        return 0;
    if (fault)
        print_fault(fault);

    g_auto(GStrv) environment = g_get_environ();
    if (job.tap) {
        environment = tap_add_to_environment(job.tap, environment);
        tap_serve_descendants(job.tap);
    }
    struct supervised supervised = {
        .command = args->operands,
        .environment = environment,
        .withholds_input = cli_flag(args, "break") && !cli_flag(args, "batch"),
        .needs_companion = needs_companion,
        .accompany = fault ? NULL : accompany,
        .after_fork = leave_traffic,
        .user = &job,
    };
    int status = supervise(&supervised, error);
    stop_traffic(&job);
    return status < 0 ? 0 : supervisor_repeat_status(status);
}

static const struct cli_option options[] = {
    {"output", 'o', "FILE", "write the recording there, and not to the cache"},
    {"break", 'b', "LOCATION", "hold each call that reaches it, and debug it; may be repeated"},
    {"node", 0, "URL", "be a proxy for this node"},
    {"listen", 0, "ADDRESS", "where the proxy listens; the default is " DEFAULT_PROXY_ADDRESS},
    {"object", 'e', "OBJECT", "take source from this debug object or project too; may be repeated"},
    {0},
};

const struct cli_command cmd_record = {
    .name = "record",
    .summary = "Record the transactions of Rust or TypeScript tests, and explain their failures",
    .operands = "[-- COMMAND...]",
    .description =
        "Runs the command unchanged and watches what it sends to Fuel nodes on this\n"
        "machine. Each transaction is run again and checked against the node's receipts.\n"
        "At the end, failures are explained on standard error. The exit status is the\n"
        "command's. `replay`, `coverage` and `profile` take the recording.\n"
        "\n"
        "With --node it is a proxy instead, for a browser or a remote node. It explains\n"
        "each failure as it happens, until Ctrl-C or the end of the command.",
    .example = "fueldbg record -- cargo test\n"
               "fueldbg record -o suite.recording -- pnpm test\n"
               "fueldbg record --break main.sw:42 -- cargo test withdraw\n"
               "fueldbg record --listen 4001 --node http://127.0.0.1:4000",
    .options = {options, debug_options},
    .max_operands = CLI_ANY_NUMBER,
    .outputs = {{.option = "output"}},
    .run = run,
};
