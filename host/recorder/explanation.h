// Why a recorded run failed, in words.
#pragma once

#include "host/launch/launch.h"
#include "host/recording/run.h"

// All of it is safe for a terminal.
struct explanation {
    char *line;     // the reason and its place, with no line feed
    char *report;   // whole lines: the reason, the source, the backtrace and the variables
    char *identity; // the same for failures with the same reason and backtrace
};

// `plan` is that of the run if it was reproduced, and else NULL. `obstacle` is why there is no plan
// although it was, or NULL.
struct explanation *explanation_create(const struct recorded_run *run,
                                       const struct launch_plan *plan, const GError *obstacle,
                                       const struct launch_context *context);
void explanation_destroy(struct explanation *explanation);
AUTOPTR(explanation, explanation_destroy)
