// The slots and balances that a transaction has touched, laid over the chain's state.
#pragma once

#include "firmware-sim/vm/machine.h"

// The length that the instructions on words and on runs of slots assume.
enum { QUAD_SIZE = 32 };

struct ledger_cell {
    struct b256 contract, key; // a balance's key is its asset
    bool exists;
    uint64_t amount; // of a balance

    // A slot of the usual length is kept in `quad`, and `value` is made only when it is asked for.
    bool warm;
    uint64_t size;
    uint8_t quad[QUAD_SIZE];
    GBytes *value;
};

struct ledger *ledger_create(void);
struct ledger *ledger_copy(const struct ledger *ledger);
void ledger_destroy(struct ledger *ledger);
size_t ledger_size(const struct ledger *ledger);

// Each makes the entry from the chain's state on first use.
struct ledger_cell *vm_slot(struct vm *vm, const struct b256 *contract, const struct b256 *key);
struct ledger_cell *vm_balance(struct vm *vm, const struct b256 *contract,
                               const struct b256 *asset);

// Whether the transaction has touched that slot or balance.
bool ledger_holds(const struct vm *vm, const struct state_key *key);

// The `size` bytes of a slot, which are none if it is unset.
static inline const uint8_t *slot_bytes(const struct ledger_cell *slot)
{
    return slot->size == QUAD_SIZE || slot->size == 0 ? slot->quad : tx_bytes_data(slot->value);
}

// Copies the bytes. NULL unsets the slot.
void slot_assign(struct vm *vm, struct ledger_cell *slot, const uint8_t *bytes, size_t size);
