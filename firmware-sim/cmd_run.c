// fuel-sim run
#include <errno.h>

#include "common/file.h"
#include "common/text.h"
#include "firmware-sim/code_list.h"
#include "firmware-sim/debug/serve.h"
#include "firmware-sim/job.h"
#include "firmware-sim/outcome.h"
#include "firmware-sim/test_coin.h"
#include "firmware-sim/trace.h"

static const struct cli_option options[] = {
    {"listen", 0, "HOST:PORT", "wait for a debugger there; port 0 picks a free one"},
    {"no-wait", 0, NULL, "with --listen, start at once; a debugger may attach later"},
    {"trace", 0, "FILE", "write a line for each instruction, with the registers that it changed"},
    {"full", 0, NULL, "add old values and the contracts' new balances to the outcome"},
    {"list-code", 0, NULL, "add the code that contracts ran to the outcome"},
    {"brief-code", 0, NULL, "with --list-code, name the code of the state, without its bytes"},
    {0},
};

static void show_printed(const struct vm *vm)
{
    size_t size;
    const uint8_t *bytes = vm_printed(vm, &size);
    g_autoptr(GString) text = g_string_new(NULL);
    text_append_visible(text, (const char *)bytes, (gssize)size);
    (void)fputs(text->str, stderr);
}

static bool run_alone(struct vm *vm, const char *trace_path, GArray *code, GError **error)
{
    FILE *trace = trace_path ? file_open_output(trace_path, error) : NULL;
    if (trace_path && !trace)
        return false;
    unsigned new_code = code ? VM_EVENT_ENTER | VM_EVENT_LOAD : 0;
    while (!vm_has_ended(vm)) {
        unsigned events =
            trace ? trace_step(vm, trace) : vm_run(vm, VM_NO_LIMIT, VM_EVENT_PRINT | new_code);
        if (events & new_code)
            code_list_add(code, vm);
        if (events & VM_EVENT_PRINT)
            show_printed(vm);
    }
    if (trace && (ferror(trace) | fclose(trace)) && errno != EPIPE)
        return error_fail(error, "cannot write %s: %s", trace_path, g_strerror(errno));
    return true;
}

static bool run_to_end(struct vm *vm, const struct cli_args *args, GArray *code, GError **error)
{
    const char *address = cli_value(args, "listen");
    if (address)
        return debug_serve(vm, address, !cli_flag(args, "no-wait"), error);
    return run_alone(vm, cli_value(args, "trace"), code, error);
}

// The gas table is only a guess at the release.
static void suggest_release(const struct vm *vm, const struct chain_config *chain)
{
    size_t count = vm_receipt_count(vm);
    const struct receipt *end = count >= 2 ? vm_receipt(vm, count - 2) : NULL;
    struct instruction instruction;
    if (!end || end->kind != RECEIPT_PANIC || !instruction_decode(end->instruction, &instruction))
        return;
    const struct vm_release *needed = vm_release_of_instruction(instruction);
    if (needed > chain->release)
        (void)fprintf(stderr,
                      "this %s came with fuel-vm %s, and the gas table V%u stands for %s; "
                      "--vm chooses another release\n",
                      opcode_info(instruction.opcode)->mnemonic, needed->name, chain->gas_version,
                      chain->release->name);
}

static int run(const struct cli_args *args, GError **error)
{
    if (cli_value(args, "listen") && cli_value(args, "trace"))
        return error_usage(error, "--trace cannot be used with --listen");
    if (cli_value(args, "listen") && cli_flag(args, "list-code"))
        return error_usage(error, "--list-code cannot be used with --listen");
    if (!cli_value(args, "listen") && cli_flag(args, "no-wait"))
        return error_usage(error, "--no-wait needs --listen");
    g_autoptr(job) job = job_create(args, error);
    if (!job)
        return EXIT_FAILURE;
    test_coin_sign(job->tx, job->chain.chain_id);
    g_autoptr(vm) vm = vm_create(&job->inputs, error);
    g_autoptr(GArray) code = cli_flag(args, "list-code") ? code_list_create() : NULL;
    if (!vm || !run_to_end(vm, args, code, error) || !job_check_complete(vm, error))
        return EXIT_FAILURE;
    if (!cli_value(args, "vm"))
        suggest_release(vm, &job->chain);

    g_autoptr(GString) text = g_string_new(NULL);
    struct outcome_form form = {.in_full = cli_flag(args, "block") || cli_flag(args, "full"),
                                .code = code,
                                .is_code_brief = cli_flag(args, "brief-code")};
    outcome_append_json(text, vm, &form);
    puts(text->str);
    return EXIT_SUCCESS;
}

const struct cli_command cmd_run = {
    .name = "run",
    .summary = "Run a script transaction and print its outcome as JSON",
    .description =
        "Runs the transaction's predicates and then its script, as fuel-vm does.\n"
        "Signatures are not checked. The outcome has the members predicates, receipts,\n"
        "steps, outputs and storage. A revert or a panic is an outcome too, so the exit\n"
        "status is 1 only for a file that cannot be read or an invalid transaction.",
    .example = "fuel-sim run --script out/debug/orders.bin\n"
               "fuel-sim run --tx tx.json --state state_config.json --listen 127.0.0.1:0",
    .options = {job_options, options},
    .outputs = {{.option = "trace"}},
    .run = run,
};
