// A contract's storage before RULE_SIZED_SLOTS: every slot has 32 bytes. Each instruction has paid
// its own price, and only a slot that a write creates costs more.
#include "firmware-sim/vm/slots.h"

// What a new slot adds to the chain's state: a key and a value.
enum { SLOT_ENTRY_SIZE = 64 };

// These releases left runs of slots to their store. A node's does as the specification says. The
// one in memory, which forc test uses, has faults that a test's result can depend on:
// - SCWQ passes over a slot if a contract with a lower id has one under the same key, and it
//   reports true only if no slot of any contract is left;
// - a write or a clear ends at the last key, and SRWQ takes that key for unset.
static bool uses_test_store(const struct vm *vm)
{
    return !vm->inputs.block->history && !vm->inputs.state->absent;
}

static bool is_last_key(struct b256 key)
{
    return advance_key(&key, 1) != PANIC_NONE;
}

// How many slots a write or a clear of `count` reaches.
static uint64_t reach(const struct vm *vm, const struct b256 *key, uint64_t count)
{
    struct b256 end = *key;
    if (advance_key(&end, count) == PANIC_NONE || !uses_test_store(vm))
        return count;
    return -load_big_endian(key->bytes + 24, 8);
}

static bool is_store_empty(const struct vm *vm)
{
    int64_t gained = vm->now.slots_gained;
    return gained <= 0 && !chain_state_has_more_slots(vm->inputs.state, (size_t)-gained);
}

static bool is_set_in_lower_contract(const struct vm *vm, const struct b256 *key)
{
    g_autoptr(GArray) ids = chain_state_deployed(vm->inputs.state);
    for (guint i = 0; i < ids->len; i++) {
        const struct b256 *id = &g_array_index(ids, struct b256, i);
        if (b256_compare(id, &vm_frame(vm)->contract) < 0 && vm_read_slot(vm, id, key))
            return true;
    }
    return false;
}

static enum panic_reason check_count(uint64_t count)
{
    return count > UINT32_MAX ? PANIC_TOO_MANY_SLOTS : PANIC_NONE;
}

static enum panic_reason write_slots(struct vm *vm, struct b256 key, const uint8_t *values,
                                     uint64_t count, unsigned result)
{
    uint64_t created = 0;
    count = reach(vm, &key, count);
    for (uint64_t i = 0; i < count; i++) {
        struct ledger_cell *slot;
        TRY(advance_key(&key, i > 0));
        TRY(find_known_slot(vm, &key, &slot));
        created += !slot->exists;
        replace_slot(vm, slot, values + QUAD_SIZE * i, QUAD_SIZE);
    }
    vm->now.reg[result] = created;
    return vm_charge_new_bytes(vm, SLOT_ENTRY_SIZE * created);
}

enum panic_reason op_fixed_srw(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    struct ledger_cell *slot;
    TRY(check_destination(in->instruction.a));
    TRY(check_destination(in->instruction.b));
    if (in->instruction.a == in->instruction.b)
        return PANIC_RESERVED_REGISTER_NOT_WRITABLE;
    TRY(vm_read_b256(vm, in->c, &key));
    TRY(check_context(vm));
    TRY(find_known_slot(vm, &key, &slot));
    uint8_t word[8] = {0};
    memcpy(word, slot_bytes(slot), MIN(sizeof(word), slot->size));
    vm->now.reg[in->instruction.a] = load_big_endian(word, sizeof(word));
    vm->now.reg[in->instruction.b] = slot->exists;
    return PANIC_NONE;
}

enum panic_reason op_fixed_srwq(struct vm *vm, const struct operands *in)
{
    static const struct ledger_cell unset;
    struct b256 key;
    TRY(check_destination(in->instruction.b));
    TRY(check_context(vm));
    TRY(check_count(in->d));
    TRY(vm_read_b256(vm, in->c, &key));
    TRY(vm_check_write(vm, in->a, QUAD_SIZE * in->d));
    bool all_set = true;
    for (uint64_t i = 0; i < in->d; i++) {
        struct ledger_cell *slot;
        TRY(advance_key(&key, i > 0));
        TRY(find_known_slot(vm, &key, &slot));
        const struct ledger_cell *seen = is_last_key(key) && uses_test_store(vm) ? &unset : slot;
        load_quad(vm, in->a + QUAD_SIZE * i, seen);
        all_set &= seen->exists;
    }
    return vm_set_result(vm, in->instruction.b, all_set);
}

enum panic_reason op_fixed_sww(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    uint8_t value[QUAD_SIZE] = {0};
    store_big_endian(value, in->c, 8);
    TRY(check_destination(in->instruction.b));
    TRY(vm_read_b256(vm, in->a, &key));
    TRY(check_context(vm));
    return write_slots(vm, key, value, 1, in->instruction.b);
}

enum panic_reason op_fixed_swwq(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    TRY(check_destination(in->instruction.b));
    TRY(check_context(vm));
    TRY(vm_read_b256(vm, in->a, &key));
    TRY(vm_check_read(vm, in->c, saturating_multiply(QUAD_SIZE, in->d)));
    return write_slots(vm, key, vm->memory + in->c, in->d, in->instruction.b);
}

enum panic_reason op_fixed_scwq(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    TRY(check_destination(in->instruction.b));
    TRY(check_count(in->c));
    TRY(check_context(vm));
    TRY(vm_read_b256(vm, in->a, &key));
    const struct b256 *contract = &vm_frame(vm)->contract;
    bool all_set = true;
    for (uint64_t i = 0, count = reach(vm, &key, in->c); i < count; i++) {
        TRY(advance_key(&key, i > 0));
        TRY(vm_need(vm, STATE_SLOT, contract, &key));
        // A slot that is unset already gets no entry: under some tables, clearing is nearly free.
        if (!vm_read_slot(vm, contract, &key)) {
            all_set = false;
            vm_hit_slot_watches(vm, contract, &key);
        } else if (!uses_test_store(vm) || !is_set_in_lower_contract(vm, &key)) {
            replace_slot(vm, find_slot(vm, &key), NULL, 0);
        }
    }
    all_set = all_set && (!uses_test_store(vm) || is_store_empty(vm));
    return vm_set_result(vm, in->instruction.b, all_set);
}
