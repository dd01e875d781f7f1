// A watched value: its traps, and how it has changed.
#include "host/engine/trigger.h"

// Enough to see any change in a value whose size a user would watch.
enum { WATCHED_TEXT_LIMIT = 16384 };

void watch_destroy(struct watch *watch)
{
    if (!watch)
        return;
    g_clear_pointer(&watch->anchor, value_anchor_destroy);
    g_free(watch->value);
    g_free(watch);
}

static char *read_watched(const struct watch *watch)
{
    GString *text = g_string_new(NULL);
    value_anchor_format(watch->anchor, &watch->frame.target,
                        &(struct value_style){.max_length = WATCHED_TEXT_LIMIT}, text);
    return g_string_free(text, false);
}

void watches_remember(struct session *session)
{
    for (size_t i = 0; i < session->breakpoints->len; i++) {
        struct watch *watch = ((struct trigger *)session->breakpoints->pdata[i])->watch;
        if (watch) {
            g_free(watch->value);
            watch->value = read_watched(watch);
        }
    }
}

const char *watch_describe_change(struct session *session, struct trigger *trigger)
{
    struct watch *watch = trigger->watch;
    g_autofree char *before = watch->value;
    watch->value = read_watched(watch);
    struct arena *arena = session->snapshot.arena;
    const char *place = session->step.motion.backwards ? "\nThis is just before the write." : "";
    // The changes that the agent's condition let pass were never seen here.
    if (!before || watch->is_filtered)
        return arena_printf(arena, "Value = %s%s", watch->value, place);
    if (watch->extent.in_storage && strcmp(before, watch->value) == 0)
        return NULL;
    return arena_printf(arena, "Old value = %s\nNew value = %s%s", before, watch->value, place);
}

static struct b256 *slot_keys(const struct value_extent *extent)
{
    struct b256 *keys = g_new(struct b256, extent->slot_count);
    for (uint32_t i = 0; i < extent->slot_count; i++)
        storage_slot_after(extent->first_slot, i, keys[i].bytes);
    return keys;
}

void watch_arm(struct session *session, struct trigger *trigger)
{
    struct watch *watch = trigger->watch;
    const struct value_extent *extent = &watch->extent;
    for (int backwards = 0; watch->caller.code && backwards <= 1; backwards++)
        trap_at_call(session, TRAP_WATCH_FRAME + trigger->breakpoint.id, &watch->caller, backwards);
    if (!trigger->breakpoint.enabled)
        return;

    struct link_range range = {(uint32_t)extent->address,
                               (uint32_t)(extent->address + extent->size)};
    g_autofree struct b256 *keys = extent->in_storage ? slot_keys(extent) : NULL;
    struct link_trap trap = {.id = trigger->breakpoint.id,
                             .trigger = FUELDBG_ON_MEMORY_CHANGE,
                             .ranges = &range,
                             .range_count = 1};
    if (extent->in_storage)
        trap = (struct link_trap){.id = trigger->breakpoint.id,
                                  .trigger = FUELDBG_ON_SLOT_CHANGE,
                                  .code = extent->contract,
                                  .keys = (const uint8_t *)keys,
                                  .key_count = extent->slot_count};
    g_autoptr(GBytes) compiled =
        trigger->condition ? expression_compile_pinned(trigger->condition, &watch->frame, NULL)
                           : NULL;
    if (compiled)
        trap.condition.data = g_bytes_get_data(compiled, &trap.condition.size);
    watch->is_filtered = compiled != NULL;
    link_set_trap(session->link, &trap);
}
