// A record as JSON, in the form of docs/results.schema.json.
#pragma once

#include "common/json_writer.h"
#include "host/run/record.h"

// Writes the members of a run's object, which the caller begins, may add to, and ends.
void run_put_members(struct json_writer *writer, const struct run_record *record, const char *name);

// The whole object, as a line.
void run_append_json(GString *out, const struct run_record *record, const char *name);
