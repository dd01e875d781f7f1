// Functions that were inlined and left no span, so that the compiler's output shows their callers
// calling what they call. The types in the source tell that one lies between.
#pragma once

#include "host/forc/twins/monomorph.h"

struct untraced {
    struct monomorph *function; // NULL if none lies between
    const struct syntax *call;  // in it: the next on the way to the stated function
};

// The first on the shortest way from the call `node` of `caller` to `stated`.
struct untraced untraced_find(struct monomorphs *all, struct monomorph *caller,
                              const struct syntax *node, const struct join_copy *stated,
                              bool is_in_twin);
