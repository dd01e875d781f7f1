// The script's transaction, as it lies in the VM's memory.
#pragma once

#include "host/failure/inquiry.h"

// Offsets of words in it.
enum script_field {
    SCRIPT_GAS_LIMIT = 8,
    SCRIPT_INPUT_COUNT = 72,
    SCRIPT_OUTPUT_COUNT = 80,
    SCRIPT_WITNESS_COUNT = 88,
    SCRIPT_CODE = 96,
};

// Both are false while a predicate runs, which has no way to find the transaction's start.
bool script_field(const struct inquiry *inquiry, enum script_field field, uint64_t *ret);
// What the script has left to spend of its inputs.
bool script_balance(const struct inquiry *inquiry, const struct b256 *asset, uint64_t *ret);
