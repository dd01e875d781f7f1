// The streams to and from the editor. Requests are queued whenever the loop runs, also while the
// engine runs it, and are answered later from outside any callback.
#pragma once

#include <uv.h>

#include "common/json.h"
#include "host/dap/dap.h"

// Reading pauses while this much is waiting for an answer.
enum { DAP_QUEUE_LIMIT = 8 << 20 };

struct dap_request {
    struct arena *arena; // owns the request
    int64_t seq;
    const char *command;          // "" if it has none
    const struct json *arguments; // or NULL
    const char *fault;            // why the message is no request, or NULL
    size_t weight;                // what it counts towards DAP_QUEUE_LIMIT
};

void dap_request_destroy(struct dap_request *request);
AUTOPTR(dap_request, dap_request_destroy)

struct dap_channel;

struct dap_channel *dap_channel_open(uv_loop_t *loop, const struct dap_options *options);
// Runs the loop until its handles are closed.
void dap_channel_close(struct dap_channel *channel);

// The oldest request, or NULL.
struct dap_request *dap_channel_take(struct dap_channel *channel);
// The requests not yet taken, oldest first.
const GList *dap_channel_waiting(const struct dap_channel *channel);

// Whether there is nothing left to take and nothing more can come.
bool dap_channel_is_over(const struct dap_channel *channel);
// Why the input could not be followed, or NULL.
const GError *dap_channel_fault(const struct dap_channel *channel);

// Messages collect until the flush, so that an answer and its events cost one write.
void dap_channel_send(struct dap_channel *channel, const GString *body);
// Runs the loop for as long as the editor is not reading, and returns whether it had to.
bool dap_channel_flush(struct dap_channel *channel);
