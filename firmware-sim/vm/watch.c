// Watches on memory and on storage slots.
#include "firmware-sim/vm/machine.h"

static void update_bounds(struct vm_watch_list *watches)
{
    watches->start = UINT64_MAX;
    watches->end = 0;
    for (uint32_t mask = watches->memory_mask; mask; mask &= mask - 1) {
        const struct vm_watch_range *watch = &watches->list[__builtin_ctz(mask)];
        watches->start = MIN(watches->start, watch->start);
        watches->end = MAX(watches->end, watch->end);
    }
}

void vm_unwatch(struct vm *vm, unsigned number)
{
    vm->watches.memory_mask &= ~(1U << number);
    vm->watches.slot_mask &= ~(1U << number);
    update_bounds(&vm->watches);
}

void vm_watch_memory(struct vm *vm, unsigned number, uint64_t address, uint64_t size)
{
    vm_unwatch(vm, number);
    vm->watches.list[number] =
        (struct vm_watch_range){.start = address, .end = saturating_add(address, size)};
    vm->watches.memory_mask |= 1U << number;
    update_bounds(&vm->watches);
}

void vm_watch_slot(struct vm *vm, unsigned number, const struct b256 *contract,
                   const struct b256 *key)
{
    vm_unwatch(vm, number);
    vm->watches.list[number] = (struct vm_watch_range){.contract = *contract, .key = *key};
    vm->watches.slot_mask |= 1U << number;
}

void vm_watch_storage(struct vm *vm, unsigned number)
{
    vm_unwatch(vm, number);
    vm->watches.list[number] = (struct vm_watch_range){.is_any_slot = true};
    vm->watches.slot_mask |= 1U << number;
}

static void hit(struct vm *vm, int number)
{
    if (!(vm->events & VM_EVENT_WATCH)) {
        vm->events |= VM_EVENT_WATCH;
        vm->watches.hits = 0;
        vm->watches.hit_pc = vm->now.reg[REG_PC];
    }
    vm->watches.hits |= 1U << number;
}

void vm_hit_memory_watches(struct vm *vm, uint64_t address, uint64_t size)
{
    for (uint32_t mask = vm->watches.memory_mask; mask; mask &= mask - 1) {
        const struct vm_watch_range *watch = &vm->watches.list[__builtin_ctz(mask)];
        if (MAX(address, watch->start) < MIN(address + size, watch->end))
            hit(vm, __builtin_ctz(mask));
    }
}

void vm_hit_slot_watches(struct vm *vm, const struct b256 *contract, const struct b256 *key)
{
    for (uint32_t mask = vm->watches.slot_mask; mask; mask &= mask - 1) {
        const struct vm_watch_range *watch = &vm->watches.list[__builtin_ctz(mask)];
        if (watch->is_any_slot ||
            (b256_equal(&watch->key, key) && b256_equal(&watch->contract, contract)))
            hit(vm, __builtin_ctz(mask));
    }
}

uint32_t vm_watch_hits(const struct vm *vm, uint64_t *pc_ret)
{
    if (pc_ret)
        *pc_ret = vm->watches.hit_pc;
    return vm->events & VM_EVENT_WATCH ? vm->watches.hits : 0;
}
