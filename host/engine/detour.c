#include "host/engine/detour.h"

#include "host/engine/examine.h"
#include "host/engine/internal.h"
#include "host/engine/scope.h"

// An agent from before Resume.least_trap stops at the user's traps on the way back too.
enum { DETOUR_STOP_LIMIT = 256 };

struct detour {
    struct session *session;
    // As the session had them. They are set by the first move.
    struct link_event *present;
    struct snapshot snapshot;
    uint32_t top_scope, finished;
};

// NULL if the connection is lost, which the session learns from its next event.
static struct link_event *travel(struct session *session, enum fueldbg_motion motion,
                                 uint64_t count)
{
    struct link_resume resume = {
        .motion = motion, .count = count, .mute = UINT32_MAX, .least_trap = TRAP_PAST};
    if (!link_resume(session->link, &resume, NULL))
        return NULL;
    for (;;) {
        g_autoptr(link_event) event = link_wait_event(session->link);
        if (event->kind == LINK_STOP || event->kind == LINK_LOST)
            return event->kind == LINK_STOP ? g_steal_pointer(&event) : NULL;
    }
}

static void come_back(struct session *session)
{
    const struct link_stop *now = session_stop(session);
    bool has_ended = now->phase >= FUELDBG_SUCCEEDED;
    g_autoptr(link_event) there = travel(session, FUELDBG_SEEK, now->count + has_ended);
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

struct detour *detour_begin(struct session *session)
{
    if (!session_can_reverse(session) || session->settings.profile)
        return NULL;
    struct detour *detour = g_new(struct detour, 1);
    *detour = (struct detour){.session = session};
    return detour;
}

void detour_arrive(struct detour *detour, struct link_event *there)
{
    struct session *session = detour->session;
    if (!detour->present) {
        detour->present = session->stop;
        detour->snapshot = session->snapshot;
        detour->top_scope = session->top_scope;
        detour->finished = session->finished;
        session->snapshot = (struct snapshot){0};
        session->top_scope = session->finished = MODEL_NONE;
    }
    if (there && session->stop != detour->present)
        link_event_destroy(session->stop);
    session->stop = there ?: session->stop;
    snapshot_reset(&session->snapshot);
}

void detour_end(struct detour *detour)
{
    if (detour && detour->present) {
        struct session *session = detour->session;
        if (session->stop != detour->present)
            link_event_destroy(session->stop);
        snapshot_clear(&session->snapshot);
        session->stop = detour->present;
        session->snapshot = detour->snapshot;
        session->top_scope = detour->top_scope;
        session->finished = detour->finished;
        come_back(session);
    }
    g_free(detour);
}

void detour_stay(struct detour *detour)
{
    if (detour->present) {
        if (detour->session->stop != detour->present)
            link_event_destroy(detour->present);
        snapshot_clear(&detour->snapshot);
    }
    g_free(detour);
}

// To the trap that the caller has queued as TRAP_PAST.
static enum detour_result go_back(struct detour *detour, uint64_t floor)
{
    struct session *session = detour->session;
    enum detour_result result = DETOUR_GAVE_UP;
    for (int stops = 0; stops < DETOUR_STOP_LIMIT && result == DETOUR_GAVE_UP; stops++) {
        struct link_event *there = travel(session, FUELDBG_BACKWARD, floor);
        detour_arrive(detour, there);
        if (!there)
            break;
        if (stop_hit(&there->stop, TRAP_PAST))
            result = DETOUR_ARRIVED;
        else if (there->stop.count == floor)
            result = DETOUR_NEVER;
        else if (there->stop.reason != FUELDBG_TRAPPED)
            break;
    }
    link_clear_traps(session->link, TRAP_PAST);
    return result;
}

enum detour_result detour_back_to_trap(struct detour *detour)
{
    return go_back(detour, 0);
}

enum detour_result detour_back_to(struct detour *detour, const struct frame *frame,
                                  const struct link_range *ranges, size_t count)
{
    return detour_back_since(detour, frame, ranges, count, 0);
}

enum detour_result detour_back_since(struct detour *detour, const struct frame *frame,
                                     const struct link_range *ranges, size_t count, uint64_t floor)
{
    if (count == 0)
        return DETOUR_NEVER;
    trap_instructions(detour->session, TRAP_PAST, frame->code, ranges, count, frame);
    return go_back(detour, floor);
}

enum detour_result detour_back_to_statement(struct detour *detour, const struct frame *frame)
{
    const struct model *model = frame->code ? frame->code->model : NULL;
    g_autoptr(GArray) ranges = ranges_create();
    for (uint32_t i = 0; model && i < model->row_count; i++) {
        if (model->rows[i].flags & ROW_STATEMENT && row_user_position(model, &model->rows[i], true))
            ranges_add(ranges, i * INSTRUCTION_SIZE);
    }
    return detour_back_to(detour, frame, (struct link_range *)ranges->data, ranges->len);
}

enum detour_result detour_back_to_change(struct detour *detour, const struct b256 *contract,
                                         const struct b256 *slot)
{
    if (!session_supports(detour->session, FUELDBG_ON_SLOT_CHANGE))
        return DETOUR_GAVE_UP;
    link_set_trap(detour->session->link, &(struct link_trap){.id = TRAP_PAST,
                                                             .trigger = FUELDBG_ON_SLOT_CHANGE,
                                                             .code = contract->bytes,
                                                             .keys = slot->bytes,
                                                             .key_count = 1});
    return go_back(detour, 0);
}

bool past_registers(struct session *session, const struct frame *frame,
                    const struct link_range *ranges, size_t count,
                    uint64_t registers_ret[REG_COUNT])
{
    g_autoptr(detour) detour = detour_begin(session);
    if (!detour || detour_back_to(detour, frame, ranges, count) != DETOUR_ARRIVED)
        return false;
    const struct link_stop *stop = session_stop(session);
    memcpy(registers_ret, stop->registers, sizeof stop->registers);
    return true;
}

bool future_visit(struct session *session, uint64_t distance, moment_visitor *visit, void *user)
{
    g_autoptr(detour) detour = detour_begin(session);
    if (!detour)
        return false;
    uint64_t count = session_stop(session)->count + distance;
    struct link_event *there = travel(session, FUELDBG_SEEK, count);
    detour_arrive(detour, there);
    bool has_arrived = there && there->stop.count == count && there->stop.phase == FUELDBG_READY;
    if (has_arrived)
        visit(session, user);
    return has_arrived;
}
