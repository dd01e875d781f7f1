#include "firmware-sim/job.h"

#include <inttypes.h>

#include "common/file.h"
#include "common/json.h"
#include "common/opcode.h"

const struct cli_option job_options[] = {
    {"tx", 0, "FILE", "a script transaction, as JSON, hexadecimal or canonical bytes"},
    {"script", 0, "FILE", "bytecode, to run in the transaction that forc test uses"},
    {"state", 0, "FILE", "a state_config.json with the contracts and blobs (default: none)"},
    {"chain", 0, "FILE", "a chain_config.json (default: the parameters of forc test)"},
    {"block", 0, "FILE", "the block's height, time, coinbase, gas price and history, as JSON"},
    {"before", 0, "FILE", "transactions to apply first: one, or a line of hex for each"},
    {"entry", 0, "BYTES", "enter the unit test at this offset of the script"},
    {"estimate-predicates", 0, NULL, "give predicates all the gas allowed, not what they declare"},
    {0},
};

static bool load_environment(struct job *job, const struct cli_args *args, GError **error)
{
    const char *chain = cli_value(args, "chain");
    const char *state = cli_value(args, "state");
    const char *block = cli_value(args, "block");
    chain_config_init(&job->chain);
    if (chain && !chain_config_load(&job->chain, chain, error))
        return false;
    job->state = state ? chain_state_load(state, error) : chain_state_create();
    if (!job->state)
        return false;
    block_context_init(&job->block, job->state->last_block_height + 1);
    return !block || block_context_load(&job->block, block, error);
}

static bool deploy(struct chain_state *state, const struct tx *tx, GError **error)
{
    if (tx->payload_witness_index >= tx->witnesses->len)
        return error_fail(error, "there is no witness %" PRIu64, tx->payload_witness_index);
    GBytes *payload = tx->witnesses->pdata[tx->payload_witness_index];
    if (tx->kind == TX_BLOB) {
        chain_state_set_blob(state, &tx->blob_id, payload);
        return true;
    }
    for (size_t i = 0; i < tx->outputs->len; i++) {
        if (tx_output(tx, i)->kind == OUTPUT_CONTRACT_CREATED) {
            chain_state_deploy(state, &tx_output(tx, i)->contract_id, payload, tx->storage_slots);
            return true;
        }
    }
    return error_fail(error, "it has no ContractCreated output");
}

bool job_check_complete(const struct vm *vm, GError **error)
{
    uint64_t height;
    return !vm_lacked_block(vm, &height) ||
           error_fail(error, "the program reads block %" PRIu64 ", which the history lacks",
                      height);
}

static bool apply(struct job *job, const struct tx *tx, GError **error)
{
    if (tx->kind == TX_CREATE || tx->kind == TX_BLOB)
        return deploy(job->state, tx, error);
    if (tx->kind != TX_SCRIPT)
        return true;
    struct vm_inputs inputs = {
        .tx = tx, .chain = &job->chain, .state = job->state, .block = &job->block};
    g_autoptr(vm) vm = vm_create(&inputs, error);
    if (!vm)
        return false;
    vm_run(vm, VM_NO_LIMIT, 0);
    vm_commit(vm, job->state);
    return job_check_complete(vm, error);
}

static bool apply_text(struct job *job, const char *text, size_t size, GError **error)
{
    g_autoptr(tx) tx = tx_parse((const uint8_t *)text, size, error);
    return tx && apply(job, tx, error);
}

// One transaction in any form, or a line of hexadecimal for each of several.
static bool apply_file(struct job *job, char *text, size_t size, GError **error)
{
    if (strlen(text) < size || strchr(text, '{'))
        return apply_text(job, text, size, error);
    size_t number = 1;
    for (char *line; (line = strsep(&text, "\n"));) {
        if (*g_strstrip(line) && !apply_text(job, line, strlen(line), error))
            return error_prefix(error, "earlier transaction %zu: ", number);
        number += *line != '\0';
    }
    return true;
}

static bool apply_earlier(struct job *job, const struct cli_args *args, GError **error)
{
    g_autofree const char **paths = cli_values(args, "before");
    for (const char **path = paths; *path; path++) {
        size_t size;
        g_autofree char *text = file_read(*path, JSON_SIZE_LIMIT, &size, error);
        if (!text)
            return false;
        if (!apply_file(job, text, size, error))
            return error_prefix(error, "%s: ", *path);
    }
    return true;
}

// The script may call any contract of the state.
static struct tx *wrap_script(const struct job *job, const char *path, GError **error)
{
    size_t size;
    char *bytes = file_read(path, FUEL_MEMORY_SIZE, &size, error);
    if (!bytes)
        return NULL;
    g_autoptr(GBytes) script = g_bytes_new_take(bytes, size);
    g_autoptr(GArray) contracts = chain_state_deployed(job->state);
    return tx_create_for_test(script, NULL, (const struct b256 *)contracts->data, contracts->len,
                              &job->chain);
}

struct job *job_create(const struct cli_args *args, GError **error)
{
    const char *tx = cli_value(args, "tx");
    const char *script = cli_value(args, "script");
    if (!tx == !script) {
        error_set(error, ERROR_USAGE, "give either --tx or --script");
        return NULL;
    }
    g_autoptr(job) job = g_new0(struct job, 1);
    struct vm_inputs *inputs = &job->inputs;
    if (!cli_number(args, "entry", &inputs->entry, error) || !load_environment(job, args, error) ||
        !apply_earlier(job, args, error))
        return NULL;
    job->tx = tx ? tx_load(tx, error) : wrap_script(job, script, error);
    if (!job->tx)
        return NULL;
    inputs->tx = job->tx;
    inputs->chain = &job->chain;
    inputs->state = job->state;
    inputs->block = &job->block;
    inputs->has_entry = cli_value(args, "entry") != NULL;
    inputs->estimate_predicates = cli_flag(args, "estimate-predicates");
    return g_steal_pointer(&job);
}

void job_destroy(struct job *job)
{
    if (!job)
        return;
    tx_destroy(job->tx);
    chain_state_destroy(job->state);
    block_context_clear(&job->block);
    g_free(job);
}
