// The order in which a function's text runs. That is the order in which it is written, except that
// the fields of a struct literal run in the order of the struct's declaration.
#pragma once

#include "host/forc/join/placer.h"

struct ordered_call {
    const struct sway_call *call;
    uint32_t last; // the position of its last byte
    // For a method of `let x = abi(Name, address)`: the address, which runs again before it.
    const struct syntax *address;
};

struct run_order {
    struct ordered_call *calls; // all of the function's
    GArray *moves;
};

const struct run_order *run_order_of(struct placer *placer, const struct sway_function *function);

// Where a byte would lie if the text were written as it runs.
uint32_t run_order_position(const struct run_order *order, uint32_t offset);
