// A transaction's id.
#include "common/bytes.h"
#include "common/tx/tx.h"

void tx_clear_malleable(struct tx *tx)
{
    tx->receipts_root = (struct b256){0};
    for (size_t i = 0; i < tx->inputs->len; i++) {
        struct tx_input *input = tx_input(tx, i);
        input->pointer_block_height = input->pointer_tx_index = input->predicate_gas_used = 0;
        if (input->kind == INPUT_CONTRACT) {
            input->utxo_tx_id = input->balance_root = input->state_root = (struct b256){0};
            input->utxo_output_index = 0;
        }
    }
    for (size_t i = 0; i < tx->outputs->len; i++) {
        struct tx_output *output = tx_output(tx, i);
        if (output->kind == OUTPUT_CHANGE)
            output->amount = 0;
        else if (output->kind == OUTPUT_CONTRACT)
            output->balance_root = output->state_root = (struct b256){0};
        else if (output->kind == OUTPUT_VARIABLE)
            *output = (struct tx_output){.kind = OUTPUT_VARIABLE};
    }
}

struct b256 tx_id(const struct tx *tx, uint64_t chain_id)
{
    g_autoptr(tx) signed_part = tx_copy(tx);
    tx_clear_malleable(signed_part);
    g_ptr_array_set_size(signed_part->witnesses, 0);
    g_autoptr(GBytes) bytes = tx_encode(signed_part, NULL);
    uint8_t prefix[8];
    store_be64(prefix, chain_id);
    return b256_sha256_pair(prefix, sizeof(prefix), tx_bytes_data(bytes), tx_bytes_size(bytes));
}
