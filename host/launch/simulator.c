// Running fuel-sim, with its agent or without.
#include "common/file.h"
#include "common/json.h"
#include "common/token.h"
#include "common/tx/tx_json.h"
#include "host/launch/planner.h"
#include "host/node/informant.h"
#include "host/system/child.h"

#define LISTENING "listening on "

struct simulator {
    struct launch_process process;
    struct child *child;
    struct informant_line *line; // or NULL
    bool is_predicate;
};

struct command_line {
    GStrvBuilder *words;
    GPtrArray *files;   // GBytes
    GArray *open_files; // see child_command
};

static void add_file(struct command_line *line, const char *option, GBytes *content)
{
    if (!content)
        return;
    g_autofree char *path = g_strdup_printf("/dev/fd/%u", CHILD_FIRST_INPUT_FD + line->files->len);
    g_strv_builder_add_many(line->words, option, path, NULL);
    g_ptr_array_add(line->files, g_bytes_ref(content));
    g_array_append_val(line->open_files, (int){-1});
}

static void add_packs(struct command_line *line, const GPtrArray *packs,
                      const struct launch_file *open)
{
    for (guint i = 0; packs && i < packs->len; i++) {
        add_file(line, "--pack", packs->pdata[i]);
        if (open && open->content == packs->pdata[i])
            g_array_index(line->open_files, int, line->files->len - 1) = open->fd;
    }
}

static void add_flag(struct command_line *line, const char *option, bool is_wanted)
{
    if (is_wanted)
        g_strv_builder_add(line->words, option);
}

static void add_number(struct command_line *line, const char *option, uint64_t number)
{
    g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, number);
    g_strv_builder_add_many(line->words, option, digits, NULL);
}

static void add_transaction(struct command_line *line, const struct launch_inputs *inputs)
{
    add_file(line, "--tx", inputs->tx);
    add_flag(line, "--estimate-predicates", inputs->estimate_predicates);
    add_flag(line, "--unchecked-predicates", inputs->predicates == LAUNCH_PREDICATES_ADVISE);
    add_flag(line, "--no-predicates", inputs->predicates == LAUNCH_PREDICATES_SKIP);
    add_flag(line, "--any-contract", inputs->any_contract);
    add_flag(line, "--any-size", inputs->any_size);
    add_flag(line, "--list-code", inputs->lists_code);
    add_flag(line, "--brief-code", inputs->lists_code);
    add_flag(line, "--full", true);
    if (inputs->gas)
        add_number(line, "--gas", inputs->gas);
    if (inputs->ecal_error_pc)
        add_number(line, "--ecal-error", inputs->ecal_error_pc);
}

// This comes last, since the socket's descriptor follows those of the files.
static void add_world(struct command_line *line, const struct launch_inputs *inputs)
{
    g_autoptr(GPtrArray) codes = inputs->informant ? informant_pack_codes(inputs->informant) : NULL;
    add_packs(line, codes, NULL);
    add_packs(line, inputs->state, inputs->given_state);
    add_file(line, "--chain", inputs->chain);
    add_file(line, "--block", inputs->block);
    add_file(line, "--before", inputs->earlier);
    if (inputs->release)
        g_strv_builder_add_many(line->words, "--vm", inputs->release->name, NULL);
    if (inputs->forced)
        add_number(line, "--forced", inputs->forced);
    if (inputs->informant)
        add_number(line, "--ask", CHILD_FIRST_INPUT_FD + line->files->len);
}

// If the simulator has a token, it listens for a debugger that has that too.
static bool spawn(struct simulator *simulator, const char *verb, const struct launch_inputs *inputs,
                  const struct launch_run *run, const struct launch_context *context,
                  GError **error)
{
    g_autofree char *program = file_installed_path("bin/fuel-sim");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GArray) open_files = g_array_new(false, false, sizeof(int));
    struct command_line line = {words, files, open_files};
    g_strv_builder_add_many(words, program, verb, NULL);
    if (inputs->tx)
        add_transaction(&line, inputs);
    add_world(&line, inputs);
    g_auto(GStrv) environment = launch_environment(context);
    if (run && run->kind == LAUNCH_RUN_TEST && !run->jump)
        add_number(&line, "--entry", run->entry);
    if (simulator->process.token) {
        g_strv_builder_add_many(words, "--listen", "127.0.0.1:0", NULL);
        environment = g_environ_setenv(environment, TOKEN_VARIABLE, simulator->process.token, true);
    }
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    struct child_command command = {
        .arguments = (const char *const *)arguments,
        .environment = environment,
        .inputs = (GBytes **)files->pdata,
        .open_inputs = (const int *)open_files->data,
        .input_count = files->len,
        .has_socket = inputs->informant != NULL,
    };
    simulator->child = child_start(&command, error);
    if (simulator->child && inputs->informant)
        simulator->line =
            informant_serve(inputs->informant, simulator->child->socket, inputs->hint);
    return simulator->child != NULL;
}

static bool await_address(struct simulator *simulator, const struct launch_context *context,
                          GError **error)
{
    const GString *errors = simulator->child->errors.text;
    const char *line = NULL;
    while (!(line = strstr(errors->str, LISTENING)) || !strchr(line, '\n')) {
        if (simulator->child->ended)
            return child_fail_with_message(simulator->child, "fuel-sim", error);
        if (!child_poll(&simulator->child, 1, context, error))
            return false;
    }
    line += strlen(LISTENING);
    simulator->process.address = g_strndup(line, strcspn(line, "\n"));
    return true;
}

struct launch_process *launch_start(const struct launch_run *run,
                                    const struct launch_context *context, GError **error)
{
    struct simulator *simulator = g_new0(struct simulator, 1);
    g_autoptr(launch_process) process = &simulator->process;
    simulator->is_predicate = run->kind == LAUNCH_RUN_PREDICATE;
    struct launch_inputs inputs = *run->inputs;
    g_autoptr(GBytes) tx = plan_transaction_bytes(run);
    inputs.tx = tx;
    process->token = token_generate(error);
    if (!process->token || !spawn(simulator, "run", &inputs, run, context, error) ||
        !await_address(simulator, context, error))
        return NULL;
    return g_steal_pointer(&process);
}

void launch_process_destroy(struct launch_process *process)
{
    struct simulator *simulator = (struct simulator *)process;
    if (!simulator)
        return;
    informant_hang_up(simulator->line);
    child_destroy(simulator->child);
    g_free((char *)process->address);
    g_free((char *)process->token);
    g_free(simulator);
}

static const struct json *await_json(struct child *child, const struct launch_context *context,
                                     struct arena *arena, GError **error)
{
    if (!child_wait(child, context, error) ||
        (!child_succeeded(child) && !child_fail_with_message(child, "fuel-sim", error)))
        return NULL;
    const struct json *result =
        json_parse(arena, child->output.text->str, child->output.text->len, error);
    if (!result)
        g_prefix_error(error, "fuel-sim's outcome: ");
    return result;
}

static const struct json *run_alone(const char *verb, const struct launch_inputs *inputs,
                                    const struct launch_run *run,
                                    const struct launch_context *context, struct arena *arena,
                                    GError **error)
{
    struct simulator *simulator = g_new0(struct simulator, 1);
    const struct json *result = spawn(simulator, verb, inputs, run, context, error)
                                    ? await_json(simulator->child, context, arena, error)
                                    : NULL;
    launch_process_destroy(&simulator->process);
    return result;
}

const struct json *simulator_run(const struct launch_inputs *inputs,
                                 const struct launch_context *context, struct arena *arena,
                                 GError **error)
{
    return run_alone("run", inputs, NULL, context, arena, error);
}

const struct json *simulator_apply(const struct launch_inputs *inputs,
                                   const struct launch_context *context, struct arena *arena,
                                   GError **error)
{
    struct launch_inputs world = *inputs;
    world.tx = NULL;
    return run_alone("apply", &world, NULL, context, arena, error);
}

const struct json *simulator_try(const struct launch_run *run, const struct launch_context *context,
                                 struct arena *arena, GError **error)
{
    struct launch_inputs inputs = *run->inputs;
    g_autoptr(GBytes) tx = plan_transaction_bytes(run);
    inputs.tx = tx;
    return run_alone("run", &inputs, run, context, arena, error);
}

const struct json *simulator_outcome(struct launch_process *process,
                                     const struct launch_context *context, struct arena *arena,
                                     GError **error)
{
    return await_json(((struct simulator *)process)->child, context, arena, error);
}

static void read_receipt(const struct json *receipt, struct launch_outcome *outcome)
{
    if (json_get(receipt, "Revert") || json_get(receipt, "Panic"))
        outcome->reverted = true;
    struct receipt panic;
    if (json_get(receipt, "Panic") && receipt_from_json(receipt, &panic, NULL))
        outcome->is_unsupported = vm_panic_is_lack(panic.reason, panic.instruction);
    json_u64(json_get(json_get(receipt, "Revert"), "ra"), &outcome->revert_code);
    json_u64(json_get(json_get(receipt, "ScriptResult"), "gas_used"), &outcome->gas_used);
}

bool launch_process_outcome(struct launch_process *process, const struct launch_context *context,
                            struct launch_outcome *outcome, GError **error)
{
    struct simulator *simulator = (struct simulator *)process;
    g_autoptr(arena) scratch = arena_create();
    const struct json *result = await_json(simulator->child, context, scratch, error);
    if (!result)
        return false;
    *outcome = (struct launch_outcome){0};
    JSON_FOR_EACH (receipt, json_get(result, "receipts"))
        read_receipt(receipt, outcome);
    const struct json *predicates = json_get(result, "predicates");
    JSON_FOR_EACH (predicate, predicates)
        outcome->reverted |= !json_is_true(json_get(predicate, "ok"));
    if (simulator->is_predicate)
        json_u64(json_get(json_at(predicates, 0), "gas_used"), &outcome->gas_used);
    return true;
}
