// What parses as a transaction survives its canonical bytes, and is run or refused.
#include "common/tx/tx_fields.h"
#include "firmware-sim/vm/vm.h"
#include "tests/fuzz/fuzz.h"

static void check_bytes(const struct tx *tx)
{
    g_autoptr(GBytes) bytes = tx_encode(tx, NULL);
    g_autoptr(tx) again = tx_parse(tx_bytes_data(bytes), tx_bytes_size(bytes), NULL);
    g_assert(again);
    g_autoptr(GBytes) same = tx_encode(again, NULL);
    g_assert(g_bytes_equal(bytes, same));
}

static void run(const struct tx *tx)
{
    struct chain_config chain;
    struct block_context block;
    chain_config_init(&chain);
    block_context_init(&block, 1);
    g_autoptr(chain_state) state = chain_state_create();
    g_autoptr(GBytes) code = g_bytes_new_static("\x24\x04\0\0", 4);
    for (size_t i = 0; i < tx->inputs->len; i++)
        chain_state_set_code(state, &tx_input(tx, i)->contract_id, code);
    struct vm_inputs inputs = {.tx = tx, .chain = &chain, .state = state, .block = &block};
    g_autoptr(vm) vm = vm_create(&inputs, NULL);
    if (vm)
        vm_run(vm, 50, 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(tx) tx = tx_parse(data, size, &error);
    g_assert((tx == NULL) != (error == NULL));
    if (tx && tx_body_fields[tx->kind]) {
        check_bytes(tx);
        run(tx);
    }
    return 0;
}
