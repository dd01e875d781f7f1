// Responses and events on their way to the editor.
#pragma once

#include "host/dap/adapter.h"

// The two errors that DAP prescribes a word for, because editors act on them.
#define DAP_CANCELLED "cancelled"
#define DAP_NOT_STOPPED "notStopped"

// The caller writes the members of `body`, and then gives the message to a function that takes it.
struct dap_message {
    GString *text;
    struct json_writer *body;
};

struct dap_message *dap_event_create(const char *name);
struct dap_message *dap_response_create(const struct dap_request *request, const GError *failure);
void dap_message_destroy(struct dap_message *message);

void dap_send_now(struct dap_adapter *adapter, struct dap_message *message);
// While a request is being answered, the event waits for the response: DAP wants an action
// confirmed before its effects are told.
void dap_send(struct dap_adapter *adapter, struct dap_message *event);
void dap_send_held_events(struct dap_adapter *adapter);

// An `output` event of whole lines, with control characters made visible.
struct dap_message *dap_output_create(const char *category, const char *text);
void dap_print(struct dap_adapter *adapter, const char *category, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

// As a memory reference.
void dap_put_address(struct json_writer *json, const char *key, uint64_t address);

// Has the editor ask again for the values that it shows.
void dap_invalidate_variables(struct dap_adapter *adapter);
