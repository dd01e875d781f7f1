// The JSON that goes with a transaction: a state, which must survive being written, a chain's
// parameters, and a receipt.
#include "common/tx/chain.h"
#include "common/tx/state.h"
#include "common/tx/tx_json.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/state_text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    g_autoptr(GError) error = NULL;
    g_autoptr(chain_state) state = chain_state_parse(text, size, &error);
    g_assert((state == NULL) != (error == NULL));
    if (state) {
        g_autofree char *json = chain_state_to_json(state);
        g_autoptr(chain_state) again = chain_state_parse(json, strlen(json), NULL);
        g_assert(again);
        g_autofree char *same = chain_state_to_json(again);
        g_assert(strcmp(json, same) == 0);
    }

    struct chain_config chain;
    g_clear_error(&error);
    bool parsed = chain_config_parse(&chain, text, size, &error);
    g_assert(parsed == (error == NULL));

    struct receipt receipt;
    g_autoptr(arena) arena = arena_create();
    if (receipt_from_json(json_parse(arena, text, size, NULL), &receipt, NULL))
        receipt_clear(&receipt);
    return 0;
}
