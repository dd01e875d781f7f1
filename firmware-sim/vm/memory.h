// The rules of the VM's memory. They are inline because the fast path is made of them too.
#pragma once

#include "firmware-sim/vm/machine.h"

static inline uint64_t load_big_endian(const uint8_t *bytes, unsigned size)
{
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return GUINT64_FROM_BE(value) >> (64 - 8 * size);
}

static inline void store_big_endian(uint8_t *bytes, uint64_t value, unsigned size)
{
    value = GUINT64_TO_BE(value << (64 - 8 * size));
    memcpy(bytes, &value, size);
}

static inline bool vm_can_read(const struct vm *vm, uint64_t address, uint64_t size)
{
    uint64_t end;
    if (UNLIKELY(__builtin_add_overflow(address, size, &end)))
        return false;
    if (LIKELY(end <= vm->now.stack_high))
        return true;
    return LIKELY(address >= vm->now.reg[REG_HP]) && LIKELY(end <= FUEL_MEMORY_SIZE);
}

// What is owned can also be read.
static inline bool vm_owns(const struct vm *vm, uint64_t address, uint64_t size)
{
    const uint64_t *reg = vm->now.reg;
    uint64_t end;
    if (UNLIKELY(__builtin_add_overflow(address, size, &end)))
        return false;
    if (LIKELY(end <= reg[REG_SP]) && LIKELY(address >= reg[REG_SSP]) &&
        (size > 0 || address < reg[REG_SP] || address == reg[REG_SSP]))
        return true;
    return LIKELY(address >= reg[REG_HP]) && LIKELY(end <= vm->now.heap_end);
}

// Of two ranges that lie in memory.
static inline bool ranges_overlap(uint64_t first, uint64_t second, uint64_t size)
{
    return UNLIKELY(first - second + size - 1 < 2 * size - 1) && size > 0;
}

static inline bool vm_may_be_watched(const struct vm *vm, uint64_t address, uint64_t size)
{
    return UNLIKELY(address < vm->watches.end) && address + size > vm->watches.start;
}

// The range, for a write whose checks have passed.
static inline uint8_t *vm_modify(struct vm *vm, uint64_t address, uint64_t size)
{
    if (vm_may_be_watched(vm, address, size))
        vm_hit_memory_watches(vm, address, size);
    return vm->memory + address;
}

static inline enum panic_reason vm_check_read(const struct vm *vm, uint64_t address, uint64_t size)
{
    if (vm_can_read(vm, address, size))
        return PANIC_NONE;
    return saturating_add(address, size) > FUEL_MEMORY_SIZE ? PANIC_MEMORY_OVERFLOW
                                                            : PANIC_UNINITIALIZED_MEMORY_ACCESS;
}

static inline enum panic_reason vm_check_write(const struct vm *vm, uint64_t address, uint64_t size)
{
    if (vm_owns(vm, address, size))
        return PANIC_NONE;
    TRY(vm_check_read(vm, address, size));
    return PANIC_MEMORY_OWNERSHIP;
}

static inline enum panic_reason vm_read_b256(const struct vm *vm, uint64_t address,
                                             struct b256 *ret)
{
    TRY(vm_check_read(vm, address, sizeof(*ret)));
    *ret = b256_load(vm->memory + address);
    return PANIC_NONE;
}

static inline enum panic_reason vm_write(struct vm *vm, uint64_t address, const void *bytes,
                                         uint64_t size)
{
    TRY(vm_check_write(vm, address, size));
    memcpy(vm_modify(vm, address, size), bytes, size);
    return PANIC_NONE;
}

// Zeroes the stale bytes from `address` up, and some below it.
void vm_zero_stale(struct vm *vm, uint64_t address);

static inline void vm_note_stack_top(struct vm *vm)
{
    if (UNLIKELY(vm->now.reg[REG_SP] > vm->now.stack_high)) {
        vm->now.stack_high = vm->now.reg[REG_SP];
        if (vm->now.stack_high > vm->stale_start)
            vm_zero_stale(vm, 0);
    }
}

// The functions below change nothing when they panic.

static inline enum panic_reason vm_grow_stack(struct vm *vm, uint64_t size)
{
    uint64_t *reg = vm->now.reg;
    if (UNLIKELY(size > reg[REG_HP] - reg[REG_SP]))
        return size > UINT64_MAX - reg[REG_SP] ? PANIC_MEMORY_OVERFLOW
                                               : PANIC_MEMORY_GROWTH_OVERLAP;
    reg[REG_SP] += size;
    vm_note_stack_top(vm);
    return PANIC_NONE;
}

static inline enum panic_reason vm_shrink_stack(struct vm *vm, uint64_t size)
{
    uint64_t *reg = vm->now.reg;
    if (UNLIKELY(size > reg[REG_SP] - reg[REG_SSP]))
        return PANIC_MEMORY_OVERFLOW;
    reg[REG_SP] -= size;
    return PANIC_NONE;
}

static inline enum panic_reason vm_grow_heap(struct vm *vm, uint64_t size)
{
    uint64_t *reg = vm->now.reg;
    if (size > reg[REG_HP] - reg[REG_SP])
        return size > reg[REG_HP] ? PANIC_MEMORY_OVERFLOW : PANIC_MEMORY_GROWTH_OVERLAP;
    reg[REG_HP] -= size;
    if (UNLIKELY(reg[REG_HP] < vm->stale_end))
        vm_zero_stale(vm, reg[REG_HP]);
    if (UNLIKELY(reg[REG_HP] < vm->now.stack_high)) {
        memset(vm->memory + reg[REG_HP], 0, vm->now.stack_high - reg[REG_HP]);
        vm->now.stack_high = reg[REG_HP];
    }
    return PANIC_NONE;
}

// PSHL, PSHH, POPL and POPH name registers by a mask over one of two banks.

enum { BANK_SIZE = 24 };

static inline unsigned first_of_bank(uint8_t opcode)
{
    return REG_FIRST_WRITABLE + (opcode == OP_PSHH || opcode == OP_POPH ? BANK_SIZE : 0);
}

static inline unsigned pushed_size(uint32_t mask)
{
    return 8 * (unsigned)__builtin_popcount(mask);
}

static inline enum panic_reason vm_push(struct vm *vm, unsigned first, uint32_t mask, unsigned size)
{
    uint8_t *to = vm->memory + vm->now.reg[REG_SP];
    TRY(vm_grow_stack(vm, size));
    for (const uint64_t *bank = vm->now.reg + first; mask; mask &= mask - 1, to += 8)
        store_big_endian(to, bank[__builtin_ctz(mask)], 8);
    return PANIC_NONE;
}

static inline enum panic_reason vm_pop(struct vm *vm, unsigned first, uint32_t mask, unsigned size)
{
    TRY(vm_shrink_stack(vm, size));
    const uint8_t *from = vm->memory + vm->now.reg[REG_SP];
    for (uint64_t *bank = vm->now.reg + first; mask; mask &= mask - 1, from += 8)
        bank[__builtin_ctz(mask)] = load_big_endian(from, 8);
    return PANIC_NONE;
}

// The number of bytes that a load or a store moves, by which its immediate is scaled too.
static inline unsigned access_size(uint8_t opcode)
{
    switch (opcode) {
    case OP_LB:
    case OP_SB:
        return 1;
    case OP_LQW:
    case OP_SQW:
        return 2;
    case OP_LHW:
    case OP_SHW:
        return 4;
    default:
        return 8;
    }
}

// op_memory.c

enum panic_reason vm_copy(struct vm *vm, uint64_t to, uint64_t from, uint64_t size);

// Adds `size` bytes to the stack for the code that CALL or LDC brings.
enum panic_reason vm_grow_code(struct vm *vm, uint64_t size);

// Fills the range with `source` from `offset` on, and with zeros where that ends.
void vm_fill(struct vm *vm, uint64_t address, uint64_t size, GBytes *source, uint64_t offset);

// Zeroes a range, or all memory in use.
void vm_wipe_range(struct vm *vm, uint64_t address, uint64_t size);
void vm_wipe(struct vm *vm);
