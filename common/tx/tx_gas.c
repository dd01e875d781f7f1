// What a script transaction costs, and the transaction of forc test, whose gas limit follows.
#include "common/tx/chain.h"
#include "common/tx/tx.h"

static bool is_signed(const struct tx_input *input)
{
    return input->kind != INPUT_CONTRACT && tx_bytes_size(input->predicate) == 0;
}

static uint64_t input_gas(const struct tx *tx, const struct chain_config *chain, uint64_t tx_size)
{
    g_autoptr(GHashTable) signers = g_hash_table_new(NULL, NULL);
    uint64_t gas = 0;
    for (size_t i = 0; i < tx->inputs->len; i++) {
        const struct tx_input *input = tx_input(tx, i);
        if (is_signed(input)) {
            g_hash_table_add(signers, GUINT_TO_POINTER(input->witness_index));
        } else if (input->kind != INPUT_CONTRACT) {
            gas = saturating_add(gas, gas_total(&chain->gas[GAS_VM_INITIALIZATION], tx_size));
            gas = saturating_add(
                gas, gas_total(&chain->gas[GAS_CONTRACT_ROOT], tx_bytes_size(input->predicate)));
            gas = saturating_add(gas, input->predicate_gas_used);
        }
    }
    return saturating_add(
        gas, saturating_multiply(g_hash_table_size(signers), chain->gas[GAS_ECK1].base));
}

uint64_t tx_min_gas(const struct tx *tx, const struct chain_config *chain)
{
    g_autoptr(GBytes) bytes = tx_encode(tx, NULL);
    uint64_t size = g_bytes_get_size(bytes);
    uint64_t gas = input_gas(tx, chain, size);
    gas = saturating_add(gas, gas_total(&chain->gas[GAS_S256], size));
    gas = saturating_add(gas, gas_total(&chain->gas[GAS_VM_INITIALIZATION], size));
    return saturating_add(gas, saturating_multiply(size, chain->gas_per_byte));
}

uint64_t tx_witnesses_size(const struct tx *tx)
{
    uint64_t size = 0;
    for (size_t i = 0; i < tx->witnesses->len; i++)
        size += 8 + pad_to_word(tx_bytes_size(tx->witnesses->pdata[i]));
    return size;
}

uint64_t tx_max_gas(const struct tx *tx, const struct chain_config *chain)
{
    uint64_t limit = tx->policies[POLICY_WITNESS_LIMIT];
    uint64_t room = limit - MIN(limit, tx_witnesses_size(tx));
    uint64_t gas =
        saturating_add(tx_min_gas(tx, chain), saturating_multiply(room, chain->gas_per_byte));
    return saturating_add(gas, tx->script_gas_limit);
}

uint64_t tx_fee(const struct tx *tx, const struct chain_config *chain, uint64_t gas,
                uint64_t gas_price)
{
    uint64_t factor = chain->gas_price_factor;
    unsigned __int128 fee = ((unsigned __int128)gas * gas_price + factor - 1) / factor;
    return saturating_add((uint64_t)MIN(fee, UINT64_MAX), tx->policies[POLICY_TIP]);
}

// Sets the script's gas limit to what `chain` leaves for it, as forc test does.
static void maximize_gas_limit(struct tx *tx, const struct chain_config *chain)
{
    tx->script_gas_limit = 0;
    uint64_t overhead = saturating_add(tx_max_gas(tx, chain), 1);
    tx->script_gas_limit = chain->max_gas_per_tx - MIN(overhead, chain->max_gas_per_tx);
}

// forc test draws these from a generator with a fixed seed, and a program can read them.
static const struct tx_input test_coin = {
    .kind = INPUT_COIN,
    .utxo_tx_id = {"\x42\x9e\x8d\x6f\x41\xf4\x21\x86\xcf\x35\xc3\x29\xf9\xd2\xb2\xa6"
                   "\x81\xc8\xd8\x52\x7e\xa0\xe3\xcb\x9c\x59\xeb\xe1\xb9\xe2\xfd\x8b"},
    .utxo_output_index = 9408,
    .owner = {"\xbd\xdc\x26\x87\x19\xf6\x78\x7c\xc7\x1b\x7c\xcc\xcf\x2e\xf9\x1a"
              "\xcc\xe6\xc6\xe2\x74\x04\xe1\xa1\xfa\x87\x68\x4f\x82\x4d\x17\xff"},
    .amount = 1,
    .pointer_block_height = 161517684,
    .pointer_tx_index = 59212,
};

struct tx *tx_create_for_test(GBytes *script, GBytes *script_data, const struct b256 *contracts,
                              size_t contract_count, const struct chain_config *chain)
{
    struct tx *tx = tx_create(TX_SCRIPT);
    tx->script = g_bytes_ref(script);
    tx->script_data = script_data ? g_bytes_ref(script_data) : NULL;
    tx->policy_bits = 1 << POLICY_MATURITY | 1 << POLICY_MAX_FEE;
    tx->policies[POLICY_MATURITY] = 1;

    g_array_append_val(tx->inputs, test_coin);
    tx_input(tx, 0)->asset_id = chain->base_asset_id;
    g_ptr_array_add(tx->witnesses, g_bytes_new_take(g_malloc0(SIGNATURE_SIZE), SIGNATURE_SIZE));
    for (size_t i = 0; i < contract_count; i++) {
        struct tx_input input = {.kind = INPUT_CONTRACT, .contract_id = contracts[i]};
        struct tx_output output = {.kind = OUTPUT_CONTRACT, .input_index = tx->inputs->len};
        g_array_append_val(tx->inputs, input);
        g_array_append_val(tx->outputs, output);
    }
    maximize_gas_limit(tx, chain);
    return tx;
}
