// fueldbg call: debugs calls of a contract's methods, with no test or script to write.
#include <stdio.h>

#include "host/cli/debug.h"
#include "host/cli/launch_options.h"
#include "host/cli/results.h"
#include "host/launch/changes.h"
#include "host/report/run_page.h"
#include "host/run/compare.h"
#include "host/run/run.h"

// The first word of a call may hold all of it: `deposit(7, 1000)`.
static bool take_operands(const struct cli_args *args, size_t *taken, size_t end,
                          struct call_request *call, struct arena *arena, GError **error)
{
    for (; *taken < end; ++*taken) {
        char *word = args->operands[*taken];
        if (!call_request_awaits_method(call))
            g_ptr_array_add(call->words, word);
        else if (!call_request_read(call, word, arena, error))
            return false;
    }
    return true;
}

// Each --then begins a call, to which the operands and options after it belong.
static GPtrArray *read_calls(const struct cli_args *args, struct arena *arena, GError **error)
{
    GPtrArray *calls = arena_pointer_array(arena);
    struct call_request *call = call_request_create(arena);
    g_ptr_array_add(calls, call);
    size_t taken = 0;
    for (const struct cli_given *it = args->given; it < args->given + args->given_count; it++) {
        if (!g_str_equal(it->option->name, "then")) {
            call_request_set(call, it->option->name, it->value);
            continue;
        }
        if (!take_operands(args, &taken, it->operands_before, call, arena, error))
            return NULL;
        g_ptr_array_add(calls, call = call_request_create(arena));
        if (!call_request_read(call, it->value, arena, error))
            return NULL;
    }
    return take_operands(args, &taken, args->operand_count, call, arena, error) ? calls : NULL;
}

// A call that is debugged takes those after it along, so they run for the page alone.
static bool add_rest(struct run_page *page, const struct launch_plan *plan, size_t first,
                     GError **error)
{
    const struct launch_context *context = &launch_terminal_context;
    for (size_t i = first; i < plan->run_count; i++) {
        g_autoptr(run_record) record =
            run_execute(plan, &plan->runs[i], RUN_IN_FULL, context, error);
        if (!record || !run_compare(record, plan, context, error))
            return false;
        run_page_add(page, plan, record, plan->runs[i].name);
    }
    return true;
}

static int run(const struct cli_args *args, GError **error)
{
    g_autoptr(arena) arena = arena_create();
    const GPtrArray *calls =
        debug_check_options(args, error) ? read_calls(args, arena, error) : NULL;
    g_autoptr(launch_plan) plan = calls ? launch_prepare_calls(args, calls, error) : NULL;
    if (!plan)
        return 1;
    g_autoptr(run_page) page = cli_value(args, "html") ? run_page_create() : NULL;
    int status = 0;
    size_t next = 0;
    for (bool goes_on = true; goes_on && next < plan->run_count; next++) {
        struct debug_request request = {.start = DEBUG_AS_ASKED,
                                        .heading = next > 0 ? "" : NULL,
                                        .never_prompts = page,
                                        .prints_trace = true};
        g_auto(debug_result) result = {0};
        if (!debug_launch(args, plan, &plan->runs[next], &request, &result, error))
            return 1;
        if (page)
            run_page_add(page, plan, result.record, plan->runs[next].name);
        status |= debug_exit_status(&result);
        goes_on = !result.was_debugged;
    }
    if (page && !(add_rest(page, plan, next, error) &&
                  run_page_write(page, NULL, cli_value(args, "html"), error)))
        return 1;
    return status;
}

static const struct cli_option options[] = {
    {"coins", 0, "AMOUNT[:ASSET]", "forward these coins, of the base asset unless one is given"},
    {"then", 0, "METHOD", "make one more call, with the arguments and options that follow"},
    {"path", 0, "DIR", "the contract's package, if it is not the current folder"},
    {0},
};

const struct cli_command cmd_call = {
    .name = "call",
    .summary = "Call a contract's method, here or on the state of a chain, and debug it",
    .operands = "[CONTRACT_ID] METHOD [ARGUMENT]...",
    .description =
        "Builds and deploys the contract of this package, calls the method, prints the\n"
        "call tree and stops at a failure. The arguments are written as Sway values.\n"
        "Inputs, outputs and coins are worked out. NAME::METHOD calls another contract.\n"
        "\n"
        "Each call after --then, or after `call` at the prompt, starts from the state\n"
        "that the last one left. The exit status is 1 if one of them fails.\n"
        "\n"
        "With --node it runs on the state of that chain, and can call any contract there\n"
        "by its id. Nothing is sent, and no key or funds are needed.",
    .example = "fueldbg call deposit 7 1000 --coins 5 --then withdraw 7 400\n"
               "fueldbg call 'withdraw(7, 400)' --storage 'balances[7] = 500' -ex 'break debit'\n"
               "fueldbg call 0x18ea...166d balance_of 7 --node http://127.0.0.1:4000",
    .options = {options, launch_node_options, launch_fork_options, launch_change_options,
                launch_build_options, launch_chain_options, result_options, debug_options},
    .min_operands = 1,
    .max_operands = CLI_ANY_NUMBER,
    .outputs = {{.option = "html"}},
    .run = run,
};
