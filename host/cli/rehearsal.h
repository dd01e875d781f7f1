// Runs a plan's tests on all processors, ahead of the terminal, which shows them in order.
#pragma once

#include "host/cli/debug.h"

// A test that has run with no commands and no prompt.
struct rehearsal {
    struct verdict verdict;
    GArray *output; // struct debug_line
};

struct rehearsals;

// Leaves the first test to the caller. The arguments must outlive the result.
struct rehearsals *rehearsals_start(const struct cli_args *args, const struct launch_plan *plan);
// Waits for the tests that are running, and starts no more.
void rehearsals_destroy(struct rehearsals *rehearsals);
AUTOPTR(rehearsals, rehearsals_destroy)

// Waits for a test that has begun. NULL if it has not, or could not run: the caller is to run it.
const struct rehearsal *rehearsals_take(struct rehearsals *rehearsals, size_t index);
