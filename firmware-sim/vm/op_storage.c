// A contract's storage: slots of any length under 32-byte keys.
#include "firmware-sim/vm/slots.h"

#define APPEND_OFFSET UINT64_MAX

// The instructions that move bytes of one slot check the context first, and the others the key.
static enum panic_reason begin_one(const struct vm *vm, uint64_t key_address, struct b256 *key_ret)
{
    TRY(check_context(vm));
    return vm_read_b256(vm, key_address, key_ret);
}

static enum panic_reason begin_run(const struct vm *vm, uint64_t key_address, uint64_t count,
                                   struct b256 *key_ret)
{
    TRY(vm_read_b256(vm, key_address, key_ret));
    return count > UINT32_MAX ? PANIC_TOO_MANY_SLOTS : check_context(vm);
}

static enum panic_reason read_slot(struct vm *vm, const struct b256 *key, struct ledger_cell **ret)
{
    TRY(find_known_slot(vm, key, ret));
    struct ledger_cell *slot = *ret;
    enum gas_item price = slot->warm ? GAS_STORAGE_READ_HOT : GAS_STORAGE_READ_COLD;
    slot->warm = true;
    return vm_charge_item(vm, price, slot->size);
}

static enum panic_reason pay_for_write(struct vm *vm, const struct ledger_cell *slot, uint64_t size)
{
    if (size > vm->chain.max_storage_slot_length)
        return PANIC_STORAGE_OUT_OF_BOUNDS;
    uint64_t growth = size - MIN(size, slot->size);
    TRY(vm_charge_item(vm, GAS_STORAGE_WRITE, size));
    return vm_charge_new_bytes(vm, growth);
}

static enum panic_reason write_slot(struct vm *vm, struct ledger_cell *slot, const uint8_t *bytes,
                                    uint64_t size)
{
    TRY(pay_for_write(vm, slot, size));
    replace_slot(vm, slot, bytes, size);
    return PANIC_NONE;
}

static enum panic_reason clear_slots(struct vm *vm, struct b256 key, uint64_t count)
{
    struct b256 last = key;
    TRY(advance_key(&last, count ? count - 1 : 0));
    TRY(vm_charge_item(vm, GAS_STORAGE_CLEAR, count));
    for (uint64_t i = 0; i < count; i++) {
        TRY(advance_key(&key, i > 0));
        replace_slot(vm, find_slot(vm, &key), NULL, 0);
    }
    return PANIC_NONE;
}

enum panic_reason op_srw(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    struct ledger_cell *slot;
    TRY(vm_read_b256(vm, in->c, &key));
    if (in->instruction.a == in->instruction.b)
        return PANIC_RESERVED_REGISTER_NOT_WRITABLE;
    TRY(check_context(vm));
    TRY(read_slot(vm, &key, &slot));
    uint64_t word = 0;
    if (slot->exists) {
        if (8 * in->d + 8 > slot->size)
            return PANIC_STORAGE_OUT_OF_BOUNDS;
        word = load_big_endian(slot_bytes(slot) + 8 * in->d, 8);
    }
    TRY(vm_set_result(vm, in->instruction.a, word));
    return vm_set_result(vm, in->instruction.b, slot->exists);
}

enum panic_reason op_srwq(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    TRY(begin_run(vm, in->c, in->d, &key));
    bool all_set = true;
    for (uint64_t i = 0; i < in->d; i++) {
        struct ledger_cell *slot;
        uint64_t address = saturating_add(in->a, QUAD_SIZE * i);
        TRY(advance_key(&key, i > 0));
        TRY(read_slot(vm, &key, &slot));
        TRY(vm_check_write(vm, address, QUAD_SIZE));
        if (slot->exists && slot->size != QUAD_SIZE)
            return PANIC_STORAGE_OUT_OF_BOUNDS;
        load_quad(vm, address, slot);
        all_set &= slot->exists;
    }
    return vm_set_result(vm, in->instruction.b, all_set);
}

enum panic_reason op_sww(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    struct ledger_cell *slot;
    uint8_t value[QUAD_SIZE] = {0};
    store_big_endian(value, in->c, 8);
    TRY(begin_run(vm, in->a, 1, &key));
    TRY(read_slot(vm, &key, &slot));
    bool created = !slot->exists;
    TRY(write_slot(vm, slot, value, sizeof(value)));
    return vm_set_result(vm, in->instruction.b, created);
}

enum panic_reason op_swwq(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    TRY(begin_run(vm, in->a, in->d, &key));
    uint64_t created = 0;
    for (uint64_t i = 0; i < in->d; i++) {
        struct ledger_cell *slot;
        uint64_t address = saturating_add(in->c, QUAD_SIZE * i);
        TRY(advance_key(&key, i > 0));
        TRY(read_slot(vm, &key, &slot));
        created += !slot->exists;
        TRY(vm_check_read(vm, address, QUAD_SIZE));
        TRY(write_slot(vm, slot, vm->memory + address, QUAD_SIZE));
    }
    return vm_set_result(vm, in->instruction.b, created);
}

enum panic_reason op_scwq(struct vm *vm, const struct operands *in)
{
    struct b256 first;
    TRY(begin_run(vm, in->a, in->c, &first));
    struct b256 key = first;
    bool all_set = true;
    for (uint64_t i = 0; i < in->c; i++) {
        struct ledger_cell *slot;
        TRY(advance_key(&key, i > 0));
        TRY(read_slot(vm, &key, &slot));
        all_set &= slot->exists;
    }
    TRY(vm_set_result(vm, in->instruction.b, all_set));
    return clear_slots(vm, first, in->c);
}

enum panic_reason op_sclr(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    TRY(begin_run(vm, in->a, in->b, &key));
    return clear_slots(vm, key, in->b);
}

enum panic_reason op_srdd(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    struct ledger_cell *slot;
    TRY(begin_one(vm, in->b, &key));
    if (in->c > UINT32_MAX || in->d > UINT32_MAX)
        return PANIC_MEMORY_OVERFLOW;
    TRY(read_slot(vm, &key, &slot));
    if (slot->exists) {
        if (in->c + in->d > slot->size)
            return PANIC_STORAGE_OUT_OF_BOUNDS;
        TRY(vm_write(vm, in->a, slot_bytes(slot) + in->c, in->d));
    }
    vm->now.reg[REG_ERROR] = !slot->exists;
    return PANIC_NONE;
}

enum panic_reason op_swrd(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    TRY(begin_one(vm, in->a, &key));
    TRY(vm_check_read(vm, in->b, in->c));
    struct ledger_cell *slot;
    TRY(find_known_slot(vm, &key, &slot)); // the price follows the old size
    return write_slot(vm, slot, vm->memory + in->b, in->c);
}

enum panic_reason op_supd(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    struct ledger_cell *slot;
    TRY(begin_one(vm, in->a, &key));
    TRY(read_slot(vm, &key, &slot));
    uint64_t old_size = slot->size;
    uint64_t offset = in->c == APPEND_OFFSET ? old_size : in->c;
    if (offset > UINT32_MAX)
        return PANIC_MEMORY_OVERFLOW;
    if (offset > old_size)
        return PANIC_STORAGE_OUT_OF_BOUNDS;
    if (in->d > UINT32_MAX)
        return PANIC_MEMORY_OVERFLOW;
    if (offset + in->d > vm->chain.max_storage_slot_length)
        return PANIC_STORAGE_OUT_OF_BOUNDS;
    TRY(vm_check_read(vm, in->b, in->d));
    uint64_t size = MAX(old_size, offset + in->d);
    TRY(pay_for_write(vm, slot, size));

    g_autofree uint8_t *value = g_malloc(size + 1); // never NULL
    memcpy(value, slot_bytes(slot), old_size);
    memcpy(value + offset, vm->memory + in->b, in->d);
    replace_slot(vm, slot, value, size);
    return PANIC_NONE;
}

enum panic_reason op_spld(struct vm *vm, const struct operands *in)
{
    struct b256 key;
    struct ledger_cell *slot;
    TRY(begin_run(vm, in->b, 1, &key));
    TRY(read_slot(vm, &key, &slot));
    vm->now.reg[REG_ERROR] = !slot->exists;
    if (in->instruction.a == REG_ZERO)
        return PANIC_NONE;
    return vm_set_result(vm, in->instruction.a, slot->size);
}
