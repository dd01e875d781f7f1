// A watched value: its traps, and how it has changed.
#include "host/engine/scope.h"
#include "host/engine/trigger.h"
#include "host/model/code.h"

// Enough to see any change in a value whose size a user would watch.
enum { WATCHED_TEXT_LIMIT = 16384 };

void watch_destroy(struct watch *watch)
{
    if (!watch)
        return;
    g_clear_pointer(&watch->followed, expression_destroy);
    expression_inputs_clear(&watch->inputs);
    g_clear_pointer(&watch->anchor, value_anchor_destroy);
    g_free(watch->value);
    g_free(watch);
}

// Code without an object is taken to come from the latest compiler.
static const struct register_roles *roles_of(const struct watch *watch)
{
    const struct code *code = watch->origin.code;
    return (code && code->model ? code->model->conventions : conventions_latest())->registers;
}

struct value_frame watch_pinned_frame(const struct watch *watch)
{
    struct value_frame frame = watch->frame;
    if (watch->is_polled)
        return frame;
    const struct register_roles *roles = roles_of(watch);
    frame.target.recall = NULL;
    // Only the registers that place the frame's memory hold for as long as it lives.
    frame.known_registers &= UINT64_C(1) << roles->locals | UINT64_C(1) << roles->data_section |
                             1 << REG_FP | 1 << REG_IS | 1 << REG_ZERO | 1 << REG_ONE;
    return frame;
}

const struct value_style watched_style = {.max_length = WATCHED_TEXT_LIMIT};

static char *read_anchor(const struct watch *watch)
{
    GString *text = g_string_new(NULL);
    value_anchor_format(watch->anchor, &watch->frame.target, &watched_style, text);
    return g_string_free(text, false);
}

char *watch_format(struct watch *watch, struct value *value)
{
    GString *text = g_string_new(NULL);
    value_format_inputs(value, &watched_style, &watch->inputs, text);
    return g_string_free(text, false);
}

// Brings a polled watch's frame up to date. False if that is not on the stack, or has no value for
// the expression here.
static bool catch_up(struct session *session, struct watch *watch)
{
    size_t index;
    if (!session_find_frame(session, &watch->origin, &index))
        return false;
    struct value_target lasting = watch->frame.target;
    watch->frame = session_stacked_values(session, index, session->snapshot.arena);
    watch->frame.target = lasting;
    g_autoptr(value_context) context = value_context_create(&watch->frame);
    struct value *value = expression_evaluate(watch->followed, context, NULL);
    return !value || value_is_known(value);
}

// Moves the traps to what the expression means now, and returns its value.
static char *follow(struct session *session, struct trigger *trigger)
{
    struct watch *watch = trigger->watch;
    g_autoptr(value_context) context = value_context_create(&watch->frame);
    g_autoptr(GError) error = NULL;
    expression_inputs_clear(&watch->inputs);
    g_clear_pointer(&watch->anchor, value_anchor_destroy);
    struct value *value =
        expression_evaluate_inputs(watch->followed, context, &watch->inputs, &error);
    if (value && value_extent(value, &watch->extent, NULL))
        watch->anchor = value_anchor_create(value, NULL);
    char *text =
        value ? watch_format(watch, value)
              : g_strdup_printf("<%.*s>", (int)strcspn(error->message, "\n"), error->message);
    trigger_rearm(session, trigger);
    return text;
}

static void read_watched(struct session *session, struct trigger *trigger)
{
    struct watch *watch = trigger->watch;
    g_free(watch->value);
    watch->value = watch->followed ? follow(session, trigger) : read_anchor(watch);
}

void watches_remember(struct session *session)
{
    for (size_t i = 0; i < session->breakpoints->len; i++) {
        struct trigger *trigger = session->breakpoints->pdata[i];
        if (trigger->watch && (!trigger->watch->is_polled || catch_up(session, trigger->watch)))
            read_watched(session, trigger);
    }
}

bool watch_outlive_variables(struct session *session, struct trigger *trigger)
{
    struct watch *watch = trigger->watch;
    if (!watch->anchor || watch->extent.in_frame)
        return false;
    watch->is_polled = false;
    if (watch->followed && trigger->breakpoint.enabled)
        session_note(session,
                     "watchpoint %u stays on the place that %s last meant: its variables are gone",
                     trigger->breakpoint.id, trigger->breakpoint.watched);
    g_clear_pointer(&watch->followed, expression_destroy);
    watch->inputs.uses_frame = false;
    watch->caller.code = NULL;
    trigger_rearm(session, trigger);
    return true;
}

void watches_check_frames(struct session *session)
{
    for (size_t i = session->breakpoints->len; i-- > 0;) {
        struct trigger *trigger = session->breakpoints->pdata[i];
        if (!trigger->watch || !trigger->watch->caller.code ||
            session_find_frame(session, &trigger->watch->origin, &(size_t){0}) ||
            watch_outlive_variables(session, trigger))
            continue;
        session_note(session, "watchpoint %u is deleted: the program has left the frame of %s",
                     trigger->breakpoint.id, trigger->breakpoint.watched);
        trigger_remove(session, trigger);
    }
}

// Going backwards, a variable's slot holds leftovers before its `let` has run.
static bool variables_are_set(struct session *session, const struct watch *watch)
{
    const struct stack *stack = session_stack(session, NULL);
    const struct frame *origin = &watch->origin;
    uint8_t locals = roles_of(watch)->locals;
    for (size_t i = 0; stack && i < stack->count; i++) {
        const struct frame *frame = &stack->frames[i];
        if (frame->code == origin->code &&
            frame->registers.values[locals] == origin->registers.values[locals] &&
            expression_holds_at(watch->followed, &watch->frame.site, frame->offset))
            return true;
    }
    return false;
}

const char *watch_describe_change(struct session *session, struct trigger *trigger, bool of_input)
{
    struct watch *watch = trigger->watch;
    bool backwards = session->step.motion.backwards;
    if (watch->is_polled && !catch_up(session, watch))
        return NULL;
    if (of_input &&
        (!watch->followed ||
         (backwards && !watch->is_polled && watch->inputs.uses_frame &&
          !variables_are_set(session, watch) && watch_outlive_variables(session, trigger))))
        return NULL;
    // The changes that the agent's condition let pass were never seen here.
    bool is_stale = watch->is_filtered;
    g_autofree char *before =
        is_stale && of_input ? read_anchor(watch) : g_steal_pointer(&watch->value);
    read_watched(session, trigger);
    struct arena *arena = session->snapshot.arena;
    const char *place = backwards ? "\nThis is just before the write." : "";
    if (!before || (is_stale && !of_input))
        return arena_printf(arena, "Value = %s%s", watch->value, place);
    if ((watch->followed || watch->extent.in_storage) && strcmp(before, watch->value) == 0)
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

static void arm_statements(struct session *session, uint32_t id, const struct frame *frame)
{
    const struct model *model = frame->code->model;
    const struct model_scope *scope = &model->scopes[frame->scope];
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct link_range));
    for (uint32_t offset = scope->low; offset < scope->high; offset += INSTRUCTION_SIZE) {
        if (row_starts_statement_in(model, &model->rows[offset / INSTRUCTION_SIZE], frame->scope))
            ranges_add(ranges, offset);
    }
    trap_instructions(session, id, frame->code, (struct link_range *)ranges->data, ranges->len,
                      frame);
}

static void arm_inputs(struct session *session, const struct trigger *trigger)
{
    const struct expression_inputs *inputs = &trigger->watch->inputs;
    uint32_t id = TRAP_WATCH_INPUT + trigger->breakpoint.id;
    if (trigger->watch->is_polled)
        arm_statements(session, id, &trigger->watch->origin);
    for (size_t i = 0; i < inputs->spans->len; i++) {
        struct memory_span span = g_array_index(inputs->spans, struct memory_span, i);
        struct link_range range = {(uint32_t)span.address, (uint32_t)(span.address + span.size)};
        link_set_trap(session->link, &(struct link_trap){.id = id,
                                                         .trigger = FUELDBG_ON_MEMORY_CHANGE,
                                                         .ranges = &range,
                                                         .range_count = 1});
    }
    if (inputs->slots->len > 0)
        link_set_trap(session->link,
                      &(struct link_trap){.id = id,
                                          .trigger = FUELDBG_ON_SLOT_CHANGE,
                                          .code = inputs->contract.bytes,
                                          .keys = (const uint8_t *)inputs->slots->data,
                                          .key_count = inputs->slots->len});
}

void watch_arm(struct session *session, struct trigger *trigger)
{
    struct watch *watch = trigger->watch;
    const struct value_extent *extent = &watch->extent;
    for (int backwards = 0; watch->caller.code && backwards <= 1; backwards++)
        trap_at_call(session, TRAP_WATCH_FRAME + trigger->breakpoint.id, &watch->caller, backwards);
    watch->is_filtered = false;
    if (trigger->breakpoint.enabled && watch->followed)
        arm_inputs(session, trigger);
    if (!trigger->breakpoint.enabled || !watch->anchor)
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
    struct value_frame pinned = watch_pinned_frame(watch);
    // The host would take a change that the agent let pass for one that an input has just made.
    bool filters = trigger->condition && !watch->is_polled && !watch->inputs.has_content;
    g_autoptr(GBytes) compiled =
        filters ? expression_compile_pinned(trigger->condition, &pinned, NULL) : NULL;
    if (compiled)
        trap.condition.data = g_bytes_get_data(compiled, &trap.condition.size);
    watch->is_filtered = compiled != NULL;
    link_set_trap(session->link, &trap);
}
