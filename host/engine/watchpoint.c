// Sets watchpoints on variables and on storage fields.
#include "host/engine/trigger.h"
#include "host/model/code.h"

// What follows gdb's `-l` or `-location`, or NULL.
static const char *after_location_option(const char *text)
{
    size_t length = strcspn(text, " \t");
    return length >= 2 && strncmp(text, "-location", length) == 0 ? text + length : NULL;
}

static bool check_support(const struct session *session, const struct watch *watch, GError **error)
{
    bool in_storage = watch->anchor && watch->extent.in_storage;
    bool in_memory = watch->anchor && !in_storage;
    if ((in_storage || (watch->followed && watch->inputs.slots->len > 0)) &&
        !session_supports(session, FUELDBG_ON_SLOT_CHANGE))
        return error_fail(error, "this target cannot watch storage");
    if ((in_memory || (watch->followed && watch->inputs.spans->len > 0)) &&
        !session_supports(session, FUELDBG_ON_MEMORY_CHANGE))
        return error_fail(error, "this target cannot watch memory");
    return true;
}

static bool find_watched(struct session *session, size_t index, const char *text,
                         struct trigger *trigger, GError **error)
{
    struct watch *watch = trigger->watch;
    struct expression_inputs *inputs = &watch->inputs;
    const char *fixed = after_location_option(text);
    struct value_context *context = session_values(session, index, error);
    g_autoptr(expression) expression =
        context ? expression_parse_query(fixed ?: text, error) : NULL;
    struct value *value =
        expression ? expression_evaluate_inputs(expression, context, inputs, error) : NULL;
    if (!value)
        return false;
    if (!fixed)
        g_free(watch_format(watch, value));
    watch->is_polled = !fixed && inputs->may_move;
    bool follows = !fixed && (inputs->spans->len + inputs->slots->len > 0 || watch->is_polled);
    bool is_computed = value_is_known(value) && !value_is_assignable(value);
    bool has_no_place = (is_computed && follows) ||
                        (watch->is_polled && !value_extent(value, &watch->extent, NULL));
    if (!has_no_place && (!value_extent(value, &watch->extent, error) ||
                          !(watch->anchor = value_anchor_create(value, error))))
        return false;
    if (is_computed && inputs->unwatchable)
        return error_fail(error, "cannot watch `%s`: it depends on %s", text, inputs->unwatchable);
    if (!fixed && inputs->unwatchable)
        session_note(
            session,
            "watchpoint %u uses the present value of %s, and does not follow it when it changes",
            trigger->breakpoint.id, inputs->unwatchable);
    watch->followed = follows ? g_steal_pointer(&expression) : NULL;

    const struct stack *stack = session_stack_around(session, index, NULL);
    const struct frame *caller = stack_real_caller(stack, index);
    if (caller && (watch->extent.in_frame || (follows && inputs->uses_frame)))
        watch->caller = *caller;
    watch->origin = stack->frames[index];
    watch->frame = session_stacked_values(session, index, trigger->arena);
    return check_support(session, watch, error);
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
