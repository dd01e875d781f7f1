// Looks at another moment and comes back, for what the present does not hold.
#include "host/engine/internal.h"

// The user's own traps fire on the way back too, and each costs a round trip.
enum { DETOUR_STOP_LIMIT = 256 };

// NULL if the connection is lost, which the session learns from its next event.
static struct link_event *travel(struct session *session, enum fueldbg_motion motion,
                                 uint64_t count)
{
    struct link_resume resume = {.motion = motion, .count = count, .mute = UINT32_MAX};
    if (!link_resume(session->link, &resume, NULL))
        return NULL;
    for (;;) {
        g_autoptr(link_event) event = link_wait_event(session->link);
        if (event->kind == LINK_STOP || event->kind == LINK_LOST)
            return event->kind == LINK_STOP ? g_steal_pointer(&event) : NULL;
    }
}

static bool can_come_back(const struct session *session)
{
    return session_can_reverse(session) && !session->settings.profile;
}

static void come_back(struct session *session)
{
    const struct link_stop *now = session_stop(session);
    g_autoptr(link_event) there = travel(session, FUELDBG_SEEK, now->count);
    if (!there || there->stop.phase == now->phase)
        return;
    // A failing instruction has a second moment with the same count.
    enum fueldbg_trigger trigger =
        now->phase == FUELDBG_REVERTING ? FUELDBG_ON_REVERT : FUELDBG_ON_PANIC;
    link_set_trap(session->link, &(struct link_trap){.id = TRAP_PAST, .trigger = trigger});
    struct link_event *failing = travel(session, FUELDBG_FORWARD, 0);
    g_clear_pointer(&failing, link_event_destroy);
    link_clear_traps(session->link, TRAP_PAST);
}

static void visit_at(struct session *session, struct link_event *there, moment_visitor *visit,
                     void *user)
{
    struct link_event *here = session->stop;
    struct snapshot present = session->snapshot;
    session->stop = there;
    session->snapshot = (struct snapshot){0};
    snapshot_reset(&session->snapshot);
    visit(session, user);
    snapshot_clear(&session->snapshot);
    session->snapshot = present;
    session->stop = here;
}

bool past_visit(struct session *session, const struct frame *frame, const struct link_range *ranges,
                size_t count, moment_visitor *visit, void *user)
{
    if (count == 0 || !can_come_back(session))
        return false;
    trap_instructions(session, TRAP_PAST, frame->code, ranges, count, frame);
    bool found = false;
    for (int stops = 0; stops < DETOUR_STOP_LIMIT && !found; stops++) {
        g_autoptr(link_event) event = travel(session, FUELDBG_BACKWARD, 0);
        if (!event || event->stop.reason != FUELDBG_TRAPPED)
            break;
        found = stop_hit(&event->stop, TRAP_PAST);
        if (found)
            visit_at(session, event, visit, user);
    }
    link_clear_traps(session->link, TRAP_PAST);
    come_back(session);
    return found;
}

static void copy_registers(struct session *session, void *registers_ret)
{
    const struct link_stop *stop = session_stop(session);
    memcpy(registers_ret, stop->registers, sizeof stop->registers);
}

bool past_registers(struct session *session, const struct frame *frame,
                    const struct link_range *ranges, size_t count,
                    uint64_t registers_ret[REG_COUNT])
{
    return past_visit(session, frame, ranges, count, copy_registers, registers_ret);
}

bool future_visit(struct session *session, uint64_t distance, moment_visitor *visit, void *user)
{
    if (!can_come_back(session))
        return false;
    uint64_t count = session_stop(session)->count + distance;
    g_autoptr(link_event) there = travel(session, FUELDBG_SEEK, count);
    bool has_arrived = there && there->stop.count == count && there->stop.phase == FUELDBG_READY;
    if (has_arrived)
        visit_at(session, there, visit, user);
    come_back(session);
    return has_arrived;
}
