// The calls that the machine has made: compiled functions, contracts and jumps into loaded code.
// stack.c makes the source's frames of them.
#pragma once

#include "host/engine/internal.h"

struct activation {
    struct frame frame; // with no function, scope or position
    // CALL_KNOWN; CALL_IN_FUNCTION if its offset is only one of several that it may be at; or
    // CALL_UNKNOWN if it stands for callers of which nothing is known.
    enum call_certainty certainty;
};

// unwind.c

// An array of struct activation, innermost first. It ends once it has `limit` or more.
GArray *unwind_all(struct session *session, size_t limit);

// Appends the compiled function that has these registers, and its callers in the same code.
void unwind_functions(struct session *session, struct registers registers, size_t limit,
                      GArray *activations);

// loader.c

// If the outermost activation so far is in loaded code, appends those of the code that jumped
// there.
void unwind_loaders(struct session *session, GArray *activations);

// lost_return.c

// The offsets of the calls to the compiled function that holds an instruction.
GArray *find_calls_to(const struct model *model, uint32_t offset);

static inline struct activation *last_activation(const GArray *activations)
{
    return &g_array_index(activations, struct activation, activations->len - 1);
}
