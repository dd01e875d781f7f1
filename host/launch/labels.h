// The user's names for ids, from one TOML file. docs/values.md has its form.
#pragma once

#include "host/system/context.h"
#include "host/value/id_names.h"

#define LABELS_FILE_NAME "fueldbg-labels.toml"
#define LABELS_VARIABLE "FUELDBG_LABELS"

// Adds the labels of the file that LABELS_VARIABLE names, or else of the nearest one from `program`
// upwards, or else from the working directory upwards. `program` may be NULL, or no path at all.
// That there is no file is no error.
bool labels_load(struct id_names *names, const char *program, const struct launch_context *context,
                 GError **error);
