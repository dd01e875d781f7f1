// Finds where a variable is, instruction by instruction.
#pragma once

#include "host/forc/variables/recovery.h"

// Consecutive machine instructions at which a copy is at one byte of its source.
struct instruction_span {
    uint32_t start, end;
    uint32_t position;
};

struct locator {
    struct recovery *recovery;
    const struct asm_function *code;
    uint32_t *sources; // by machine instruction from code->first: the IR's, while the frame stands
    uint32_t *block_ends; // the same: where the machine code of that IR block stops
    uint32_t *starts;     // by instruction of the function's IR: its first machine one, or IR_NONE
};

// For one compiled function, during its turn.
struct locator locator_create(struct recovery *recovery, uint32_t function);

// Gives `variable` its locations during the run, in which the binding holds `symbol`.
void locator_add_locations(const struct locator *locator, const struct binding *binding,
                           struct symbol *symbol, struct instruction_span run,
                           struct variable *variable);
