// How the run loop feeds the profile. vm_debug.h has the results.
#pragma once

#include "firmware-sim/vm/code.h"

bool profile_is_shared(const struct profiler *profile); // false for NULL

// Sets the number by which the profile, which may be NULL, knows the code.
void profile_number_code(struct profiler *profile, struct translated_code *code);

// Counts `length` instructions that the fast path has run in a row, of which the last may be a
// jump that was taken.
void profile_stretch(struct profiler *profile, const struct translated_code *code, size_t index,
                     uint64_t length, bool has_jumped);

// vm_execute(), counted.
enum panic_reason profile_execute(struct vm *vm, uint32_t word);

// Goes back to the root context.
void profile_leave_all(struct profiler *profile);
