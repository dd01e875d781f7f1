// The calls that the compiler's output states, tied to the syntax that makes them.
#pragma once

#include "host/forc/join/join.h"

// The library's function that the compiler calls for a method of another contract.
#define STATED_CONTRACT_CALL "contract_call"

struct stated_call {
    // The call as it is written. For one that the compiler inserts, the `for`, `__log`, `panic` or
    // contract call that makes it, or NULL.
    const struct syntax *node;
    uint32_t callee;      // a copy: the inlined one, or the root of a compiled function
    uint32_t instruction; // the call, or the first in a copy that an entry point holds; or IR_NONE
    bool is_inlined;
    const struct stated_call *next; // of the same caller
};

struct stated_calls {
    const struct stated_call **by_caller;      // by copy: the first
    const struct stated_call **by_callee;      // by inlined copy
    const struct stated_call **by_instruction; // for each IR_CALL
};

struct stated_calls stated_calls_find(const struct join *join, struct arena *arena);
