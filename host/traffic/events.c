#include "host/traffic/events.h"

#include "host/traffic/message.h"

struct events {
    GString *line;
    GString *data; // each of its lines ends in a line feed
    bool after_return;
    bool is_too_large;
};

struct events *events_create(void)
{
    struct events *events = g_new0(struct events, 1);
    events->line = g_string_new(NULL);
    events->data = g_string_new(NULL);
    return events;
}

void events_destroy(struct events *events)
{
    if (!events)
        return;
    g_string_free(events->line, true);
    g_string_free(events->data, true);
    g_free(events);
}

static void end_line(struct events *events, GQueue *complete)
{
    static const char field[] = "data:";
    GString *line = events->line, *data = events->data;
    if (line->len == 0) {
        if (data->len > 0 && !events->is_too_large)
            g_queue_push_tail(complete, g_bytes_new(data->str, data->len - 1));
        g_string_truncate(data, 0);
        events->is_too_large = false;
    } else if (g_str_has_prefix(line->str, field) && !events->is_too_large) {
        size_t start = strlen(field) + (line->str[strlen(field)] == ' ');
        g_string_append_len(data, line->str + start, (gssize)(line->len - start));
        g_string_append_c(data, '\n');
    }
    g_string_truncate(line, 0);
}

void events_feed(struct events *events, const char *data, size_t size, GQueue *complete)
{
    for (size_t i = 0; i < size; i++) {
        if (data[i] == '\r' || (data[i] == '\n' && !events->after_return)) {
            end_line(events, complete);
        } else if (data[i] != '\n') {
            events->is_too_large |= events->line->len + events->data->len > MESSAGE_BODY_LIMIT;
            if (!events->is_too_large || events->line->len == 0)
                g_string_append_c(events->line, data[i]);
        }
        events->after_return = data[i] == '\r';
    }
}
