// How a call in the source leads to a function that the IR has: straight, through functions that
// were inlined and left no trace, or to one that a release build merged with it.
#pragma once

#include "host/forc/join/placer.h"

// The search for a route looks only at a function's first calls: one that had got further would
// have left a span by then.
enum { ROUTE_LONGEST = 3, ROUTE_FIRST_CALLS = 16 };

// A call as it is written.
struct written_call {
    const char *name;
    const GPtrArray *callees; // the items that its types allow; NULL for any of that name
};

// `at` is a byte of the callee's name or of the operator.
struct written_call written_at(const struct placer *placer, struct definition caller, uint32_t at,
                               const char *name);
struct written_call written_call(const struct placer *placer, struct definition caller,
                                 const struct sway_call *call);

enum identity {
    IDENTITY_NONE,
    IDENTITY_NAMESAKE, // it has the name, but its types call for another function
    IDENTITY_VANISHED, // nothing is left of its function, which reads differently
    IDENTITY_GUESSED,  // some function of its name may have been merged with the callee
    IDENTITY_TWIN,     // its function reads like the callee, and may have been merged with it
    IDENTITY_SAME,
};

// Whether the call may be one of the callee itself.
enum identity written_identity(struct placer *placer, struct written_call call,
                               struct definition callee);

// Loads the function's file if no span has named it.
struct definition route_define(const struct join *join, struct item *function);

struct route {
    struct definition via;        // the function that is called
    const struct sway_call *call; // in `via`
    unsigned length;              // 0 if there is no route, and 1 if that call is of the callee
};

// The shortest way from a call through other functions to the callee.
const struct route *route_find(struct placer *placer, struct written_call call,
                               struct definition callee, unsigned longest);
