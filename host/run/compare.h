// A run with the user's changes, beside the same run without them.
#pragma once

#include "host/run/record.h"

// Records the run that this one is to be compared with, if there is one, as `record->unchanged`.
// The record must have RUN_TRACE.
bool run_compare(struct run_record *record, const struct launch_plan *plan,
                 const struct launch_context *context, GError **error);

// Whole lines that say what the user has changed, and that the run is not the real one. Nothing if
// it has no changes.
void run_append_premises(GString *out, const struct launch_run *run);

// The rest is for a record with `unchanged`.

// Whole lines on the result, gas, logs, storage and balances.
void run_append_comparison(GString *out, const struct run_record *record);

// The names of those that differ. The caller frees the array.
GPtrArray *run_differences(const struct run_record *record);

// Whether it used more gas than its transaction allows, which an override lets it.
bool run_exceeds_gas_limit(const struct run_record *record, uint64_t *limit_ret);
