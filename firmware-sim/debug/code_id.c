// The ids and kinds by which hosts know code.
#include "firmware-sim/debug/spaces.h"

const uint8_t *spaces_code_id(struct spaces *spaces, const struct vm_code *code)
{
    while (spaces->code_ids->len <= code->number) {
        const struct vm_code *next = vm_code(spaces->vm, spaces->code_ids->len);
        const struct b256 *id = next->kind == VM_CODE_PREDICATE
                                    ? &tx_input(vm_transaction(spaces->vm), next->input)->owner
                                    : &next->id;
        g_array_append_vals(spaces->code_ids, id, 1);
    }
    return g_array_index(spaces->code_ids, struct b256, code->number).bytes;
}

struct vm_code *spaces_find_code(struct spaces *spaces, const uint8_t *id)
{
    for (size_t number = 0; number < vm_code_count(spaces->vm); number++) {
        struct vm_code *code = vm_code(spaces->vm, number);
        if (memcmp(spaces_code_id(spaces, code), id, FUELDBG_ID_SIZE) == 0)
            return code;
    }
    struct b256 wanted = b256_load(id);
    struct vm_code *contract = vm_find_code(spaces->vm, VM_CODE_CONTRACT, &wanted, 0);
    return contract ? contract : vm_find_code(spaces->vm, VM_CODE_BLOB, &wanted, 0);
}

enum fueldbg_code_kind spaces_code_kind(const struct vm_code *code)
{
    static const enum fueldbg_code_kind kinds[] = {
        [VM_CODE_SCRIPT] = FUELDBG_CODE_SCRIPT,        [VM_CODE_PREDICATE] = FUELDBG_CODE_PREDICATE,
        [VM_CODE_CONTRACT] = FUELDBG_CODE_CONTRACT,    [VM_CODE_BLOB] = FUELDBG_CODE_LOADED_BLOB,
        [VM_CODE_MEMORY] = FUELDBG_CODE_LOADED_MEMORY,
    };
    return kinds[code->kind];
}
