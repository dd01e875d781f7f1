// The contract calls of one run, as its profile lists them.
#pragma once

#include "common/arena.h"
#include "firmware-sim/vm/vm_debug.h"

struct call_list {
    GArray *calls;       // struct vm_profile_call; until it returns, `gas` is what was left
    GArray *open;        // guint: the indices of those that have not returned
    GStringChunk *names; // each method's once
};

void call_list_init(struct call_list *list, struct arena *arena);
void call_list_empty(struct call_list *list);

// After an instruction that has entered, left or loaded code.
void call_list_follow(struct call_list *list, const struct vm *vm, unsigned events);

// A copy in which the open calls have their gas so far.
GArray *call_list_read(const struct call_list *list, const struct vm *vm);
