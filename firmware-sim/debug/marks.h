// The agent's instruction traps, as marks on the VM's decoded code. Only a marked instruction
// makes the VM leave its loop, so the others run at full speed.
#pragma once

#include "firmware-sim/debug/spaces.h"

struct marks {
    struct spaces *spaces;
    const struct fueldbg_agent *agent;
    // The host changes its latest traps all the time, and the others seldom. So the marks that
    // outlived a change are left alone for as long as they stay the first.
    GArray *settled, *recent;
    size_t code_count; // that the VM had when they were placed
    bool everywhere;   // a trap is on every instruction: run them one at a time
    bool await_code;   // a trap may be for code that the VM does not have yet
};

void marks_init(struct marks *marks, struct spaces *spaces, const struct fueldbg_agent *agent);
void marks_deinit(struct marks *marks);

size_t marks_count(const struct marks *marks);

void marks_remove(struct marks *marks);

// Follows the agent's present traps and the VM's present code.
void marks_place(struct marks *marks);
