// What the instructions on storage share, under either set of rules.
#pragma once

#include "firmware-sim/vm/ledger.h"
#include "firmware-sim/vm/ops.h"

static inline enum panic_reason check_context(const struct vm *vm)
{
    return vm_frame(vm) ? PANIC_NONE : PANIC_EXPECTED_INTERNAL_CONTEXT;
}

// Keys count up as big-endian numbers.
static inline enum panic_reason advance_key(struct b256 *key, uint64_t distance)
{
    for (size_t i = 4; i-- > 0 && distance > 0;) {
        uint64_t sum = load_big_endian(key->bytes + 8 * i, 8) + distance;
        store_big_endian(key->bytes + 8 * i, sum, 8);
        distance = sum < distance;
    }
    return distance ? PANIC_TOO_MANY_SLOTS : PANIC_NONE;
}

// For an instruction that does not depend on what the slot holds.
static inline struct ledger_cell *find_slot(struct vm *vm, const struct b256 *key)
{
    return vm_slot(vm, &vm_frame(vm)->contract, key);
}

static inline enum panic_reason find_known_slot(struct vm *vm, const struct b256 *key,
                                                struct ledger_cell **ret)
{
    TRY(vm_need(vm, STATE_SLOT, &vm_frame(vm)->contract, key));
    *ret = find_slot(vm, key);
    return PANIC_NONE;
}

// NULL unsets it.
static inline void replace_slot(struct vm *vm, struct ledger_cell *slot, const uint8_t *bytes,
                                size_t size)
{
    slot->warm = true;
    slot_assign(vm, slot, bytes, size);
    if (vm->watches.slot_mask)
        vm_hit_slot_watches(vm, &slot->contract, &slot->key);
}

// Writes the slot into memory that has been checked: 32 bytes, with zeros for those that it lacks.
static inline void load_quad(struct vm *vm, uint64_t address, const struct ledger_cell *slot)
{
    if (slot->size == QUAD_SIZE)
        memcpy(vm_modify(vm, address, QUAD_SIZE), slot->quad, QUAD_SIZE);
    else
        vm_fill(vm, address, QUAD_SIZE, slot->value, 0);
}
