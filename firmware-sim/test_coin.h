// The signature of the coin that forc test spends, which a test can read and check.
#pragma once

#include "common/tx/tx.h"

// Fills in the blank witness of a transaction from tx_create_for_test. Leaves any other alone.
void test_coin_sign(struct tx *tx, uint64_t chain_id);
