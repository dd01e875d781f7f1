// The database reads that a node recorded while it ran transactions.
#pragma once

#include "common/json.h"

#define READS_SELECTION "column key value"

// Returns what was read as a state_config.json. Appends to `heights`, as uint64_t, each block whose
// header was read.
GBytes *reads_to_state(const struct json *reads, GArray *heights, GError **error);
