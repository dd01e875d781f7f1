#include "firmware-sim/vm/call_list.h"

#include "common/bytes.h"
#include "common/tx/method.h"

char *vm_called_method(const struct vm *vm)
{
    uint64_t address = vm_receipt(vm, vm_receipt_count(vm) - 1)->param1;
    const uint8_t *start = vm_read_memory(vm, address, sizeof(uint64_t));
    uint64_t size = start ? saturating_add(load_be64(start), sizeof(uint64_t)) : 0;
    return start && vm_read_memory(vm, address, size) ? method_read_name(start, size) : NULL;
}

void call_list_init(struct call_list *list, struct arena *arena)
{
    *list = (struct call_list){arena_array(arena, sizeof(struct vm_profile_call)),
                               arena_array(arena, sizeof(guint)),
                               arena_adopt(arena, g_string_chunk_new(METHOD_MAX_LENGTH),
                                           (GDestroyNotify)g_string_chunk_free)};
}

void call_list_empty(struct call_list *list)
{
    g_array_set_size(list->calls, 0);
    g_array_set_size(list->open, 0);
}

static struct vm_profile_call *open_call(const struct call_list *list, GArray *calls, guint depth)
{
    return &g_array_index(calls, struct vm_profile_call, g_array_index(list->open, guint, depth));
}

static const struct vm_code *newest_code(const struct vm *vm)
{
    return vm_mapping(vm, vm_mapping_count(vm) - 1)->code;
}

void call_list_follow(struct call_list *list, const struct vm *vm, unsigned events)
{
    uint64_t gas = vm_registers(vm)[REG_GGAS];
    if (events & VM_EVENT_ENTER && vm_call_depth(vm) > 0) {
        g_autofree char *name = vm_called_method(vm);
        struct vm_profile_call call = {
            .contract = newest_code(vm),
            .gas = gas,
            .method = name ? g_string_chunk_insert_const(list->names, name) : NULL};
        g_array_append_val(list->open, list->calls->len);
        g_array_append_val(list->calls, call);
    }
    if (list->open->len == 0)
        return;
    struct vm_profile_call *call = open_call(list, list->calls, list->open->len - 1);
    if (events & VM_EVENT_LEAVE) {
        call->gas -= gas;
        call->has_returned = true;
        g_array_set_size(list->open, list->open->len - 1);
    } else {
        call->code = vm_profile_number(newest_code(vm));
    }
}

GArray *call_list_read(const struct call_list *list, const struct vm *vm)
{
    GArray *calls = g_array_copy(list->calls);
    for (guint depth = 0; depth < list->open->len; depth++)
        open_call(list, calls, depth)->gas -= vm_registers(vm)[REG_GGAS];
    return calls;
}
