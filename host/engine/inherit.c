#include "host/engine/inherit.h"

#include "host/engine/trigger.h"

// The watch keeps to its slots, and now reads them in the new session.
static void move_watch(struct session *session, struct trigger *trigger)
{
    struct watch *watch = trigger->watch;
    g_clear_pointer(&watch->followed, expression_destroy);
    watch->is_polled = watch->inputs.uses_frame = false;
    watch->origin.code = watch->caller.code = NULL;
    watch->frame.known_registers = 0;
    watch->frame.target = session_value_frame(session, &watch->origin, trigger->arena).target;
}

static bool can_move(const struct trigger *trigger)
{
    const struct watch *watch = trigger->watch;
    return watch ? watch->anchor && watch->extent.in_storage
                 : !trigger->breakpoint.request.location.code;
}

bool session_inherit(struct session *session, struct session *earlier, GError **error)
{
    session->settings = earlier->settings;
    session->last_breakpoint = earlier->last_breakpoint;
    gsize count = 0;
    g_autofree struct trigger **all =
        (struct trigger **)g_ptr_array_steal(earlier->breakpoints, &count);
    for (gsize i = 0; i < count; i++) {
        struct trigger *trigger = all[i];
        if (!can_move(trigger)) {
            session_note(session, "%s %u is deleted: its place belongs to the transaction before",
                         trigger->watch ? "watchpoint" : "breakpoint", trigger->breakpoint.id);
            trigger_destroy(trigger);
            continue;
        }
        if (trigger->watch)
            move_watch(session, trigger);
        trigger->is_armed = false;
        g_ptr_array_add(session->breakpoints, trigger);
        trigger_rearm(session, trigger);
    }
    return link_commit(session->link, error);
}
