// What a program can learn about its block.
#include "firmware-sim/vm/ops.h"

const struct block_context *vm_block(const struct vm *vm)
{
    return vm->inputs.block;
}

enum panic_reason op_bhei(struct vm *vm, const struct operands *in)
{
    return vm_set_result(vm, in->instruction.a, vm->inputs.block->height);
}

enum panic_reason op_cb(struct vm *vm, const struct operands *in)
{
    return vm_write(vm, in->a, &vm->inputs.block->coinbase, sizeof(struct b256));
}

static enum panic_reason need_block(struct vm *vm, uint64_t height)
{
    return vm_need_key(vm, &(struct state_key){STATE_BLOCK, .height = (uint32_t)height});
}

enum panic_reason op_bhsh(struct vm *vm, const struct operands *in)
{
    struct b256 hash = {0};
    if (in->b > UINT32_MAX)
        return PANIC_INVALID_BLOCK_HEIGHT;
    if (!block_context_hash(vm->inputs.block, in->b, &hash)) {
        TRY(need_block(vm, in->b));
        block_context_hash(vm->inputs.block, in->b, &hash);
    }
    return vm_write(vm, in->a, &hash, sizeof(hash));
}

enum panic_reason op_time(struct vm *vm, const struct operands *in)
{
    uint64_t time = 0;
    TRY(check_destination(in->instruction.a));
    if (in->b > UINT32_MAX)
        return PANIC_INVALID_BLOCK_HEIGHT;
    if (in->b > vm->inputs.block->height)
        return PANIC_TRANSACTION_VALIDITY;
    TRY(need_block(vm, in->b));
    block_context_time(vm->inputs.block, in->b, &time);
    return vm_set_result(vm, in->instruction.a, time);
}
