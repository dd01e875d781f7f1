// Joins a launch to the engine: starts one run in fuel-sim and attaches a session to it.
#pragma once

#include "host/engine/session.h"
#include "host/launch/launch.h"

struct started {
    struct launch_process *process;
    struct session *session; // its first event is the stop before the first instruction
};

// The plan must outlive the result.
struct started *start_run(uv_loop_t *loop, const struct launch_plan *plan,
                          const struct launch_run *run, const struct launch_context *context,
                          GError **error);

// Ends the session and the process.
void started_destroy(struct started *started);
AUTOPTR(started, started_destroy)
