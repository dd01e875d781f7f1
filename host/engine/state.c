// A session's state and its queue of events, as every part of the engine uses them.
#include "common/text.h"
#include "host/engine/trigger.h"

enum session_state session_state(const struct session *session)
{
    return session->state;
}

const struct link_stop *session_stop(const struct session *session)
{
    return &session->stop->stop;
}

bool session_check_stopped(const struct session *session, GError **error)
{
    switch (session->state) {
    case SESSION_STOPPED:
        return true;
    case SESSION_RUNNING:
        return error_fail(error, "the program is running");
    case SESSION_ENDED:
        return error_fail(error, "the program has ended");
    default:
        return error_fail(error, "the program is no longer attached");
    }
}

bool session_can_reverse(const struct session *session)
{
    return link_features(session->link)->rewinds;
}

bool session_supports(const struct session *session, enum fueldbg_trigger trigger)
{
    return link_features(session->link)->triggers >> trigger & 1;
}

uint64_t session_round_trips(const struct session *session)
{
    return link_round_trips(session->link);
}

const struct outcome *session_outcome(const struct session *session)
{
    return session->outcome;
}

const struct outcome *session_seen_outcome(const struct session *session, size_t index)
{
    return index < session->seen_outcomes->len ? session->seen_outcomes->pdata[index] : NULL;
}

const struct failure *session_failure(const struct session *session)
{
    bool failing = session->state == SESSION_STOPPED &&
                   (session_stop(session)->phase != FUELDBG_READY || session->refusal.is_here);
    return failing ? session->failure : NULL;
}

void session_emit(struct session *session, const struct event *event)
{
    struct event *copy = g_memdup2(event, sizeof *event);
    // A watchpoint's text has lines of its own, and values that are safe already.
    bool has_lines = event->kind == EVENT_STOPPED && event->reason == STOP_WATCHPOINT;
    if (event->text)
        copy->text = has_lines ? g_strdup(event->text) : text_one_line(event->text);
    g_queue_push_tail(&session->events, copy);
}

void session_note(struct session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    session_emit(session,
                 &(struct event){.kind = EVENT_OUTPUT, .output = OUTPUT_NOTE, .text = text});
}
