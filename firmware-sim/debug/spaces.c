#include "firmware-sim/debug/spaces.h"

#include "common/bytes.h"
#include "common/tx/receipt_bytes.h"
#include "firmware-sim/debug/profile_records.h"
#include "proto/profile_call.h"

void spaces_init(struct spaces *spaces, struct vm *vm)
{
    *spaces = (struct spaces){
        .vm = vm,
        .code_ids = g_array_new(false, false, sizeof(struct b256)),
        .scratch = g_byte_array_new(),
    };
    // From here on, the VM's list has all the code that is in the transaction.
    vm_find_code(vm, VM_CODE_SCRIPT, NULL, 0);
    for (size_t input = 0; input < vm_transaction(vm)->inputs->len; input++)
        vm_find_code(vm, VM_CODE_PREDICATE, NULL, input);
}

void spaces_deinit(struct spaces *spaces)
{
    g_array_unref(spaces->code_ids);
    g_byte_array_unref(spaces->scratch);
}

const struct fueldbg_mapping *spaces_mapping(struct spaces *spaces, size_t index)
{
    if (index >= vm_mapping_count(spaces->vm))
        return NULL;
    const struct vm_mapping *from = vm_mapping(spaces->vm, index);
    struct fueldbg_mapping *to = &spaces->mapping;
    bool is_loaded_contract = from->loaded && from->code->kind == VM_CODE_CONTRACT;
    to->kind = is_loaded_contract ? FUELDBG_CODE_LOADED_CONTRACT : spaces_code_kind(from->code);
    to->address = (uint32_t)from->address;
    to->offset = (uint32_t)MIN(from->offset, from->code->size);
    to->size = (uint32_t)from->size;
    memcpy(to->id, spaces_code_id(spaces, from->code), sizeof(to->id));
    return to;
}

static const uint8_t *read_registers(struct spaces *spaces, size_t address, size_t length)
{
    if (address + length > sizeof(spaces->words))
        return NULL;
    const uint64_t *registers = vm_registers(spaces->vm);
    for (size_t i = address / 8; 8 * i < address + length; i++)
        store_be64(spaces->words + 8 * i, registers[i]);
    return spaces->words + address;
}

static enum fueldbg_status give(const uint8_t *data, size_t size, struct fueldbg_bytes *ret)
{
    *ret = (struct fueldbg_bytes){data, size};
    return data ? FUELDBG_OK : FUELDBG_ABSENT;
}

static enum fueldbg_status read_ledger(struct spaces *spaces, const struct fueldbg_access *access,
                                       struct fueldbg_bytes *data_ret)
{
    struct b256 contract = b256_load(access->id), key = b256_load(access->key);
    enum state_kind kind = access->space == FUELDBG_SPACE_BALANCE ? STATE_BALANCE : STATE_SLOT;
    if (!vm_knows(spaces->vm, &(struct state_key){kind, .id = contract, .key = key})) {
        const char *why = vm_why_unknown(spaces->vm) ?: "";
        *data_ret = (struct fueldbg_bytes){(const uint8_t *)why, strlen(why)};
        return FUELDBG_UNKNOWN;
    }
    if (kind == STATE_BALANCE) {
        store_be64(spaces->words, vm_read_balance(spaces->vm, &contract, &key));
        return give(spaces->words, 8, data_ret);
    }
    GBytes *value = vm_read_slot(spaces->vm, &contract, &key);
    return value ? give(tx_bytes_data(value), tx_bytes_size(value), data_ret) : FUELDBG_ABSENT;
}

enum fueldbg_status spaces_read(struct spaces *spaces, const struct fueldbg_access *access,
                                struct fueldbg_bytes *data_ret)
{
    struct vm *vm = spaces->vm;
    size_t address = access->address, length = access->length;
    switch (access->space) {
    case FUELDBG_SPACE_REGISTERS:
        return give(read_registers(spaces, address, length), length, data_ret);
    case FUELDBG_SPACE_MEMORY:
        return give(vm_read_memory(vm, address, length), length, data_ret);
    case FUELDBG_SPACE_CODE: {
        const struct vm_code *code = spaces_find_code(spaces, access->id);
        if (!code)
            return FUELDBG_ABSENT;
        *data_ret = (struct fueldbg_bytes){code->bytes, code->size};
        return FUELDBG_OK;
    }
    case FUELDBG_SPACE_RECEIPT:
        if (address >= vm_receipt_count(vm))
            return FUELDBG_ABSENT;
        receipt_encode(vm_receipt(vm, address), g_byte_array_set_size(spaces->scratch, 0));
        return give(spaces->scratch->data, spaces->scratch->len, data_ret);
    case FUELDBG_SPACE_PROFILE:
        profile_records_append(g_byte_array_set_size(spaces->scratch, 0), spaces,
                               address == PROFILE_JOINED_ADDRESS);
        return give(spaces->scratch->data, spaces->scratch->len, data_ret);
    case FUELDBG_SPACE_BLOCK:
        store_be64(spaces->words, vm_block(vm)->height);
        store_be64(spaces->words + 8, vm_block(vm)->time);
        return give(spaces->words, 16, data_ret);
    default:
        return read_ledger(spaces, access, data_ret);
    }
}

static enum fueldbg_phase final_phase(const struct vm *vm)
{
    if (!vm_script_ran(vm))
        return FUELDBG_REJECTED;
    return vm_succeeded(vm) ? FUELDBG_SUCCEEDED : FUELDBG_FAILED;
}

void spaces_describe_moment(struct spaces *spaces, struct fueldbg_moment *ret)
{
    struct vm *vm = spaces->vm;
    *ret =
        (struct fueldbg_moment){.count = vm_steps(vm), .receipts = (uint32_t)vm_receipt_count(vm)};
    if (vm_has_ended(vm)) {
        ret->phase = final_phase(vm);
        return;
    }
    const struct vm_failure *failure = vm_failure(vm);
    if (failure) {
        ret->phase = failure->kind == VM_FAILURE_REVERT ? FUELDBG_REVERTING : FUELDBG_PANICKING;
        ret->panic_reason = failure->kind == VM_FAILURE_PANIC ? failure->reason : 0;
    }
    const struct vm_mapping *mapping = vm_current_mapping(vm);
    if (mapping) {
        ret->code = spaces_code_id(spaces, mapping->code);
        ret->offset = (uint32_t)(vm_registers(vm)[REG_PC] - mapping->address + mapping->offset);
    }
}
