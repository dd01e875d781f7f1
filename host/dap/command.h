// The `command` of a launch: tests in Rust or TypeScript, which run under a recorder on other
// threads. Each of their calls waits until the adapter has run it.
#pragma once

#include "host/dap/adapter.h"
#include "host/launch/launch.h"

struct dap_command;

// Nothing runs yet. The lists, which end with NULL, and the context must outlive it.
struct dap_command *dap_command_create(uv_loop_t *loop, const char *const *words,
                                       const char *const *objects,
                                       const struct launch_context *context, GError **error);
// Ends the command if it still runs. No session may be open on a call.
void dap_command_destroy(struct dap_command *command);

// Starts the command if it has not begun, and sends the editor its output. Returns its exit code
// once all is over, and before that -1.
int dap_command_advance(struct dap_command *command, struct dap_adapter *adapter);

struct dap_call {
    const struct launch_plan *plan; // NULL if no call waits
    const char *test;               // or NULL
};

// Valid until it is released.
struct dap_call dap_command_waiting_call(struct dap_command *command);
void dap_command_release_call(struct dap_command *command);
