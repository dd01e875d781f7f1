#include "firmware-sim/debug/watches.h"

// The VM has few watches. Its last two stand for all of ours that get none of their own.
enum { OWN_WATCHES = VM_WATCH_COUNT - 2, OTHER_MEMORY = OWN_WATCHES, OTHER_SLOTS };

struct target_watch {
    unsigned number; // of the VM's watch that sees its writes
    bool is_slot;
    uint32_t address, size;
    struct b256 contract, key;
    bool is_unknown; // the slot's value is, so that any write changes it
    GBytes *seen;    // NULL for an unset slot, and for memory that is not wholly allocated
};

static struct target_watch *watch_at(const struct watches *watches, guint index)
{
    return &g_array_index(watches->list, struct target_watch, index);
}

static void watch_clear(void *element)
{
    struct target_watch *watch = element;
    g_bytes_unref(watch->seen);
}

void watches_init(struct watches *watches, struct vm *vm, struct fueldbg_agent *agent)
{
    *watches =
        (struct watches){vm, agent, .list = g_array_new(false, false, sizeof(struct target_watch))};
    g_array_set_clear_func(watches->list, watch_clear);
}

static void disarm(struct watches *watches)
{
    for (guint i = 0; i < watches->list->len; i++)
        vm_unwatch(watches->vm, watch_at(watches, i)->number);
    watches->others_start = UINT32_MAX;
    watches->others_end = 0;
    g_array_set_size(watches->list, 0);
}

void watches_deinit(struct watches *watches)
{
    disarm(watches);
    g_array_unref(watches->list);
}

// NULL if nothing is there.
static const uint8_t *peek(const struct vm *vm, const struct target_watch *watch, size_t *size_ret)
{
    if (!watch->is_slot) {
        *size_ret = watch->size;
        return vm_read_memory(vm, watch->address, watch->size);
    }
    GBytes *value = vm_read_slot(vm, &watch->contract, &watch->key);
    *size_ret = tx_bytes_size(value);
    return value ? tx_bytes_data(value) : NULL;
}

static bool is_same(const struct target_watch *watch, const uint8_t *now, size_t size)
{
    if (now && watch->seen)
        return size == tx_bytes_size(watch->seen) &&
               memcmp(now, tx_bytes_data(watch->seen), size) == 0;
    // New memory is zero, so its allocation is no change.
    if (now && !watch->is_slot)
        return now[0] == 0 && memcmp(now, now + 1, size - 1) == 0;
    return !now && !watch->seen;
}

// Says whether the watch now sees something else.
static bool look(const struct vm *vm, struct target_watch *watch)
{
    bool was_unknown = watch->is_unknown;
    watch->is_unknown =
        watch->is_slot &&
        !vm_knows(vm, &(struct state_key){STATE_SLOT, .id = watch->contract, .key = watch->key});
    size_t size;
    const uint8_t *now = peek(vm, watch, &size);
    if (was_unknown == watch->is_unknown && is_same(watch, now, size))
        return false;
    g_bytes_unref(watch->seen);
    watch->seen = now ? g_bytes_new(now, size) : NULL;
    return true;
}

static void add(struct watches *watches, struct target_watch watch)
{
    guint count = watches->list->len;
    watch.number = count < OWN_WATCHES ? count : watch.is_slot ? OTHER_SLOTS : OTHER_MEMORY;
    look(watches->vm, &watch);
    g_array_append_val(watches->list, watch);
    if (watch.number == OTHER_SLOTS) {
        vm_watch_storage(watches->vm, watch.number);
    } else if (watch.number == OTHER_MEMORY) {
        watches->others_start = MIN(watches->others_start, watch.address);
        watches->others_end = MAX(watches->others_end, watch.address + watch.size);
        vm_watch_memory(watches->vm, watch.number, watches->others_start,
                        watches->others_end - watches->others_start);
    } else if (watch.is_slot) {
        vm_watch_slot(watches->vm, watch.number, &watch.contract, &watch.key);
    } else {
        vm_watch_memory(watches->vm, watch.number, watch.address, watch.size);
    }
}

void watches_arm(struct watches *watches)
{
    disarm(watches);
    const struct fueldbg_trap *trap = NULL;
    while ((trap = fueldbg_agent_next_trap(watches->agent, FUELDBG_ON_MEMORY_CHANGE, trap))) {
        for (size_t i = 0; i < trap->ranges.size / 4; i += 2) {
            uint32_t start = fueldbg_trap_bound(trap, i), end = fueldbg_trap_bound(trap, i + 1);
            if (start < end)
                add(watches, (struct target_watch){.address = start, .size = end - start});
        }
    }
    while ((trap = fueldbg_agent_next_trap(watches->agent, FUELDBG_ON_SLOT_CHANGE, trap))) {
        for (size_t at = 0; at < trap->keys.size; at += FUELDBG_ID_SIZE)
            add(watches, (struct target_watch){.is_slot = true,
                                               .contract = b256_load(trap->code.data),
                                               .key = b256_load(trap->keys.data + at)});
    }
}

bool watches_check(struct watches *watches)
{
    uint32_t written = vm_watch_hits(watches->vm, NULL);
    bool must_decide = false;
    for (guint i = 0; i < watches->list->len; i++) {
        struct target_watch *watch = watch_at(watches, i);
        if (!(written >> watch->number & 1) || !look(watches->vm, watch))
            continue;
        must_decide |=
            watch->is_slot
                ? fueldbg_agent_changed_slot(watches->agent, watch->contract.bytes,
                                             watch->key.bytes)
                : fueldbg_agent_changed_memory(watches->agent, watch->address, watch->size);
    }
    return must_decide;
}

void watches_refresh(struct watches *watches)
{
    for (guint i = 0; i < watches->list->len; i++)
        look(watches->vm, watch_at(watches, i));
}
