// What a program can learn about its block.
#include "firmware-sim/vm/ops.h"

enum panic_reason op_bhei(struct vm *vm, const struct operands *in)
{
    return vm_set_result(vm, in->instruction.a, vm->inputs.block->height);
}

enum panic_reason op_cb(struct vm *vm, const struct operands *in)
{
    return vm_write(vm, in->a, &vm->inputs.block->coinbase, sizeof(struct b256));
}

// Any answer would be a guess, so the run has no outcome.
static enum panic_reason lack_block(struct vm *vm, uint64_t height)
{
    vm->now.lacks_block = true;
    vm->now.lacking_height = height;
    return PANIC_INVALID_BLOCK_HEIGHT;
}

enum panic_reason op_bhsh(struct vm *vm, const struct operands *in)
{
    struct b256 hash;
    if (in->b > UINT32_MAX)
        return PANIC_INVALID_BLOCK_HEIGHT;
    if (!block_context_hash(vm->inputs.block, in->b, &hash))
        return lack_block(vm, in->b);
    return vm_write(vm, in->a, &hash, sizeof(hash));
}

enum panic_reason op_time(struct vm *vm, const struct operands *in)
{
    uint64_t time;
    TRY(check_destination(in->instruction.a));
    if (in->b > UINT32_MAX)
        return PANIC_INVALID_BLOCK_HEIGHT;
    if (in->b > vm->inputs.block->height)
        return PANIC_TRANSACTION_VALIDITY;
    if (!block_context_time(vm->inputs.block, in->b, &time))
        return lack_block(vm, in->b);
    return vm_set_result(vm, in->instruction.a, time);
}

bool vm_lacked_block(const struct vm *vm, uint64_t *height_ret)
{
    *height_ret = vm->now.lacking_height;
    return vm->now.lacks_block;
}
