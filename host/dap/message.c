#include "host/dap/message.h"

#include <inttypes.h>
#include <string.h>

#include "common/text.h"

static struct dap_message *message_create(const char *type)
{
    struct dap_message *message = g_new(struct dap_message, 1);
    message->text = g_string_sized_new(256);
    message->body = json_writer_create(message->text);
    json_begin_object(message->body, NULL);
    json_put_string(message->body, "type", type);
    return message;
}

void dap_message_destroy(struct dap_message *message)
{
    json_writer_destroy(message->body);
    g_string_free(message->text, true);
    g_free(message);
}

struct dap_message *dap_event_create(const char *name)
{
    struct dap_message *message = message_create("event");
    json_put_string(message->body, "event", name);
    json_begin_object(message->body, "body");
    return message;
}

static void put_failure(struct json_writer *json, const char *command, const GError *failure)
{
    json_put_string(json, "message", failure->message);
    json_begin_object(json, "body");
    json_begin_object(json, "error");
    json_put_u64(json, "id", 1);
    bool is_running = strcmp(failure->message, DAP_NOT_STOPPED) == 0;
    json_put_string(json, "format", is_running ? "the program is running" : failure->message);
    // Editors show other failures in place, where a dialog would be a nuisance.
    const char *const starts[] = {"launch", "attach", "restart", NULL};
    json_put_bool(json, "showUser",
                  g_strv_contains(starts, command) && strcmp(failure->message, DAP_CANCELLED) != 0);
    json_end_object(json);
}

struct dap_message *dap_response_create(const struct dap_request *request, const GError *failure)
{
    struct dap_message *message = message_create("response");
    json_put_i64(message->body, "request_seq", request->seq);
    json_put_string(message->body, "command", request->command);
    json_put_bool(message->body, "success", !failure);
    if (failure)
        put_failure(message->body, request->command, failure);
    else
        json_begin_object(message->body, "body");
    return message;
}

void dap_send_now(struct dap_adapter *adapter, struct dap_message *message)
{
    json_end_object(message->body);
    json_put_i64(message->body, "seq", ++adapter->last_seq);
    json_end_object(message->body);
    dap_channel_send(adapter->channel, message->text);
    dap_message_destroy(message);
}

void dap_send(struct dap_adapter *adapter, struct dap_message *event)
{
    if (adapter->request)
        g_ptr_array_add(adapter->held_events, event);
    else
        dap_send_now(adapter, event);
}

void dap_send_held_events(struct dap_adapter *adapter)
{
    for (guint i = 0; i < adapter->held_events->len; i++)
        dap_send_now(adapter, adapter->held_events->pdata[i]);
    g_ptr_array_set_size(adapter->held_events, 0);
}

struct dap_message *dap_output_create(const char *category, const char *text)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    text_append_visible(lines, text, -1);
    if (!g_str_has_suffix(lines->str, "\n"))
        g_string_append_c(lines, '\n');
    struct dap_message *event = dap_event_create("output");
    json_put_string(event->body, "category", category);
    json_put_string(event->body, "output", lines->str);
    return event;
}

void dap_print(struct dap_adapter *adapter, const char *category, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    dap_send_now(adapter, dap_output_create(category, text));
}

void dap_invalidate_variables(struct dap_adapter *adapter)
{
    if (!adapter->client.takes_invalidated)
        return;
    struct dap_message *event = dap_event_create("invalidated");
    json_begin_array(event->body, "areas");
    json_put_string(event->body, NULL, "variables");
    json_end_array(event->body);
    dap_send(adapter, event);
}

void dap_put_address(struct json_writer *json, const char *key, uint64_t address)
{
    char text[sizeof "0x" + 2 * sizeof address];
    g_snprintf(text, sizeof text, "0x%" PRIx64, address);
    json_put_string(json, key, text);
}
