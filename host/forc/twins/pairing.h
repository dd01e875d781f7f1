// Pairs the syntax of the function that the compiler kept with that of a twin. Twins mostly differ
// only in their names. Where they differ in more, their operations still run in the same order,
// though one may do in a helper what the other does in place.
#pragma once

#include "host/forc/twins/monomorph.h"
#include "host/forc/twins/stated.h"

// The twin itself, or a helper that it calls.
struct pairing_frame {
    struct monomorph *function;
    struct pairing_frame *parent; // NULL for the twin
    const struct syntax *call;    // in the parent
    uint32_t copy;                // for the user of the pairing; starts as IR_NONE
};

struct counterpart {
    struct pairing_frame *frame;
    const struct syntax *node;
    bool is_exact; // otherwise it is only the next thing that the two have in common
};

struct pairing;

// `copy` is one of the join's. NULL if the two have too little in common to tell what is where.
struct pairing *pairing_create(struct arena *arena, const struct join *join,
                               const struct stated_calls *calls, struct monomorphs *monomorphs,
                               uint32_t copy, struct pairing_frame *twin);

// Whether the copy is the paired one, or a helper whose work the twin does in place.
bool pairing_covers(const struct pairing *pairing, uint32_t copy);

// For a node of a copy that it covers.
struct counterpart pairing_find(const struct pairing *pairing, uint32_t copy,
                                const struct syntax *node);
