// Sets the program going, and decides at each of the agent's stops whether the user sees it.
#include "common/panic.h"
#include "host/engine/detour.h"
#include "host/engine/follow.h"
#include "host/engine/trigger.h"

// Receipts other than logs are read when they are asked for, which keeps calls cheap.
enum {
    MUTED_REPORTS = 1 << FUELDBG_ON_ENTER | 1 << FUELDBG_ON_CALL | 1 << FUELDBG_ON_RETURN |
                    1 << FUELDBG_ON_OTHER_RECEIPT,
};

static void switch_trap(struct session *session, uint32_t id, uint32_t triggers, bool wanted,
                        bool armed)
{
    if (armed && !wanted)
        link_clear_traps(session->link, id);
    for (unsigned trigger = 0; wanted && !armed && trigger < FUELDBG_TRIGGER_COUNT; trigger++) {
        if (triggers >> trigger & 1 && session_supports(session, trigger))
            link_set_trap(session->link, &(struct link_trap){.id = id, .trigger = trigger});
    }
}

static void arm_settings(struct session *session)
{
    struct session_settings settings = session->settings;
    // The end is to have its reason, even where the user wants no stop at the failure.
    settings.stop_on_failure |= !session->step.motion.backwards;
    const struct session_settings *wanted = &settings, *armed = &session->armed;
    switch_trap(session, TRAP_FAILURE, 1 << FUELDBG_ON_REVERT | 1 << FUELDBG_ON_PANIC,
                wanted->stop_on_failure, armed->stop_on_failure);
    switch_trap(session, TRAP_CALL, 1 << FUELDBG_ON_CALL, wanted->stop_on_call,
                armed->stop_on_call);
    switch_trap(session, TRAP_LOG, 1 << FUELDBG_ON_LOG, wanted->stop_on_log, armed->stop_on_log);
    session->armed = settings;
}

static bool proceed(struct session *session, GError **error)
{
    const struct step *step = &session->step;
    bool profile = session->settings.profile;
    uint32_t mute = session->following.armed ? 1 << FUELDBG_ON_ENTER : MUTED_REPORTS;
    struct link_resume resume = {.count = step->count,
                                 .mute = mute | (profile ? 1 << FUELDBG_ON_LOG : 0),
                                 .profile = profile};
    if (step->motion.kind == MOTION_RESTART)
        resume.motion = FUELDBG_SEEK;
    else
        resume.motion = step->motion.backwards ? FUELDBG_BACKWARD : FUELDBG_FORWARD;
    // With a trap on new code, the interpreter tells the agent of each entry.
    resume.spares_mappings =
        resume.motion == FUELDBG_FORWARD && session_supports(session, FUELDBG_ON_ENTER);
    logs_set_traps(session, resume.motion == FUELDBG_FORWARD && !profile);
    if (!link_resume(session->link, &resume, error))
        return false;
    session->state = SESSION_RUNNING;
    if (session->pause_wanted)
        link_pause(session->link);
    return true;
}

// A log or a watched write stops the program after it, which may be in the next statement already.
// The user is shown the instruction that did it.
static uint32_t find_cause(struct session *session, const struct arrival *arrival)
{
    const struct trigger *watched =
        arrival->reason == STOP_WATCHPOINT ? trigger_find(session, arrival->breakpoint) : NULL;
    bool is_write = watched && !watched->watch->is_polled;
    uint64_t base, address = session_stop(session)->registers[REG_PC] - INSTRUCTION_SIZE;
    if (session->step.motion.backwards || !(is_write || arrival->reason == STOP_LOG) ||
        !session_code_at(session, address, &base))
        return MODEL_NONE;
    return (uint32_t)(address - base);
}

static const struct failure *explain_failure(struct session *session)
{
    // A step's traps would only be in the way of a search of the past.
    link_clear_traps(session->link, TRAP_STEP);
    session->failure = session->explain(session, session->arena);
    return session->failure;
}

static void note_failure(struct session *session)
{
    const struct failure *failure = explain_failure(session);
    struct outcome *outcome = ARENA_NEW(session->arena, struct outcome, 1);
    *outcome = (struct outcome){.failed = true,
                                .revert_code = failure->revert_code,
                                .is_unsupported = failure->is_unsupported,
                                .is_foreseen = true,
                                .text = failure->summary,
                                .failure = failure};
    g_ptr_array_add(session->seen_outcomes, outcome);
}

static void delete_if_temporary(struct session *session, unsigned breakpoint)
{
    struct trigger *trigger = trigger_find(session, breakpoint);
    if (trigger && trigger->breakpoint.request.temporary)
        trigger_remove(session, trigger);
}

static void report_stop(struct session *session, const struct arrival *arrival)
{
    logs_flush(session);
    session->state = SESSION_STOPPED;
    session->top_scope = arrival->scope;
    const struct breakpoint *breakpoint =
        arrival->reason == STOP_BREAKPOINT ? breakpoint_find(session, arrival->breakpoint) : NULL;
    // Its copies may be of several functions, each with its own first line.
    bool has_line = breakpoint && breakpoint->request.location.kind == BREAK_AT_LINE;
    session->breakpoint_line = has_line ? breakpoint->line : 0;
    session->finished = arrival->has_finished ? session->step.call : find_cause(session, arrival);
    enum stop_reason reason =
        arrival->reason == STOP_STEP && session->pause_wanted ? STOP_PAUSE : arrival->reason;
    session->pause_wanted &= reason != STOP_PAUSE;
    if (arrival->reason != STOP_STEP)
        session->in_library = arrival->reason == STOP_BREAKPOINT;
    snapshot_forget_frames(&session->snapshot);
    if (session->in_library) {
        const struct frame *top = session_frame(session, 0, NULL);
        session->in_library = top && top->is_library;
    }
    if (session_stop(session)->phase != FUELDBG_READY)
        note_failure(session);
    const char *text = arrival->has_finished ? returned_describe(session) : arrival->text;
    session_emit(session, &(struct event){.kind = EVENT_STOPPED,
                                          .reason = reason,
                                          .breakpoint = arrival->breakpoint,
                                          .text = text});
    delete_if_temporary(session, arrival->breakpoint);
}

static void report_end(struct session *session)
{
    logs_flush(session);
    session->outcome = outcome_describe(session);
    g_ptr_array_add(session->seen_outcomes, (void *)session->outcome);
    session->state = SESSION_ENDED;
    session_emit(session, &(struct event){.kind = EVENT_ENDED, .text = session->outcome->text});
}

// Outer frames first, and in one frame what the user set, oldest first, before the end of a step.
static int compare_arrivals(const void *left, const void *right)
{
    const struct arrival *a = left, *b = right;
    if ((a->reason == STOP_WATCHPOINT) != (b->reason == STOP_WATCHPOINT))
        return a->reason == STOP_WATCHPOINT ? -1 : 1;
    if (a->scope != b->scope)
        return a->scope < b->scope ? -1 : 1;
    if ((a->reason == STOP_STEP) != (b->reason == STOP_STEP))
        return a->reason == STOP_STEP ? 1 : -1;
    return (a->breakpoint > b->breakpoint) - (a->breakpoint < b->breakpoint);
}

// Reports the first of the reasons to stop at this instruction. Those that lie in other frames
// wait in `deferred`, for the inlined calls there have not begun yet.
static void report_first(struct session *session)
{
    GArray *arrivals = session->deferred;
    struct arrival first = g_array_index(arrivals, struct arrival, 0);
    g_array_remove_index(arrivals, 0);
    for (size_t i = arrivals->len; i-- > 0;) {
        const struct arrival *other = &g_array_index(arrivals, struct arrival, i);
        bool is_same_stop = other->scope == first.scope && other->reason != STOP_WATCHPOINT &&
                            first.reason != STOP_WATCHPOINT;
        if (is_same_stop)
            delete_if_temporary(session, other->breakpoint);
        if (other->reason == STOP_STEP || is_same_stop)
            g_array_remove_index(arrivals, i);
    }
    report_stop(session, &first);
}

// The reason to stop that needs no breakpoint or step, if there is one.
static bool find_plain_reason(const struct session *session, uint64_t floor,
                              enum stop_reason *reason_ret)
{
    const struct link_stop *stop = session_stop(session);
    if (stop_hit(stop, TRAP_CALL))
        *reason_ret = STOP_CALL;
    else if (stop_hit(stop, TRAP_LOG))
        *reason_ret = STOP_LOG;
    else if (session->step.motion.kind == MOTION_RESTART)
        *reason_ret = STOP_ENTRY;
    else if (stop->reason == FUELDBG_PAUSED || session->pause_wanted)
        *reason_ret = STOP_PAUSE;
    else if (session->step.motion.backwards &&
             (stop->count == 0 || (stop->reason == FUELDBG_ARRIVED && stop->count > floor)))
        *reason_ret = STOP_HISTORY_START;
    else
        return false;
    return true;
}

static void report_plain(struct session *session, enum stop_reason reason)
{
    report_stop(session, &(struct arrival){.reason = reason, .scope = MODEL_NONE});
}

// False if the stop is no false predicate's, or there is no statement to go back to.
static bool report_refusal(struct session *session)
{
    uint64_t count = session_stop(session)->count;
    if (session_stop(session)->panic_reason != PANIC_PREDICATE_RETURNED_NON_ONE)
        return false;
    note_failure(session);
    const struct frame *top = session_frame(session, 0, NULL);
    g_autoptr(detour) detour = top ? detour_begin(session) : NULL;
    if (!detour || detour_back_to_statement(detour, top) != DETOUR_ARRIVED)
        return false;
    detour_stay(g_steal_pointer(&detour));
    session->refusal = (struct refusal){session->failure, count, .is_here = true};
    report_plain(session, STOP_FAILURE);
    return true;
}

bool run_handle_stop(struct session *session, struct link_event *event, GError **error)
{
    bool is_first = !session->stop, learned_code = false;
    g_clear_pointer(&session->stop, link_event_destroy);
    session->stop = event;
    session->state = SESSION_STOPPED;
    session->top_scope = session->finished = MODEL_NONE;
    g_array_set_size(session->deferred, 0);
    if (session->following.armed & WILL_WRITE && event->stop.phase == FUELDBG_READY)
        snapshot_reset_but_slots(&session->snapshot); // see session_forget_slots
    else
        snapshot_reset(&session->snapshot);
    if (!catalog_learn(session, &learned_code, error) || !follow_note_stop(session, error))
        return false;

    if (event->stop.phase >= FUELDBG_SUCCEEDED) {
        report_end(session);
        return true;
    }
    logs_note_stop(session);
    bool is_failing = event->stop.phase != FUELDBG_READY;
    bool has_failed = stop_hit(&event->stop, TRAP_FAILURE);
    if (has_failed && session->refusal.failure && session->refusal.count == event->stop.count) {
        session->failure = session->refusal.failure;
        has_failed = false;
    }
    if (has_failed && !session->settings.stop_on_failure) {
        explain_failure(session);
        return proceed(session, error);
    }
    if (has_failed && report_refusal(session))
        return true;
    if (is_first || has_failed) {
        report_plain(session, is_failing ? STOP_FAILURE : STOP_ENTRY);
        return true;
    }

    struct arrival arrival;
    enum stop_reason reason;
    uint64_t floor = session->step.count; // of this stretch, before the next is planned
    hits_collect(session, session->deferred);
    if (step_has_arrived(session, learned_code, &arrival))
        g_array_append_val(session->deferred, arrival);
    g_array_sort(session->deferred, compare_arrivals);
    if (session->deferred->len > 0)
        report_first(session);
    else if (find_plain_reason(session, floor, &reason))
        report_plain(session, reason);
    else
        return proceed(session, error);
    return true;
}

static bool check_motion(struct session *session, const struct motion *motion, GError **error)
{
    bool goes_back = motion->backwards || motion->kind == MOTION_RESTART;
    if (goes_back && !session_can_reverse(session))
        return error_fail(error, "this target cannot run backwards");
    if (motion->backwards && motion->kind == MOTION_UNTIL)
        return error_fail(error, "until cannot run backwards");
    return (goes_back && session->state == SESSION_ENDED) || session_check_stopped(session, error);
}

// Drops the waiting breakpoints that were deleted or disabled, or that the motion passes by.
static void prune_deferred(struct session *session)
{
    const struct motion *motion = &session->step.motion;
    bool passes = motion->backwards || motion->kind >= MOTION_STEP_INSTRUCTION;
    for (size_t i = session->deferred->len; i-- > 0;) {
        unsigned id = g_array_index(session->deferred, struct arrival, i).breakpoint;
        const struct breakpoint *breakpoint = breakpoint_find(session, id);
        if (passes || !breakpoint || !breakpoint->enabled)
            g_array_remove_index(session->deferred, i);
    }
}

bool session_resume(struct session *session, const struct motion *motion, GError **error)
{
    if (!check_motion(session, motion, error))
        return false;
    // Any other way may lead to another end, which that failure would not describe.
    if (!session_failure(session) || motion->backwards || motion->kind == MOTION_RESTART)
        session->failure = NULL;
    if (motion->backwards || motion->kind == MOTION_RESTART)
        session->refusal.failure = NULL;
    session->refusal.is_here = false;
    session->step.motion = *motion;
    session->logs.stops = 0;
    if (motion->backwards && session_stop(session)->count == 0) {
        report_plain(session, STOP_HISTORY_START);
        return true;
    }
    bool arrived = false;
    struct arrival arrival;
    if (!step_begin(session, &arrived, &arrival, error))
        return false;
    prune_deferred(session);
    if (arrived)
        g_array_append_val(session->deferred, arrival);
    if (session->deferred->len > 0) {
        g_array_sort(session->deferred, compare_arrivals);
        report_first(session);
        return true;
    }
    if (motion->kind == MOTION_RESTART)
        breakpoints_restart(session);
    arm_settings(session);
    watches_remember(session);
    return proceed(session, error);
}

void run_report_jump(struct session *session, uint32_t scope, const char *text)
{
    session->failure = NULL;
    session->refusal = (struct refusal){0};
    session->in_library = false;
    g_array_set_size(session->deferred, 0);
    watches_check_frames(session);
    report_stop(session, &(struct arrival){.reason = STOP_STEP, .scope = scope, .text = text});
}

bool session_begin_again(struct session *session, GError **error)
{
    session->outcome = NULL;
    g_ptr_array_set_size(session->seen_outcomes, 0);
    return session_resume(session, &(struct motion){.kind = MOTION_RESTART}, error);
}

void session_interrupt(struct session *session)
{
    session->pause_wanted = true;
    if (session->state == SESSION_RUNNING)
        link_pause(session->link);
}

bool session_take_interrupt(struct session *session)
{
    if (session->state == SESSION_RUNNING || !session->pause_wanted)
        return false;
    session->pause_wanted = false;
    return true;
}
