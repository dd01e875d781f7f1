// A session's lifetime, and what the agent's events do to it.
#include "host/engine/past.h"
#include "host/engine/trigger.h"

static void event_destroy(void *data)
{
    struct event *event = data;
    if (event)
        g_free((char *)event->text);
    g_free(event);
}

struct session *session_attach(uv_loop_t *loop, const struct session_options *options,
                               failure_explainer *explain, GError **error)
{
    struct link *link = link_connect(loop, options->address, options->token, error);
    if (!link)
        return NULL;
    g_autoptr(session) session = g_new(struct session, 1);
    *session = (struct session){
        .link = link,
        .explain = explain,
        .arena = arena_create(),
        .state = SESSION_RUNNING,
        .settings.stop_on_failure = true,
        .deferred = g_array_new(false, false, sizeof(struct arrival)),
        .breakpoints = g_ptr_array_new_with_free_func((GDestroyNotify)trigger_destroy),
        .past = past_create(),
        .edits = g_array_new(false, false, sizeof(struct edit)),
        .printed = g_string_new(NULL),
        .seen_outcomes = g_ptr_array_new(),
    };
    session->skips = skips_create(session->arena);
    catalog_init(session, options);
    for (;;) {
        g_autoptr(link_event) event = link_wait_event(link);
        if (event->kind == LINK_LOST)
            return error_null(error, "%s", event->error->message);
        if (event->kind == LINK_STOP)
            return run_handle_stop(session, g_steal_pointer(&event), error)
                       ? g_steal_pointer(&session)
                       : NULL;
    }
}

void session_destroy(struct session *session)
{
    if (!session)
        return;
    link_destroy(session->link);
    g_queue_clear_full(&session->events, event_destroy);
    event_destroy(session->taken);
    g_ptr_array_unref(session->breakpoints);
    g_array_unref(session->deferred);
    past_destroy(session->past);
    g_array_unref(session->edits);
    g_ptr_array_unref(session->seen_outcomes);
    g_string_free(session->printed, true);
    snapshot_clear(&session->snapshot);
    g_clear_pointer(&session->stop, link_event_destroy);
    catalog_clear(&session->catalog);
    arena_destroy(session->arena);
    g_free(session);
}

bool session_detach(struct session *session, GError **error)
{
    if (session->state == SESSION_CLOSED)
        return true;
    session->state = SESSION_CLOSED;
    g_queue_clear_full(&session->events, event_destroy);
    return link_detach(session->link, error);
}

struct session_settings *session_settings(struct session *session)
{
    // The caller may change the depth, which decides the frames that are folded.
    snapshot_forget_frames(&session->snapshot);
    return &session->settings;
}

static void lose(struct session *session, const GError *cause)
{
    session->state = SESSION_CLOSED;
    session_emit(session, &(struct event){.kind = EVENT_LOST, .text = cause->message});
}

static void handle(struct session *session, struct link_event *event)
{
    g_autoptr(link_event) owned = event;
    g_autoptr(GError) error = NULL;
    switch (event->kind) {
    case LINK_STOP:
        if (!run_handle_stop(session, g_steal_pointer(&owned), &error))
            lose(session, error);
        break;
    case LINK_RECEIPT:
        logs_add_receipt(session, &event->receipt);
        follow_add_receipt(session, &event->receipt);
        break;
    case LINK_PRINTED:
        logs_add_printed(session, event->text);
        break;
    case LINK_LOST:
        lose(session, event->error);
        break;
    case LINK_ENTERED:
        break;
    }
}

const struct event *session_poll_event(struct session *session)
{
    struct link_event *event;
    // Passing over a stop runs the loop, which may bring the next at once, and so on without end.
    session->is_busy = false;
    while (g_queue_is_empty(&session->events) && session->state != SESSION_CLOSED &&
           !session->is_busy && (event = link_take_event(session->link))) {
        session->is_busy = event->kind == LINK_STOP;
        handle(session, event);
    }
    event_destroy(session->taken);
    session->taken = g_queue_pop_head(&session->events);
    return session->taken;
}

bool session_is_busy(const struct session *session)
{
    return session->is_busy;
}

const struct event *session_wait_event(struct session *session)
{
    const struct event *event;
    while (!(event = session_poll_event(session)) && session->state == SESSION_RUNNING)
        handle(session, link_wait_event(session->link));
    return event;
}
