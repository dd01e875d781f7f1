// The slots and balances that a transaction has touched, laid over the chain's state.
#pragma once

#include "firmware-sim/vm/machine.h"

struct entry {
    struct b256 contract, key; // a balance's key is its asset
    GBytes *value;             // of a slot; NULL if it is unset
    bool warm;
    uint64_t amount; // of a balance
    bool exists;
};

// A set of struct entry, which it owns.
GHashTable *ledger_create(void);
GHashTable *ledger_copy(GHashTable *ledger);

// Each makes the entry from the chain's state on first use.
struct entry *vm_slot(struct vm *vm, const struct b256 *contract, const struct b256 *key);
struct entry *vm_balance(struct vm *vm, const struct b256 *contract, const struct b256 *asset);

// Whether the transaction has touched that slot or balance.
bool ledger_holds(const struct vm *vm, const struct state_key *key);

// Takes over the reference to `value`.
void slot_assign(struct vm *vm, struct entry *slot, GBytes *value);
