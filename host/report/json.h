// A profile and a coverage as JSON, in the form of docs/results.schema.json. Each gives one line.
#pragma once

#include "common/json_writer.h"
#include "host/report/coverage/coverage.h"
#include "host/report/profile.h"

void profile_append_json(GString *out, const struct report *report, const struct profile *profile);
void coverage_append_json(GString *out, const struct report *report,
                          const struct coverage *coverage);

// The members `totals` and `methods`, which the page has too. `put_extras` may be NULL.
typedef void method_extras(struct json_writer *, const struct report *, const struct method_cost *);
void coverage_put_totals(struct json_writer *writer, const struct coverage_totals *totals);
void profile_put_methods(struct json_writer *writer, const struct report *report,
                         method_extras *put_extras);
