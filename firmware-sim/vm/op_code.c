// Reading and loading the code of contracts and blobs.
#include "firmware-sim/vm/code.h"
#include "firmware-sim/vm/ops.h"

enum load_mode { LOAD_CONTRACT, LOAD_BLOB, LOAD_MEMORY };

static enum panic_reason find_contract(struct vm *vm, const struct b256 *id,
                                       struct translated_code **ret)
{
    TRY(vm_check_input_contract(vm, id));
    TRY(vm_need(vm, STATE_CODE, id, NULL));
    *ret = vm_stored_code(vm, VM_CODE_CONTRACT, id);
    return *ret ? PANIC_NONE : PANIC_CONTRACT_NOT_FOUND;
}

static enum panic_reason find_blob(struct vm *vm, uint64_t id_address, struct translated_code **ret)
{
    struct b256 id;
    TRY(vm_read_b256(vm, id_address, &id));
    TRY(vm_need(vm, STATE_BLOB, &id, NULL));
    *ret = vm_stored_code(vm, VM_CODE_BLOB, &id);
    return *ret ? PANIC_NONE : PANIC_BLOB_NOT_FOUND;
}

// Makes the bytes between $ssp and $sp, which hold `code` from `offset` on, executable.
static void seal(struct vm *vm, struct translated_code *code, uint64_t offset)
{
    uint64_t *reg = vm->now.reg;
    uint64_t size = reg[REG_SP] - reg[REG_SSP];
    if (code && size > 0 && offset < code->public.size) {
        vm_map(vm, code, reg[REG_SSP], offset, MIN(size, code->public.size - offset), true);
        vm->events |= VM_EVENT_LOAD;
    }
    reg[REG_SSP] = reg[REG_SP];
    if (vm_frame(vm)) {
        uint8_t *code_size = vm_modify(vm, reg[REG_FP] + CALL_FRAME_CODE_SIZE, 8);
        store_big_endian(code_size, load_big_endian(code_size, 8) + size, 8);
    }
}

static enum panic_reason load_stored(struct vm *vm, struct translated_code *code, uint64_t offset,
                                     uint64_t size)
{
    TRY(vm_charge_size(vm, GAS_LDC, MAX(code->public.size, size)));
    TRY(vm_grow_code(vm, size));
    vm_fill(vm, vm->now.reg[REG_SSP], size, code->source, offset);
    seal(vm, code, offset);
    return PANIC_NONE;
}

static enum panic_reason load_contract(struct vm *vm, const struct operands *in)
{
    struct b256 id;
    struct translated_code *code;
    uint64_t size = pad_to_word(in->c);
    TRY(vm_read_b256(vm, in->a, &id));
    if (size % 8)
        return PANIC_MEMORY_OVERFLOW;
    if (size > vm->chain.contract_max_size)
        return PANIC_CONTRACT_MAX_SIZE;
    TRY(find_contract(vm, &id, &code));
    return load_stored(vm, code, in->b, size);
}

// A program too large for one blob is loaded from several, end to end. While its prelude says that
// there is more to come, each becomes one piece of code with those before, which a debugger can
// match to an object. Each such join copies all of it, so crumbs are not joined.
static void join_last_blob(struct vm *vm)
{
    enum { CONFIGURABLES_OFFSET_AT = 16, MOST_PIECES = 64 };
    size_t count = vm_mapping_count(vm);
    const struct vm_mapping *head = vm_mapping(vm, count - 2), *tail = vm_mapping(vm, count - 1);
    if (!head->loaded || head->offset != 0 || head->address + head->size != tail->address ||
        head->size < CONFIGURABLES_OFFSET_AT + 8)
        return;
    uint64_t declared = load_big_endian(head->code->bytes + CONFIGURABLES_OFFSET_AT, 8);
    uint64_t address = head->address, size = head->size + tail->size;
    if (declared <= head->size || declared > FUEL_MEMORY_SIZE ||
        (size < declared && size > MOST_PIECES * tail->size))
        return;
    struct translated_code *whole = vm_copied_code(vm, vm->memory + address, size);
    if (whole) {
        g_array_set_size(vm->history.mappings, (guint)count - 2);
        vm_map(vm, whole, address, 0, size, true);
    }
}

static enum panic_reason load_blob(struct vm *vm, const struct operands *in)
{
    struct translated_code *code;
    TRY(find_blob(vm, in->a, &code));
    size_t mapped = vm_mapping_count(vm);
    TRY(load_stored(vm, code, in->b, pad_to_word(in->c)));
    if (mapped > 0 && vm_mapping_count(vm) > mapped)
        join_last_blob(vm);
    return PANIC_NONE;
}

static enum panic_reason load_memory(struct vm *vm, const struct operands *in)
{
    uint64_t start = vm->now.reg[REG_SSP];
    uint64_t size = pad_to_word(in->c);
    if (size == 0)
        return PANIC_NONE;
    TRY(vm_charge_size(vm, GAS_LDC, size));
    TRY(vm_grow_code(vm, size));
    uint64_t copied = vm_follows(vm, RULE_LDC_PADS_WITH_ZEROS) ? in->c : size;
    enum panic_reason reason = vm_copy(vm, start, saturating_add(in->a, in->b), copied);
    if (reason != PANIC_NONE) {
        vm->now.reg[REG_SP] = start;
        return reason;
    }
    vm_fill(vm, start + copied, size - copied, NULL, 0);
    seal(vm, vm_copied_code(vm, vm->memory + start, in->c), 0);
    return PANIC_NONE;
}

enum panic_reason op_ldc(struct vm *vm, const struct operands *in)
{
    if (in->d > LOAD_MEMORY)
        return PANIC_INVALID_IMMEDIATE_VALUE;
    if (in->d == LOAD_CONTRACT && vm->now.phase == PHASE_PREDICATE)
        return PANIC_CONTRACT_INSTRUCTION_NOT_ALLOWED;
    if (vm->now.reg[REG_SSP] != vm->now.reg[REG_SP])
        return PANIC_EXPECTED_UNALLOCATED_STACK;
    if (in->d == LOAD_CONTRACT)
        return load_contract(vm, in);
    return in->d == LOAD_BLOB ? load_blob(vm, in) : load_memory(vm, in);
}

enum panic_reason op_ccp(struct vm *vm, const struct operands *in)
{
    struct b256 id;
    struct translated_code *code;
    TRY(vm_read_b256(vm, in->b, &id));
    TRY(vm_check_write(vm, in->a, in->d));
    TRY(find_contract(vm, &id, &code));
    TRY(vm_charge_size(vm, GAS_CCP, MAX(code->public.size, in->d)));
    vm_fill(vm, in->a, in->d, code->source, in->c);
    return PANIC_NONE;
}

enum panic_reason op_croo(struct vm *vm, const struct operands *in)
{
    struct b256 id;
    struct translated_code *code;
    TRY(vm_check_read(vm, in->a, sizeof(struct b256)));
    TRY(vm_read_b256(vm, in->b, &id));
    TRY(find_contract(vm, &id, &code));
    TRY(vm_charge_size(vm, GAS_CROO, code->public.size));
    struct b256 root = code_root(code->source);
    return vm_write(vm, in->a, &root, sizeof(root));
}

enum panic_reason op_csiz(struct vm *vm, const struct operands *in)
{
    struct b256 id;
    struct translated_code *code;
    TRY(check_destination(in->instruction.a));
    TRY(vm_read_b256(vm, in->b, &id));
    TRY(find_contract(vm, &id, &code));
    TRY(vm_charge_size(vm, GAS_CSIZ, code->public.size));
    return vm_set_result(vm, in->instruction.a, code->public.size);
}

enum panic_reason op_bsiz(struct vm *vm, const struct operands *in)
{
    struct translated_code *code;
    TRY(find_blob(vm, in->b, &code));
    TRY(vm_charge_size(vm, GAS_BSIZ, code->public.size));
    return vm_set_result(vm, in->instruction.a, code->public.size);
}

enum panic_reason op_bldd(struct vm *vm, const struct operands *in)
{
    struct translated_code *code;
    TRY(find_blob(vm, in->b, &code));
    TRY(vm_charge_size(vm, GAS_BLDD, MAX(code->public.size, in->d)));
    TRY(vm_check_write(vm, in->a, in->d));
    vm_fill(vm, in->a, in->d, code->source, in->c);
    return PANIC_NONE;
}
