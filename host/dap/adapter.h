// The state of one editor's conversation, shared by the files of host/dap.
#pragma once

#include "common/json_writer.h"
#include "host/dap/channel.h"

// A program has one thread.
enum { DAP_THREAD_ID = 1 };

// What the editor said about itself in `initialize`.
struct dap_client {
    bool is_initialized;
    uint32_t first_line, first_column; // 0 or 1
    bool uses_uris;
    bool opens_dimmed_frames; // it opens the innermost frame at a stop, whatever the hints say
    bool takes_progress;
    bool takes_invalidated;
    bool takes_memory_events;
};

struct dap_adapter {
    const struct dap_options *options;
    uv_loop_t *loop;
    struct dap_channel *channel;
    struct dap_client client;

    int64_t last_seq;
    const struct dap_request *request; // the one being answered, or NULL
    GPtrArray *held_events;            // to follow its response

    bool is_configured; // `configurationDone` has come
    bool is_disconnected;

    struct dap_target *target; // NULL before `launch` or `attach`
    struct session *session;   // of the target's present run, or NULL
    struct console *console;   // on that session
    GString *console_output;

    struct dap_sources *sources;
    struct dap_breakpoints *breakpoints;
    unsigned filters;   // a bit for each enum dap_filter
    GArray *containers; // what each variablesReference of this stop stands for
};

// Answers a request by writing the members of the response's body, or fails with the reason.
typedef bool dap_handler(struct dap_adapter *adapter, const struct json *arguments,
                         struct json_writer *body, GError **error);

// Defines a handler. Few use all four parameters.
#define DAP_HANDLER(name)                                                                          \
    bool name(G_GNUC_UNUSED struct dap_adapter *adapter,                                           \
              G_GNUC_UNUSED const struct json *arguments, G_GNUC_UNUSED struct json_writer *body,  \
              G_GNUC_UNUSED GError **error)

// The member as a whole number, or `otherwise` if it is anything else.
static inline int64_t dap_integer(const struct json *object, const char *key, int64_t otherwise)
{
    int64_t value = 0;
    return json_i64(json_get(object, key), &value) ? value : otherwise;
}

// The member's text, or NULL if it is missing or empty: editors send both for "none".
static inline const char *dap_text(const struct json *object, const char *key)
{
    const char *text = json_string(json_get(object, key));
    return text && *text ? text : NULL;
}
