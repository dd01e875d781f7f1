// How runs moved among a program's instructions, worked out from their counts.
#pragma once

#include "host/report/report.h"

struct instruction_traffic {
    uint64_t
        ended; // runs that went no further: they failed or returned here, or in a call from here
    uint64_t taken; // of a jump
    uint32_t block; // the first row of the straight run of instructions that this one is in
    // Lists the jumps back to this row: the first of them, and of a jump the next. Else MODEL_NONE.
    uint32_t first_round, next_round;
    bool is_test; // a conditional jump
};

// One for each row. The caller frees them.
struct instruction_traffic *traffic_count(const struct report_program *program);
