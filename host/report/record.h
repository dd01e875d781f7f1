// Runs tests, scripts and transactions with the target counting, and gathers the counts.
#pragma once

#include "host/launch/launch.h"
#include "host/report/report.h"

// Has all of the plan's programs, also those that never ran. A run that fails still counts up to
// its failure, and the context is told of it. The plan must outlive the report.
struct report *report_record(const struct launch_plan *plan, const struct launch_context *context,
                             GError **error);

// What ran, as a heading. The plan must have a run.
char *report_title(const struct launch_plan *plan);
