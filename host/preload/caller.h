// What lets fueldbg tell which test sends a request.
#pragma once

#include "host/preload/note.h"

// The calling thread, or NULL if the program is no test of Rust. The caller frees it.
struct note_thread *caller_describe_thread(void);

// Fills in a struct that is all zeros. `connector` may be NULL.
void caller_describe(struct note_caller *caller, const struct note_thread *connector);
