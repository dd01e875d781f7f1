#pragma once

#include "firmware-sim/vm/vm.h"

// Appends, as one JSON object, what the ended VM did. With `old_values`, each changed slot also has
// the value that it had before.
void outcome_append_json(GString *out, const struct vm *vm, bool old_values);
