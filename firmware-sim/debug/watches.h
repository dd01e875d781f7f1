// The agent's watchpoints in the VM. The VM reports writes and the agent wants changes, so each
// watch remembers what it last saw.
#pragma once

#include "firmware-sim/vm/vm_debug.h"
#include "fueldbg/agent.h"

struct watches {
    struct vm *vm;
    struct fueldbg_agent *agent;
    GArray *list;
    uint32_t others_start, others_end; // around the memory of those that share a watch of the VM
};

void watches_init(struct watches *watches, struct vm *vm, struct fueldbg_agent *agent);
void watches_deinit(struct watches *watches);

// Follows the agent's present traps.
void watches_arm(struct watches *watches);

// Tells the agent what has changed, and says whether it must decide.
bool watches_check(struct watches *watches);

// Takes in changes that no instruction made: a rewind, or the user's write.
void watches_refresh(struct watches *watches);
