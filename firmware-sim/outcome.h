#pragma once

#include "firmware-sim/vm/vm.h"

// Appends, as one JSON object, what the ended VM did. `in_full` adds what the reference VM's
// outcome does not have. `code` is a code list, or NULL.
void outcome_append_json(GString *out, const struct vm *vm, bool in_full, const GArray *code);
