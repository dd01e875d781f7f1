// From the key of a storage slot back to the expression that names it. Private to host/calls.
#pragma once

#include "common/tx/b256.h"
#include "host/value/value.h"

struct slot_namer {
    const struct variable_table *table;
    struct key_hashing hashing;
    struct value_context *values;
    GHashTable *preimages; // struct b256 to GBytes: what the program has hashed
};

// `storage.totals` or `storage.balances[7]`: what the slot holds a part of. NULL if it is not
// known. The result does not evaluate if a key in it is shown as bytes.
char *slot_name(const struct slot_namer *namer, const struct b256 *slot);
