// Runs a recorded job for its outcome, and leaves its chain as it was.
#pragma once

#include "firmware-sim/play/performance.h"

struct job_outcome *trial_run(const struct timeline *timeline, const struct recorded_job *job,
                              struct vm_reuse *reuse);
