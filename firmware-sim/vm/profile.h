// How the run loop feeds the profile. vm_debug.h has the results.
#pragma once

#include "firmware-sim/vm/code.h"

void vm_profile_destroy(struct profile *profile);

// Counts `length` instructions that the fast path has run in a row, of which the last may be a
// jump that was taken.
void profile_stretch(struct profile *profile, const struct code *code, size_t index,
                     uint64_t length, bool has_jumped);

// vm_execute(), counted.
enum panic_reason profile_execute(struct vm *vm, uint32_t word);

// Goes back to the root context.
void profile_leave_all(struct profile *profile);
