// State that the inputs do not hold: it is asked for, and never taken to be unset.
#include "firmware-sim/vm/ledger.h"

static bool holds(const struct vm *vm, const struct state_key *key)
{
    if (key->kind == STATE_BLOCK)
        return block_context_time(vm->inputs.block, key->height, &(uint64_t){0});
    return chain_state_knows(vm->inputs.state, key) || ledger_holds(vm, key);
}

bool vm_knows(const struct vm *vm, const struct state_key *key)
{
    struct vm_supplier *supplier = vm->inputs.supplier;
    if (holds(vm, key))
        return true;
    if (!supplier)
        return false;
    supplier->questions++;
    return supplier->supply(supplier, key);
}

const char *vm_why_unknown(const struct vm *vm)
{
    return vm->inputs.supplier ? vm->inputs.supplier->refusal : NULL;
}

uint64_t vm_questions(const struct vm *vm)
{
    return vm->inputs.supplier ? vm->inputs.supplier->questions : 0;
}

enum panic_reason vm_need_key(struct vm *vm, const struct state_key *key)
{
    uint64_t questions = vm_questions(vm);
    if (!vm_knows(vm, key)) {
        vm->now.lacks = true;
        vm->now.lacking = *key;
        return PANIC_NOT_RECORDED;
    }
    if (vm_questions(vm) != questions)
        vm->events |= VM_EVENT_ASKED;
    return PANIC_NONE;
}

const struct state_key *vm_lacked(const struct vm *vm)
{
    return vm->now.lacks ? &vm->now.lacking : NULL;
}
