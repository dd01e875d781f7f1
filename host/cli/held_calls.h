// `record --break`: debugs each call that reaches a breakpoint, while its test waits for it.
#pragma once

#include "common/cli.h"
#include "host/cli/supervisor.h"
#include "host/launch/launch.h"

struct held_calls;

// NULL if there is no --break.
struct held_calls *held_calls_create(const struct cli_args *args, struct companion *companion);
void held_calls_destroy(struct held_calls *calls);
AUTOPTR(held_calls, held_calls_destroy)

// Returns whether the plan's run stopped. `test` may be NULL.
bool held_calls_debug(struct held_calls *calls, const struct launch_plan *plan, const char *test);

// If no call has stopped, says so, and why if a location was never found.
void held_calls_report_unreached(const struct held_calls *calls);
