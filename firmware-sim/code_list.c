#include "firmware-sim/code_list.h"

#include "firmware-sim/vm/vm_debug.h"

struct listed {
    struct b256 contract; // that was called, and whose storage the code uses
    struct b256 holder;   // the contract that has this code, or that loads it from blobs
    const struct vm_code *code;
    uint64_t address;
};

GArray *code_list_create(void)
{
    return g_array_new(false, false, sizeof(struct listed));
}

static bool is_listed(const GArray *list, const struct listed *entry)
{
    for (guint i = 0; i < list->len; i++) {
        const struct listed *other = &g_array_index(list, struct listed, i);
        if (other->code == entry->code && b256_equal(&other->contract, &entry->contract))
            return true;
    }
    return false;
}

// A program that comes in several blobs is mapped anew as each is joined to it.
static bool extends(const struct listed *entry, const struct listed *last)
{
    return entry->code->kind == VM_CODE_MEMORY && last->address == entry->address &&
           last->code->size < entry->code->size;
}

void code_list_add(GArray *list, const struct vm *vm)
{
    if (vm_call_depth(vm) == 0 || vm_mapping_count(vm) == 0)
        return;
    size_t index = vm_mapping_count(vm) - 1;
    const struct vm_mapping *newest = vm_mapping(vm, index);
    while (index > 0 && vm_mapping(vm, index)->code->kind != VM_CODE_CONTRACT)
        index--;
    struct listed entry = {
        .contract = b256_load(vm_read_memory(vm, vm_registers(vm)[REG_FP], sizeof(struct b256))),
        .holder = vm_mapping(vm, index)->code->id,
        .code = newest->code,
        .address = newest->address,
    };
    if (list->len > 0 && extends(&entry, &g_array_index(list, struct listed, list->len - 1)))
        g_array_set_size(list, list->len - 1);
    if (!is_listed(list, &entry))
        g_array_append_val(list, entry);
}

static void write_code(struct json_writer *writer, const struct vm_code *code, bool is_brief)
{
    struct state_key key = {code->kind == VM_CODE_BLOB ? STATE_BLOB : STATE_CODE, .id = code->id};
    if (is_brief && (code->kind == VM_CODE_CONTRACT || code->kind == VM_CODE_BLOB))
        state_key_write_json(writer, "stored", &key);
    else
        json_put_hex(writer, "bytes", code->bytes, code->size);
}

void code_list_write_json(struct json_writer *writer, const char *key, const GArray *list,
                          bool is_brief)
{
    json_begin_array(writer, key);
    for (guint i = 0; i < list->len; i++) {
        const struct listed *entry = &g_array_index(list, struct listed, i);
        json_begin_object(writer, NULL);
        json_put_hex(writer, "contract_id", &entry->contract, sizeof entry->contract);
        json_put_hex(writer, "holder", &entry->holder, sizeof entry->holder);
        write_code(writer, entry->code, is_brief);
        json_end_object(writer);
    }
    json_end_array(writer);
}
