// A record as JSON, in the form of docs/results.schema.json.
#pragma once

#include "host/run/record.h"

// One object, as a line.
void run_append_json(GString *out, const struct run_record *record, const char *name);
