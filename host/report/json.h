// A profile and a coverage as JSON, in the form of docs/results.schema.json. Each gives one line.
#pragma once

#include "host/report/coverage/coverage.h"
#include "host/report/profile.h"

void profile_append_json(GString *out, const struct report *report, const struct profile *profile);
void coverage_append_json(GString *out, const struct report *report,
                          const struct coverage *coverage);
