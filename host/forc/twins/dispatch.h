// Which method a contract's entry point calls, where the listing lacks its text. It compares the
// caller's name for the method with each of its own, and those are constants of the IR.
#pragma once

#include "host/forc/variables/declarations.h"

// The method whose name was the last to be compared on every way to an instruction, or NULL.
struct item *dispatch_method_at(const struct join *join, const struct declarations *declarations,
                                uint32_t instruction);
