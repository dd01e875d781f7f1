// fueldbg run: builds a script or a predicate, or takes a transaction, and debugs it in fuel-sim.
#include <inttypes.h>
#include <stdio.h>

#include "host/cli/debug.h"
#include "host/cli/launch_options.h"
#include "host/cli/results.h"

static int run(const struct cli_args *args, GError **error)
{
    g_autoptr(launch_plan) plan = debug_check_options(args, error)
                                      ? launch_prepare_from_args(args, LAUNCH_PROGRAM, error)
                                      : NULL;
    if (!plan)
        return 1;
    g_auto(debug_result) result = {0};
    struct debug_request request = {.start = DEBUG_AS_ASKED,
                                    .never_prompts = cli_value(args, "html"),
                                    .on_record = result_write_page};
    bool succeeded = debug_launch(args, plan, plan->runs, &request, &result, error);
    if (succeeded && result.detached)
        printf("The program %s (%" PRIu64 " gas).\n",
               result.end_alone.reverted ? "failed" : "succeeded", result.end_alone.gas_used);
    return succeeded ? debug_exit_status(&result) : 1;
}

const struct cli_command cmd_run = {
    .name = "run",
    .summary = "Run and debug a script, a predicate or a transaction",
    .operands = "[DIR | OBJECT | TRANSACTION] [ARGUMENT]...",
    .description =
        "Builds the project if it has changed, and runs it in fuel-sim. The arguments of `main`\n"
        "are written as Sway values. On a terminal, or with commands, the program waits before\n"
        "its first instruction. A failure is explained, and gives exit status 1.\n"
        "With --node, a script runs on the state of that chain. Nothing is sent.",
    .example = "fueldbg run\n"
               "fueldbg run gate 4242 'Claim { tier: 2, amount: 500 }'\n"
               "fueldbg run --batch -ex 'break pricing.sw:57' -ex continue -ex 'info locals'",
    .options = {launch_build_options, launch_chain_options, launch_node_options,
                launch_fork_options, result_options, debug_options},
    .max_operands = CLI_ANY_NUMBER,
    .outputs = {{.option = "html"}},
    .run = run,
};
