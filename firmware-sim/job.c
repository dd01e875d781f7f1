#include "firmware-sim/job.h"

#include <inttypes.h>

#include "common/file.h"
#include "common/json.h"
#include "common/opcode.h"
#include "common/tx/state_pack.h"
#include "firmware-sim/supplier.h"

// clang-format off
#define WORLD_OPTIONS                                                                              \
    {"state", 0, "FILE", "a state_config.json with the contracts and blobs (default: none)"},      \
    {"pack", 0, "FILE", "a part of the state, as fueldbg packs it; may be repeated"},              \
    {"chain", 0, "FILE", "a chain_config.json (default: the parameters of forc test)"},            \
    {"vm", 0, "VERSION", "follow this fuel-vm, 0.58 to 0.66 (default: that of the gas table)"}, \
    {"block", 0, "FILE", "the block's height, time, coinbase, gas price and history, as JSON"},    \
    {"before", 0, "FILE", "transactions to apply first: one, or a line of hex for each"},          \
    {"forced", 0, "N", "the first N transactions of the block pay no gas"},                        \
    {"ask", 0, "FD", "ask on this socket for what a partial state lacks"}
// clang-format on

const struct cli_option job_world_options[] = {WORLD_OPTIONS, {0}};

const struct cli_option job_options[] = {
    {"tx", 0, "FILE", "a script transaction, as JSON, hexadecimal or canonical bytes"},
    {"script", 0, "FILE", "bytecode, to run in the transaction that forc test uses"},
    WORLD_OPTIONS,
    {"entry", 0, "BYTES", "enter the unit test at this offset of the script"},
    {"estimate-predicates", 0, NULL, "give predicates all the gas allowed, not what they declare"},
    {"unchecked-predicates", 0, NULL, "run the script even if a predicate fails"},
    {"no-predicates", 0, NULL, "run the script alone"},
    {"any-contract", 0, NULL, "allow contracts that are not among the inputs, as a dry run does"},
    {"ecal-error", 0, "ADDRESS", "the ECAL at this address panics"},
    {"gas", 0, "N", "give the script this much gas, whatever its limit says"},
    {"any-size", 0, NULL, "lift the chain's limits on the size of a script and of loaded code"},
    {0},
};

static bool load_chain(struct chain_config *chain, const struct cli_args *args, GError **error)
{
    const char *path = cli_value(args, "chain");
    const char *name = cli_value(args, "vm");
    const struct vm_release *release = name ? vm_release_named(name, error) : vm_release_latest();
    if (!release)
        return false;
    chain_config_init_for(chain, release);
    return !path || (chain_config_load(chain, path, error) &&
                     (!name || chain_config_set_release(chain, release, error)));
}

static struct chain_state *load_state(const struct cli_args *args, GError **error)
{
    const char *path = cli_value(args, "state");
    g_autofree const char **packs = cli_values(args, "pack");
    if (path && *packs) {
        error_set(error, ERROR_USAGE, "give either --state or --pack");
        return NULL;
    }
    if (*packs)
        return state_load_packs(packs, error);
    return path ? chain_state_load(path, error) : chain_state_create();
}

static bool load_environment(struct job *job, const struct cli_args *args, GError **error)
{
    const char *block = cli_value(args, "block");
    if (!load_chain(&job->chain, args, error))
        return false;
    job->state = load_state(args, error);
    if (!job->state)
        return false;
    block_context_init(&job->block, job->state->last_block_height + 1);
    return !block || block_context_load(&job->block, block, error);
}

static bool connect_supplier(struct job *job, const struct cli_args *args, GError **error)
{
    uint64_t fd = 0;
    if (!cli_value(args, "ask"))
        return true;
    if (cli_number(args, "ask", &fd, error))
        job->inputs.supplier =
            supplier_create((int)MIN(fd, INT_MAX), job->state, &job->block, error);
    return job->inputs.supplier != NULL;
}

// Transactions that were forced in from layer 1 come first in their block, and pay nothing.
static void begin_transaction(struct job *job)
{
    job->block.gas_price = job->begun++ < job->forced ? 0 : job->gas_price;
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
    const struct state_key *lacked = vm_lacked(vm);
    return !lacked || lacked->kind != STATE_BLOCK ||
           error_fail(error, "the program reads block %" PRIu32 ", which the history lacks",
                      lacked->height);
}

static bool apply(struct job *job, const struct tx *tx, GError **error)
{
    begin_transaction(job);
    if (tx->kind == TX_CREATE || tx->kind == TX_BLOB)
        return deploy(job->state, tx, error);
    if (tx->kind != TX_SCRIPT)
        return true;
    struct vm_inputs inputs = job->inputs;
    inputs.tx = tx;
    g_autoptr(vm) vm = vm_create(&inputs, error);
    if (!vm)
        return false;
    vm_run(vm, VM_NO_LIMIT, 0);
    vm_commit(vm, job->state);
    job->earlier_failures += !vm_succeeded(vm);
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
    g_autoptr(GBytes) script = file_read_bytes(path, FUEL_MEMORY_SIZE, error);
    if (!script)
        return NULL;
    g_autoptr(GArray) contracts = chain_state_deployed(job->state);
    return tx_create_for_test(script, NULL, (const struct b256 *)contracts->data, contracts->len,
                              &job->chain);
}

struct job *job_create_world(const struct cli_args *args, enum vm_predicates predicates,
                             GError **error)
{
    g_autoptr(job) job = g_new0(struct job, 1);
    if (!cli_number(args, "forced", &job->forced, error) || !load_environment(job, args, error) ||
        !connect_supplier(job, args, error))
        return NULL;
    job->gas_price = job->block.gas_price;
    job->inputs.chain = &job->chain;
    job->inputs.state = job->state;
    job->inputs.block = &job->block;
    job->inputs.predicates = predicates;
    job->inputs.reuse = vm_reuse_create();
    return apply_earlier(job, args, error) ? g_steal_pointer(&job) : NULL;
}

struct job *job_create(const struct cli_args *args, GError **error)
{
    const char *tx = cli_value(args, "tx");
    const char *script = cli_value(args, "script");
    if (!tx == !script) {
        error_set(error, ERROR_USAGE, "give either --tx or --script");
        return NULL;
    }
    g_autoptr(job) job = job_create_world(args, VM_PREDICATES_DECIDE, error);
    if (!job || !cli_number(args, "entry", &job->inputs.entry, error) ||
        !cli_number(args, "ecal-error", &job->inputs.ecal_error_pc, error) ||
        !cli_number(args, "gas", &job->inputs.gas, error))
        return NULL;
    if (cli_flag(args, "any-size"))
        job->chain.max_size = job->chain.max_script_length = job->chain.contract_max_size =
            FUEL_MEMORY_SIZE;

    struct vm_inputs *inputs = &job->inputs;
    begin_transaction(job);
    inputs->tx = job->tx = tx ? tx_load(tx, error) : wrap_script(job, script, error);
    if (!job->tx)
        return NULL;
    inputs->has_entry = cli_value(args, "entry") != NULL;
    inputs->estimate_predicates = cli_flag(args, "estimate-predicates");
    inputs->any_contract = cli_flag(args, "any-contract");
    if (cli_flag(args, "no-predicates"))
        inputs->predicates = VM_PREDICATES_SKIP;
    else if (cli_flag(args, "unchecked-predicates"))
        inputs->predicates = VM_PREDICATES_ADVISE;
    return g_steal_pointer(&job);
}

void job_destroy(struct job *job)
{
    if (!job)
        return;
    vm_reuse_destroy(job->inputs.reuse);
    supplier_destroy(job->inputs.supplier);
    tx_destroy(job->tx);
    chain_state_destroy(job->state);
    block_context_clear(&job->block);
    g_free(job);
}
