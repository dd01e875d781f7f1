// Loads, stores, copies, and the growth of the stack and the heap.
#include "firmware-sim/vm/ops.h"

enum panic_reason vm_copy(struct vm *vm, uint64_t to, uint64_t from, uint64_t size)
{
    TRY(vm_check_read(vm, to, size));
    TRY(vm_check_read(vm, from, size));
    if (ranges_overlap(to, from, size))
        return PANIC_MEMORY_WRITE_OVERLAP;
    TRY(vm_check_write(vm, to, size));
    memcpy(vm_modify(vm, to, size), vm->memory + from, size);
    return PANIC_NONE;
}

enum panic_reason vm_grow_code(struct vm *vm, uint64_t size)
{
    if (size > FUEL_MEMORY_SIZE - vm->now.reg[REG_SP])
        return PANIC_MEMORY_OVERFLOW;
    return vm_grow_stack(vm, size);
}

void vm_fill(struct vm *vm, uint64_t address, uint64_t size, GBytes *source, uint64_t offset)
{
    offset = MIN(offset, tx_bytes_size(source));
    uint64_t copied = MIN(size, tx_bytes_size(source) - offset);
    uint8_t *to = vm_modify(vm, address, size);
    memcpy(to, tx_bytes_data(source) + offset, copied);
    if (copied < size)
        memset(to + copied, 0, size - copied);
}

// Skipping what is zero already keeps pages that were never written from being allocated.
void vm_wipe_range(struct vm *vm, uint64_t address, uint64_t size)
{
    uint8_t *bytes = vm->memory + address;
    static const uint8_t zeros[4096];
    for (uint64_t done = 0; done < size; done += sizeof(zeros)) {
        size_t part = MIN(sizeof(zeros), size - done);
        if (memcmp(bytes + done, zeros, part) != 0)
            memset(bytes + done, 0, part);
    }
}

void vm_wipe(struct vm *vm)
{
    uint64_t hp = vm->now.reg[REG_HP];
    vm_wipe_range(vm, 0, vm->now.stack_high);
    vm_wipe_range(vm, hp, FUEL_MEMORY_SIZE - hp);
}

void vm_zero_stale(struct vm *vm, uint64_t address)
{
    enum { AHEAD = 32 << 10 };
    uint64_t start = MAX(vm->stale_start, address - MIN(address, AHEAD));
    uint64_t size = vm->stale_end - start;
    // A program that allocates much at once may never have touched it.
    if (size > 2 * (uint64_t)AHEAD)
        vm_wipe_range(vm, start, size);
    else
        memset(vm->memory + start, 0, size);
    vm->stale_end = start;
    if (start == vm->stale_start) {
        vm->stale_start = FUEL_MEMORY_SIZE;
        vm->stale_end = 0;
    }
}

enum panic_reason op_load(struct vm *vm, const struct operands *in)
{
    unsigned size = access_size(in->instruction.opcode);
    uint64_t address = saturating_add(in->b, in->c * size);
    TRY(check_destination(in->instruction.a));
    TRY(vm_check_read(vm, address, size));
    return vm_set_result(vm, in->instruction.a, load_big_endian(vm->memory + address, size));
}

enum panic_reason op_store(struct vm *vm, const struct operands *in)
{
    unsigned size = access_size(in->instruction.opcode);
    uint64_t address = saturating_add(in->a, in->c * size);
    TRY(vm_check_write(vm, address, size));
    store_big_endian(vm_modify(vm, address, size), in->b, size);
    return PANIC_NONE;
}

enum panic_reason op_clear(struct vm *vm, const struct operands *in)
{
    TRY(vm_check_write(vm, in->a, in->b));
    memset(vm_modify(vm, in->a, in->b), 0, in->b);
    return PANIC_NONE;
}

enum panic_reason op_copy(struct vm *vm, const struct operands *in)
{
    return vm_copy(vm, in->a, in->b, in->c);
}

enum panic_reason op_meq(struct vm *vm, const struct operands *in)
{
    TRY(check_destination(in->instruction.a));
    TRY(vm_check_read(vm, in->b, in->d));
    TRY(vm_check_read(vm, in->c, in->d));
    bool equal = memcmp(vm->memory + in->b, vm->memory + in->c, in->d) == 0;
    return vm_set_result(vm, in->instruction.a, equal);
}

enum panic_reason op_aloc(struct vm *vm, const struct operands *in)
{
    return vm_grow_heap(vm, in->a);
}

enum panic_reason op_cfe(struct vm *vm, const struct operands *in)
{
    return vm_grow_stack(vm, in->a);
}

enum panic_reason op_cfs(struct vm *vm, const struct operands *in)
{
    return vm_shrink_stack(vm, in->a);
}

enum panic_reason op_push(struct vm *vm, const struct operands *in)
{
    uint32_t mask = in->instruction.imm;
    unsigned size = pushed_size(mask);
    TRY(vm_push(vm, first_of_bank(in->instruction.opcode), mask, size));
    vm_modify(vm, vm->now.reg[REG_SP] - size, size);
    return PANIC_NONE;
}

enum panic_reason op_pop(struct vm *vm, const struct operands *in)
{
    uint32_t mask = in->instruction.imm;
    return vm_pop(vm, first_of_bank(in->instruction.opcode), mask, pushed_size(mask));
}
