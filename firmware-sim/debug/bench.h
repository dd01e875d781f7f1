// Times a run under the agent.
#pragma once

#include "firmware-sim/vm/vm.h"

// One run with a host attached. With `stepping`, the agent weighs a condition at every instruction.
// Without, it has 1,000 breakpoints, on instructions that the run never reaches.
bool debug_bench(const struct vm_inputs *inputs, bool stepping, double *seconds_ret,
                 GError **error);
