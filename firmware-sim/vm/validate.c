// The rules that a transaction must meet before it runs. Signatures and coins are taken on trust.
#include <inttypes.h>

#include "common/text.h"
#include "firmware-sim/vm/machine.h"

static bool check_limit(const char *what, uint64_t value, uint64_t limit, GError **error)
{
    return value <= limit ||
           error_fail(error, "%s is %" PRIu64 ", and the limit is %" PRIu64, what, value, limit);
}

static bool check_sizes(const struct vm *vm, GError **error)
{
    const struct tx *tx = vm->inputs.tx;
    const struct chain_config *chain = &vm->chain;
    uint64_t size = g_bytes_get_size(vm->tx_bytes);
    return check_limit("its size", size, MIN(chain->max_size, FUEL_MEMORY_SIZE - vm->tx_address),
                       error) &&
           check_limit("the number of inputs", tx->inputs->len, chain->max_inputs, error) &&
           check_limit("the number of outputs", tx->outputs->len, chain->max_outputs, error) &&
           check_limit("the number of witnesses", tx->witnesses->len, chain->max_witnesses,
                       error) &&
           check_limit("the script's length", tx_bytes_size(tx->script), chain->max_script_length,
                       error) &&
           check_limit("the script data's length", tx_bytes_size(tx->script_data),
                       chain->max_script_data_length, error) &&
           check_limit("the most gas that it can use", tx_max_gas(tx, chain), chain->max_gas_per_tx,
                       error);
}

static bool check_fee(const struct vm *vm, GError **error)
{
    const struct tx *tx = vm->inputs.tx;
    if (!tx_has_policy(tx, POLICY_MAX_FEE))
        return error_fail(error, "it has no MaxFee policy");
    uint64_t fee = tx_fee(tx, &vm->chain, tx_max_gas(tx, &vm->chain), vm->inputs.block->gas_price);
    return check_limit("the most that it can cost", fee, tx->policies[POLICY_MAX_FEE], error);
}

static bool check_policy_exists(const struct vm *vm, enum tx_policy policy, const char *name,
                                enum vm_rule rule, GError **error)
{
    return !tx_has_policy(vm->inputs.tx, policy) || vm_follows(vm, rule) ||
           error_fail(error, "its %s policy came with fuel-vm %s, and these are the rules of %s",
                      name, vm_release_of_rules(rule)->name, vm->chain.release->name);
}

static bool check_policies(const struct vm *vm, GError **error)
{
    const struct tx *tx = vm->inputs.tx;
    const uint64_t *policies = tx->policies;
    uint64_t height = vm->inputs.block->height;
    if (!check_policy_exists(vm, POLICY_EXPIRATION, "Expiration", RULE_EXPIRATION_POLICY, error) ||
        !check_policy_exists(vm, POLICY_OWNER, "Owner", RULE_OWNER_POLICY, error))
        return false;
    if (policies[POLICY_MATURITY] > height)
        return error_fail(error, "it matures at block %" PRIu64 ", and this is block %" PRIu64,
                          policies[POLICY_MATURITY], height);
    if (tx_has_policy(tx, POLICY_EXPIRATION) && policies[POLICY_EXPIRATION] < height)
        return error_fail(error, "it expired at block %" PRIu64 ", and this is block %" PRIu64,
                          policies[POLICY_EXPIRATION], height);
    if (tx_has_policy(tx, POLICY_OWNER) &&
        (policies[POLICY_OWNER] >= tx->inputs->len ||
         tx_input(tx, policies[POLICY_OWNER])->kind == INPUT_CONTRACT))
        return error_fail(error, "its Owner policy names no coin or message");
    return check_limit("its expiration", policies[POLICY_EXPIRATION], UINT32_MAX, error) &&
           (!tx_has_policy(tx, POLICY_WITNESS_LIMIT) ||
            check_limit("the size of its witnesses", tx_witnesses_size(tx),
                        policies[POLICY_WITNESS_LIMIT], error));
}

static bool is_same_message(const struct vm *vm, const struct tx_input *a, const struct tx_input *b)
{
    if (!b256_equal(&a->nonce, &b->nonce))
        return false;
    size_t size = tx_bytes_size(a->data);
    return vm_follows(vm, RULE_UNIQUE_NONCES) ||
           (b256_equal(&a->sender, &b->sender) && b256_equal(&a->owner, &b->owner) &&
            a->amount == b->amount && size == tx_bytes_size(b->data) &&
            memcmp(tx_bytes_data(a->data), tx_bytes_data(b->data), size) == 0);
}

static bool is_same_input(const struct vm *vm, const struct tx_input *a, const struct tx_input *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind == INPUT_COIN)
        return b256_equal(&a->utxo_tx_id, &b->utxo_tx_id) &&
               a->utxo_output_index == b->utxo_output_index;
    return a->kind == INPUT_CONTRACT ? b256_equal(&a->contract_id, &b->contract_id)
                                     : is_same_message(vm, a, b);
}

static bool check_contract_input(const struct vm *vm, size_t index, GError **error)
{
    const struct tx *tx = vm->inputs.tx;
    size_t outputs = 0;
    for (size_t i = 0; i < tx->outputs->len; i++)
        outputs +=
            tx_output(tx, i)->kind == OUTPUT_CONTRACT && tx_output(tx, i)->input_index == index;
    if (outputs != 1)
        return error_fail(error, "a contract needs one output, and it has %zu", outputs);
    const struct b256 *id = &tx_input(tx, index)->contract_id;
    // A node need not have read the code of a contract that is not called.
    if (chain_state_code(vm->inputs.state, id) ||
        !chain_state_knows(vm->inputs.state, &(struct state_key){STATE_CODE, .id = *id}))
        return true;
    g_autofree char *hex = text_hex(id, sizeof(*id));
    return error_fail(error, "the state has no contract 0x%s", hex);
}

static bool check_input(const struct vm *vm, size_t index, GError **error)
{
    const struct tx *tx = vm->inputs.tx;
    const struct tx_input *input = tx_input(tx, index);
    for (size_t i = 0; i < index; i++) {
        if (is_same_input(vm, tx_input(tx, i), input))
            return error_fail(error, "it repeats input %zu", i);
    }
    if (input->kind == INPUT_CONTRACT)
        return check_contract_input(vm, index, error);
    if (tx_bytes_size(input->predicate) == 0 && input->witness_index >= tx->witnesses->len)
        return error_fail(error, "there is no witness %" PRIu64, input->witness_index);
    return check_limit("the predicate's length", tx_bytes_size(input->predicate),
                       vm->chain.max_predicate_length, error) &&
           check_limit("the predicate data's length", tx_bytes_size(input->predicate_data),
                       vm->chain.max_predicate_data_length, error) &&
           check_limit("the message's length", tx_bytes_size(input->data),
                       vm->chain.max_message_data_length, error);
}

struct free_balance *vm_initial_balance(const struct vm *vm, const struct b256 *asset)
{
    for (size_t i = 0; i < vm->initial_balances->len; i++) {
        struct free_balance *balance = &g_array_index(vm->initial_balances, struct free_balance, i);
        if (b256_equal(asset, &balance->asset))
            return balance;
    }
    return NULL;
}

static bool add_amount(uint64_t *sum, uint64_t amount, GError **error)
{
    return !__builtin_add_overflow(*sum, amount, sum) ||
           error_fail(error, "the amounts of one asset overflow");
}

static bool deposit(struct vm *vm, const struct b256 *asset, uint64_t amount, GError **error)
{
    if (!vm_initial_balance(vm, asset))
        g_array_append_val(vm->initial_balances, ((struct free_balance){.asset = *asset}));
    return add_amount(&vm_initial_balance(vm, asset)->amount, amount, error);
}

static bool withdraw(struct vm *vm, const struct b256 *asset, uint64_t amount, GError **error)
{
    struct free_balance *balance = vm_initial_balance(vm, asset);
    uint64_t available = balance ? balance->amount : 0;
    if (!balance || available < amount)
        return error_fail(error, "it needs %" PRIu64 " of an asset, and the inputs leave %" PRIu64,
                          amount, available);
    balance->amount -= amount;
    return true;
}

static bool check_inputs(struct vm *vm, GError **error)
{
    const struct tx *tx = vm->inputs.tx;
    const struct b256 *base = &vm->chain.base_asset_id;
    for (size_t i = 0; i < tx->inputs->len; i++) {
        const struct tx_input *input = tx_input(tx, i);
        bool valid = check_input(vm, i, error);
        if (valid && tx_bytes_size(input->data) > 0)
            valid = add_amount(&vm->retryable_amount, input->amount, error);
        else if (valid && input->kind != INPUT_CONTRACT)
            valid = deposit(vm, input->kind == INPUT_COIN ? &input->asset_id : base, input->amount,
                            error);
        if (!valid)
            return error_prefix(error, "input %zu: ", i);
    }
    return vm->initial_balances->len > 0 || error_fail(error, "it has no input to spend");
}

static bool brings_asset(const struct vm *vm, const struct b256 *asset)
{
    for (size_t i = 0; i < vm->tx->inputs->len; i++) {
        const struct tx_input *input = tx_input(vm->tx, i);
        if (input->kind != INPUT_CONTRACT &&
            b256_equal(asset,
                       input->kind == INPUT_COIN ? &input->asset_id : &vm->chain.base_asset_id))
            return true;
    }
    return false;
}

static bool check_output(struct vm *vm, size_t index, GError **error)
{
    const struct tx *tx = vm->inputs.tx;
    const struct tx_output *output = tx_output(tx, index);
    if (output->kind == OUTPUT_CONTRACT_CREATED)
        return error_fail(error, "a script cannot create a contract");
    if (output->kind == OUTPUT_CONTRACT)
        return (output->input_index < tx->inputs->len &&
                tx_input(tx, output->input_index)->kind == INPUT_CONTRACT) ||
               error_fail(error, "input %" PRIu64 " is no contract", output->input_index);
    if (output->kind == OUTPUT_VARIABLE)
        return true;
    if (!brings_asset(vm, &output->asset_id))
        return error_fail(error, "no input has its asset");
    if (output->kind == OUTPUT_COIN)
        return withdraw(vm, &output->asset_id, output->amount, error);
    for (size_t i = 0; i < index; i++) {
        if (tx_output(tx, i)->kind == OUTPUT_CHANGE &&
            b256_equal(&tx_output(tx, i)->asset_id, &output->asset_id))
            return error_fail(error, "output %zu takes the change of that asset already", i);
    }
    return true;
}

bool vm_validate(struct vm *vm, GError **error)
{
    const struct tx *tx = vm->inputs.tx;
    const struct b256 *base = &vm->chain.base_asset_id;
    if (!check_sizes(vm, error) || !check_fee(vm, error) || !check_policies(vm, error) ||
        !check_inputs(vm, error) || !deposit(vm, base, 0, error))
        return false;
    if (!withdraw(vm, base, tx->policies[POLICY_MAX_FEE], error))
        return error_prefix(error, "the fee: ");
    for (size_t i = 0; i < tx->outputs->len; i++) {
        if (!check_output(vm, i, error))
            return error_prefix(error, "output %zu: ", i);
    }
    // Messages with data can be spent by the script, but not on the fee or on coin outputs.
    if (!deposit(vm, base, vm->retryable_amount, error))
        return false;
    g_array_sort(vm->initial_balances, b256_compare);
    return check_limit("the number of assets", vm->initial_balances->len, vm->chain.max_inputs,
                       error);
}
