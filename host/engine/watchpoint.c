// Sets watchpoints on variables and on storage fields.
#include "host/engine/trigger.h"
#include "host/model/code.h"

static bool find_watched(struct session *session, size_t index, const char *text,
                         struct trigger *trigger, GError **error)
{
    struct watch *watch = trigger->watch;
    struct value_context *context = session_values(session, index, error);
    g_autoptr(expression) expression = context ? condition_parse(text, error) : NULL;
    struct value *value = expression ? expression_evaluate(expression, context, error) : NULL;
    if (!value || !value_extent(value, &watch->extent, error) ||
        !(watch->anchor = value_anchor_create(value, error)))
        return false;
    if (!session_supports(session, watch->extent.in_storage ? FUELDBG_ON_SLOT_CHANGE
                                                            : FUELDBG_ON_MEMORY_CHANGE))
        return error_fail(error, "this target cannot watch %s",
                          watch->extent.in_storage ? "storage" : "memory");
    const struct stack *stack = session->snapshot.stack;
    const struct frame *caller = stack_real_caller(stack, index);
    if (watch->extent.in_frame && caller)
        watch->caller = *caller;
    watch->frame = session_value_frame(session, &stack->frames[index], trigger->arena);
    // Only the registers that place the frame's memory hold for as long as it lives.
    watch->frame.known_registers &= UINT64_C(1) << FORC_LOCALS | UINT64_C(1) << FORC_DATA_SECTION |
                                    1 << REG_FP | 1 << REG_IS | 1 << REG_ZERO | 1 << REG_ONE;
    return true;
}

const struct breakpoint *watchpoint_add(struct session *session, size_t frame,
                                        const char *expression, const char *condition,
                                        GError **error)
{
    g_autoptr(trigger) trigger =
        trigger_create(session, &(struct breakpoint_request){.condition = condition}, error);
    if (!trigger)
        return NULL;
    trigger->watch = g_new0(struct watch, 1);
    trigger->breakpoint.watched = arena_strdup(trigger->arena, expression);
    trigger->breakpoint.copies = 1;
    if (!find_watched(session, frame, expression, trigger, error) ||
        (trigger->condition &&
         !expression_check(trigger->condition, &trigger->watch->frame.site, error)))
        return NULL;
    return trigger_keep(session, g_steal_pointer(&trigger), error);
}
