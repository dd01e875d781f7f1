// Calls, the ways to end a context, and logs.
#include "firmware-sim/vm/code.h"
#include "firmware-sim/vm/ops.h"

// What the first operand of CALL points to.
enum { CALL_PARAM1 = 32, CALL_PARAM2 = 40, CALL_SIZE = 48 };

enum { ECAL_WRITE = 1000 };

static void write_frame(struct vm *vm, uint64_t address, const struct receipt *call,
                        const struct translated_code *code)
{
    uint64_t code_size = pad_to_word(code->public.size);
    const uint64_t *saved = vm_frame(vm)->saved;
    uint8_t *frame = vm_modify(vm, address, CALL_FRAME_CODE);
    memcpy(frame + CALL_FRAME_CONTRACT, &call->to, sizeof(call->to));
    memcpy(frame + CALL_FRAME_ASSET, &call->asset_id, sizeof(call->asset_id));
    for (size_t i = 0; i < REG_COUNT; i++)
        store_big_endian(frame + CALL_FRAME_REGISTERS + 8 * i, saved[i], 8);
    store_big_endian(frame + CALL_FRAME_CODE_SIZE, code_size, 8);
    store_big_endian(frame + CALL_FRAME_PARAM1, call->param1, 8);
    store_big_endian(frame + CALL_FRAME_PARAM2, call->param2, 8);
    vm_fill(vm, address + CALL_FRAME_CODE, code_size, code->source, 0);
}

static enum panic_reason enter(struct vm *vm, struct receipt *call, struct translated_code *code)
{
    uint64_t *reg = vm->now.reg;
    uint64_t fp = reg[REG_SP];
    TRY(vm_grow_code(vm, CALL_FRAME_CODE + pad_to_word(code->public.size)));

    g_array_set_size(vm->history.frames, vm->history.frames->len + 1);
    struct call_frame *frame = vm_frame(vm);
    frame->contract = call->to;
    memcpy(frame->saved, reg, sizeof(frame->saved));
    frame->saved[REG_SP] = fp;
    frame->saved[REG_CGAS] -= call->gas;
    write_frame(vm, fp, call, code);

    reg[REG_FP] = fp;
    reg[REG_SSP] = reg[REG_SP];
    reg[REG_PC] = reg[REG_IS] = vm->next_pc = call->pc = call->is = fp + CALL_FRAME_CODE;
    reg[REG_BAL] = call->val;
    reg[REG_CGAS] = call->gas;
    reg[REG_FLAG] = 0;
    vm->now.heap_end = reg[REG_HP];
    vm_map(vm, code, reg[REG_IS], 0, code->public.size, false);
    vm->events |= VM_EVENT_ENTER;
    return vm_add_receipt(vm, call);
}

enum panic_reason op_call(struct vm *vm, const struct operands *in)
{
    struct receipt call = vm_new_receipt(vm, RECEIPT_CALL);
    TRY(vm_check_read(vm, in->a, CALL_SIZE));
    TRY(vm_read_b256(vm, in->c, &call.asset_id));
    call.to = b256_load(vm->memory + in->a);
    call.param1 = load_big_endian(vm->memory + in->a + CALL_PARAM1, 8);
    call.param2 = load_big_endian(vm->memory + in->a + CALL_PARAM2, 8);
    call.val = in->b;

    TRY(vm_need(vm, STATE_CODE, &call.to, NULL));
    struct translated_code *code = vm_stored_code(vm, VM_CODE_CONTRACT, &call.to);
    if (!code)
        return PANIC_CONTRACT_NOT_FOUND;
    TRY(vm_charge_size(vm, GAS_CALL, pad_to_word(code->public.size)));
    TRY(vm_debit(vm, &call.asset_id, call.val));
    TRY(vm_check_input_contract(vm, &call.to));
    TRY(vm_credit(vm, &call.to, &call.asset_id, call.val));
    call.gas = MIN(in->d, vm->now.reg[REG_CGAS]);
    return enter(vm, &call, code);
}

static void return_to_caller(struct vm *vm)
{
    static const uint8_t kept[] = {REG_GGAS, REG_HP, REG_RET, REG_RETL};
    uint64_t *reg = vm->now.reg;
    uint64_t *saved = vm_frame(vm)->saved;
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        saved[kept[i]] = reg[kept[i]];
    saved[REG_CGAS] = MIN(saturating_add(saved[REG_CGAS], reg[REG_CGAS]), reg[REG_GGAS]);
    memcpy(reg, saved, sizeof(vm->now.reg));
    vm->next_pc = reg[REG_PC] + INSTRUCTION_SIZE;

    g_array_set_size(vm->history.frames, vm->history.frames->len - 1);
    const struct call_frame *caller = vm_frame(vm);
    vm->now.heap_end = caller ? caller->saved[REG_HP] : FUEL_MEMORY_SIZE;
    vm_unmap_returned(vm);
    vm->events |= VM_EVENT_LEAVE;
}

static enum panic_reason leave(struct vm *vm, uint64_t value, uint64_t length)
{
    vm->now.reg[REG_RET] = value;
    vm->now.reg[REG_RETL] = length;
    if (vm_frame(vm))
        return_to_caller(vm);
    else
        vm->now.returned = true;
    return PANIC_NONE;
}

enum panic_reason op_ret(struct vm *vm, const struct operands *in)
{
    if (vm->now.phase == PHASE_SCRIPT) {
        struct receipt receipt = vm_new_receipt(vm, RECEIPT_RETURN);
        receipt.val = in->a;
        TRY(vm_add_receipt(vm, &receipt));
    } else if (in->a != 1) {
        return PANIC_PREDICATE_RETURNED_NON_ONE;
    } else if (vm->now.reg[REG_GGAS] != 0 && !vm->inputs.estimate_predicates) {
        vm_fail(vm, (struct vm_failure){.kind = VM_FAILURE_GAS_MISMATCH});
        return PANIC_NONE;
    }
    return leave(vm, in->a, 0);
}

enum panic_reason op_retd(struct vm *vm, const struct operands *in)
{
    struct receipt receipt = vm_new_receipt(vm, RECEIPT_RETURN_DATA);
    receipt.ptr = in->a;
    receipt.len = in->b;
    TRY(vm_add_data_receipt(vm, &receipt, in->a));
    return leave(vm, in->a, in->b);
}

enum panic_reason op_rvrt(struct vm *vm, const struct operands *in)
{
    TRY(vm_check_receipt_room(vm));
    vm_fail(vm, (struct vm_failure){.kind = VM_FAILURE_REVERT, .revert_code = in->a});
    return PANIC_NONE;
}

enum panic_reason op_log(struct vm *vm, const struct operands *in)
{
    struct receipt receipt = vm_new_receipt(vm, RECEIPT_LOG);
    receipt.ra = in->a;
    receipt.rb = in->b;
    receipt.rc = in->c;
    receipt.rd = in->d;
    return vm_add_receipt(vm, &receipt);
}

enum panic_reason op_logd(struct vm *vm, const struct operands *in)
{
    struct receipt receipt = vm_new_receipt(vm, RECEIPT_LOG_DATA);
    receipt.ra = in->a;
    receipt.rb = in->b;
    receipt.ptr = in->c;
    receipt.len = vm->now.reg[in->instruction.d]; // not the size paid for, if this is gas
    return vm_add_data_receipt(vm, &receipt, in->c);
}

enum panic_reason op_ecal(struct vm *vm, const struct operands *in)
{
    if (vm->now.reg[REG_PC] == vm->inputs.ecal_error_pc)
        return PANIC_ECAL_ERROR;
    if (in->a == ECAL_WRITE && vm_can_read(vm, in->c, in->d)) {
        vm->printed_address = in->c;
        vm->printed_size = in->d;
        vm->events |= VM_EVENT_PRINT;
    }
    return PANIC_NONE;
}
