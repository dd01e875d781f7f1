#pragma once

#include "firmware-sim/vm/vm.h"

struct outcome_form {
    bool in_full;       // adds what the reference VM's outcome does not have
    const GArray *code; // a code list, or NULL
    bool is_code_brief;
};

// Appends, as one JSON object, what the ended VM did.
void outcome_append_json(GString *out, const struct vm *vm, const struct outcome_form *form);
