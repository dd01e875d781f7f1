// Times a run, alone or under the agent.
#pragma once

#include "firmware-sim/vm/vm.h"

enum bench_mode {
    BENCH_PLAIN,       // with no agent
    BENCH_BREAKPOINTS, // 1,000 of them, on instructions that the run never reaches
    BENCH_STEPPING,    // the agent weighs a condition at every instruction
    BENCH_MODE_COUNT,
};

// One run, and the number of instructions of its script.
bool debug_bench(const struct vm_inputs *inputs, enum bench_mode mode, uint64_t *steps_ret,
                 double *seconds_ret, GError **error);
