// An SDK builds a transaction with no coins, gas limit or fee, and has a node add those, and the
// inputs and outputs that it turns out to need. These do the same, with made-up coins.
#pragma once

#include "common/json.h"
#include "common/tx/chain.h"
#include "common/tx/receipt.h"
#include "common/tx/tx.h"

enum { DRAFT_MAX_AMENDMENTS = 64 };

struct draft {
    struct tx *tx;
    const struct chain_config *chain;
    uint64_t gas_price;
    struct b256 sender; // the owner of the coins
};

bool draft_is_incomplete(const struct tx *tx);

// The owner of its first coin, or else who gets its change. False if it names nobody.
bool draft_find_sender(const struct tx *tx, struct b256 *ret);

// Makes the transaction valid.
void draft_complete(const struct draft *draft);

// These come after draft_complete, and add nothing that it has or that it has no room for.
void draft_add_contract(const struct draft *draft, const struct b256 *id);
void draft_add_coins(const struct draft *draft, const struct b256 *asset, uint64_t amount);

// Whether the receipt is of a failure that one more variable output may mend.
bool draft_lacks_output(const struct receipt *failure);

// Adds the contract, coin or output for want of which fuel-sim's outcome is a failure, if any.
bool draft_amend(const struct draft *draft, const struct json *outcome);
