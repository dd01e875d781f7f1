// Runs tests, scripts and transactions with the target counting, and gathers the counts.
#pragma once

#include "host/report/report.h"
#include "host/run/record.h"

// For one who wants more of each run than its counts.
struct report_listener {
    unsigned details; // bits of enum run_detail
    void (*take)(void *user, const struct run_record *record, const char *name); // or NULL
    void *user;
};

// Adds all of the plan's programs, also those that never ran, and the counts of its runs. One that
// fails still counts up to its failure, and the context is told of it. The plan must outlive the
// report.
bool report_add_plan(struct report *report, const struct launch_plan *plan,
                     struct report_listener listener, const struct launch_context *context,
                     GError **error);

// What ran, as a heading. The plan must have a run.
char *report_title(const struct launch_plan *plan);
