// Counts the calls of a recording. One fuel-sim runs them all and sums their counts, since a
// session for each would take a hundred times as long.
#pragma once

#include "host/launch/launch.h"
#include "host/report/report.h"

// For a plan that has a `recording`.
bool report_add_recording(struct report *report, const struct launch_plan *plan,
                          const struct launch_context *context, GError **error);
