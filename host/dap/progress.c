#include "host/dap/progress.h"

#include <string.h>

#include "common/file.h"
#include "host/dap/message.h"
#include "host/dap/sources.h"

enum { QUICK_LAUNCH_MS = 100 };

// An editor is told of one build at a time.
static const char PROGRESS_ID[] = "build";

static struct dap_message *progress_event_create(const char *name)
{
    struct dap_message *event = dap_event_create(name);
    json_put_string(event->body, "progressId", PROGRESS_ID);
    return event;
}

static void show(struct dap_progress *progress, const char *text)
{
    if (progress->has_ended)
        return;
    struct dap_message *event =
        progress_event_create(progress->is_shown ? "progressUpdate" : "progressStart");
    if (!progress->is_shown) {
        json_put_string(event->body, "title", "Sway");
        json_put_bool(event->body, "cancellable", true);
    }
    json_put_string(event->body, "message", text);
    dap_send_now(progress->adapter, event);
    progress->is_shown = true;
}

static void report(void *user, enum launch_message kind, const char *text)
{
    struct dap_progress *progress = user;
    if (kind == LAUNCH_PROGRESS && progress->adapter->client.takes_progress)
        show(progress, text);
    bool is_error = kind == LAUNCH_COMPILER && g_str_has_prefix(text, "error");
    dap_print(progress->adapter, is_error ? "stderr" : "console", "%s", text);
    dap_channel_flush(progress->adapter->channel);
}

static bool calls_off(const struct dap_request *request, const struct dap_request *running)
{
    if (strcmp(request->command, "cancel") != 0)
        return g_strv_contains((const char *[]){"disconnect", "terminate", NULL}, request->command);
    return g_strcmp0(dap_text(request->arguments, "progressId"), PROGRESS_ID) == 0 ||
           (running && dap_integer(request->arguments, "requestId", -1) == running->seq);
}

static bool is_cancelled(void *user)
{
    struct dap_progress *progress = user;
    struct dap_adapter *adapter = progress->adapter;
    // A launch that has nothing to build is soon done, and is answered whatever follows it.
    if (g_get_monotonic_time() - progress->began < QUICK_LAUNCH_MS * G_TIME_SPAN_MILLISECOND)
        return false;
    if (!progress->is_shown && adapter->client.takes_progress) {
        show(progress, "Building");
        dap_channel_flush(adapter->channel);
    }
    uv_run(adapter->loop, UV_RUN_NOWAIT);
    progress->is_cancelled |= dap_channel_is_over(adapter->channel);
    for (const GList *link = dap_channel_waiting(adapter->channel); link; link = link->next)
        progress->is_cancelled |= calls_off(link->data, adapter->request);
    return progress->is_cancelled;
}

void dap_progress_begin(struct dap_progress *progress, struct dap_adapter *adapter,
                        struct launch_context *context)
{
    *progress = (struct dap_progress){.adapter = adapter, .began = g_get_monotonic_time()};
    context->report = report;
    context->cancelled = is_cancelled;
    context->user = progress;
}

static void put_place(struct dap_adapter *adapter, struct json_writer *json, const char *message)
{
    g_autoptr(GRegex) pattern =
        g_regex_new(": (/.*?\\.sw):(\\d{1,9}):(\\d{1,9}): ", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, message, 0, &match))
        return;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    size_t size = 0;
    g_autofree char *text = file_read(parts[1], SOURCE_SIZE_LIMIT, &size, NULL);
    const struct model_file file = {.path = parts[1], .text = text, .size = (uint32_t)size};
    dap_put_source(adapter, json, "source", &file, false);
    dap_put_position(adapter, json, &file, (uint32_t)g_ascii_strtoull(parts[2], NULL, 10),
                     (uint32_t)g_ascii_strtoull(parts[3], NULL, 10));
    dap_sources_forget_models(adapter->sources);
}

void dap_progress_end(struct dap_progress *progress, GError *failure)
{
    struct dap_adapter *adapter = progress->adapter;
    progress->has_ended = true;
    if (progress->is_shown)
        dap_send_now(adapter, progress_event_create("progressEnd"));
    if (failure && progress->is_cancelled) {
        g_free(failure->message);
        failure->message = g_strdup(DAP_CANCELLED);
    } else if (failure) {
        struct dap_message *event = dap_output_create("stderr", failure->message);
        put_place(adapter, event->body, failure->message);
        dap_send_now(adapter, event);
    }
}
