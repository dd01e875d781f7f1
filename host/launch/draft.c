#include "host/launch/draft.h"

#include "common/tx/fields.h"
#include "common/tx/tx_json.h"
#include "host/abi/abi.h"

// More than any asset's supply is likely to be, with room to add the transaction's own coins.
#define COIN_AMOUNT (UINT64_C(1) << 62)

static const struct tx_input *first_coin(const struct tx *tx)
{
    for (guint i = 0; i < tx->inputs->len; i++) {
        if (tx_input(tx, i)->kind != INPUT_CONTRACT && tx_bytes_size(tx_input(tx, i)->data) == 0)
            return tx_input(tx, i);
    }
    return NULL;
}

bool draft_is_incomplete(const struct tx *tx)
{
    return !first_coin(tx) || (tx->script_gas_limit == 0 && tx_bytes_size(tx->script) > 0) ||
           tx->policies[POLICY_MAX_FEE] < tx->policies[POLICY_TIP];
}

bool draft_find_sender(const struct tx *tx, struct b256 *ret)
{
    const struct b256 *found = first_coin(tx) ? &first_coin(tx)->owner : NULL;
    for (guint i = 0; !found && i < tx->outputs->len; i++)
        found = tx_output(tx, i)->kind == OUTPUT_CHANGE ? &tx_output(tx, i)->to : NULL;
    if (found)
        *ret = *found;
    return found != NULL;
}

// False if it has been given a coin of that asset already.
static bool add_coin(const struct draft *draft, const struct b256 *asset)
{
    struct tx *tx = draft->tx;
    struct tx_input coin = {
        .kind = INPUT_COIN,
        .utxo_tx_id = b256_sha256(asset, sizeof *asset),
        .owner = draft->sender,
        .amount = COIN_AMOUNT,
        .asset_id = *asset,
        .witness_index = tx->witnesses->len - 1,
    };
    for (guint i = 0; i < tx->inputs->len; i++) {
        if (b256_equal(&tx_input(tx, i)->utxo_tx_id, &coin.utxo_tx_id))
            return false;
    }
    g_array_append_val(tx->inputs, coin);
    return true;
}

static void add_contract(struct tx *tx, const struct b256 *id)
{
    struct tx_output output = {.kind = OUTPUT_CONTRACT, .input_index = tx->inputs->len};
    g_array_append_val(tx->outputs, output);
    g_array_append_val(tx->inputs, ((struct tx_input){.kind = INPUT_CONTRACT, .contract_id = *id}));
}

static void cover_fee(const struct draft *draft)
{
    struct tx *tx = draft->tx;
    tx->policy_bits |= 1U << POLICY_MAX_FEE;
    tx->policies[POLICY_MAX_FEE] =
        MAX(tx->policies[POLICY_MAX_FEE],
            tx_fee(tx, draft->chain, draft->chain->max_gas_per_tx, draft->gas_price));
}

// A share of the gas is left for the inputs and outputs that may be added.
static void give_gas(const struct draft *draft)
{
    struct tx *tx = draft->tx;
    uint64_t most = draft->chain->max_gas_per_tx;
    uint64_t left = most - MIN(most, tx_max_gas(tx, draft->chain));
    tx->script_gas_limit = left - left / 16;
}

void draft_complete(const struct draft *draft)
{
    struct tx *tx = draft->tx;
    g_ptr_array_add(tx->witnesses, g_bytes_new_take(g_malloc0(SIGNATURE_SIZE), SIGNATURE_SIZE));
    if (tx_has_policy(tx, POLICY_WITNESS_LIMIT))
        tx->policies[POLICY_WITNESS_LIMIT] =
            MAX(tx->policies[POLICY_WITNESS_LIMIT], tx_witnesses_size(tx));
    add_coin(draft, &draft->chain->base_asset_id);
    for (guint i = 0; i < tx->outputs->len; i++) {
        const struct tx_output *output = tx_output(tx, i);
        if (output->kind == OUTPUT_COIN || output->kind == OUTPUT_CHANGE)
            add_coin(draft, &output->asset_id);
    }
    cover_fee(draft);
    if (tx->script_gas_limit == 0)
        give_gas(draft);
}

static bool has_room(const struct draft *draft)
{
    return draft->tx->inputs->len < draft->chain->max_inputs &&
           draft->tx->outputs->len < draft->chain->max_outputs;
}

void draft_add_contract(const struct draft *draft, const struct b256 *id)
{
    for (guint i = 0; i < draft->tx->inputs->len; i++) {
        const struct tx_input *input = tx_input(draft->tx, i);
        if (input->kind == INPUT_CONTRACT && b256_equal(&input->contract_id, id))
            return;
    }
    if (has_room(draft))
        add_contract(draft->tx, id);
}

void draft_add_coins(const struct draft *draft, const struct b256 *asset, uint64_t amount)
{
    struct tx *tx = draft->tx;
    if (has_room(draft))
        add_coin(draft, asset);
    for (guint i = 0; i < tx->inputs->len; i++) {
        struct tx_input *coin = tx_input(tx, i);
        if (coin->kind == INPUT_COIN && b256_equal(&coin->asset_id, asset))
            coin->amount = MAX(coin->amount, saturating_add(amount, tx->policies[POLICY_MAX_FEE]));
    }
}

bool draft_lacks_output(const struct receipt *failure)
{
    const struct abi_signal *signal =
        failure->kind == RECEIPT_REVERT ? abi_find_signal(failure->ra) : NULL;
    return failure->reason == PANIC_OUTPUT_NOT_FOUND ||
           (signal && g_str_equal(signal->name, "FAILED_TRANSFER_TO_ADDRESS_SIGNAL"));
}

bool draft_amend(const struct draft *draft, const struct json *outcome)
{
    struct tx *tx = draft->tx;
    struct b256 asset;
    if (fields_read_b256(outcome, "short_of", &asset, NULL))
        return has_room(draft) && add_coin(draft, &asset);

    // The last receipt is the script's result.
    const struct json *receipts = json_get(outcome, "receipts");
    struct receipt failure;
    if (!has_room(draft) ||
        !receipt_from_json(json_at(receipts, json_count(receipts) - 2), &failure, NULL))
        return false;
    receipt_clear(&failure);
    if (failure.has_contract_id)
        add_contract(tx, &failure.to);
    else if (draft_lacks_output(&failure))
        g_array_append_val(tx->outputs, ((struct tx_output){.kind = OUTPUT_VARIABLE}));
    else
        return false;
    return true;
}
