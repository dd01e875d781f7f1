// What is printed at the end of a recording.
#pragma once

#include "host/launch/launch.h"
#include "host/recording/recording.h"

// So many failures are explained for one backtrace, and in all. The rest are counted.
enum { SUMMARY_MAX_REASONS = 8, SUMMARY_MAX_EXPLAINED = 1000 };

// Its failures, equal ones grouped and the latest first, and its counts. `sources` is a plan that
// finds the objects.
bool summary_append(GString *out, const struct recording *recording,
                    const struct launch_plan *sources, bool in_full,
                    const struct launch_context *context, GError **error);
