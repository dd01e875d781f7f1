// One run of a recorded job, with no debugger.
#pragma once

#include "common/recording/job.h"
#include "firmware-sim/vm/vm_debug.h"

struct performance {
    struct vm_supplier supplier; // of earlier blocks
    const struct timeline_chain *chain;
    const struct recorded_job *job;
    struct block_context block;
    struct vm *vm;
};

// Fails for an invalid transaction. The job must outlive the run, but not what is read afterwards.
struct performance *performance_create(const struct timeline *timeline,
                                       const struct recorded_job *job, struct vm_reuse *reuse,
                                       GError **error);
void performance_destroy(struct performance *performance);
AUTOPTR(performance, performance_destroy)

// As vm_run, but it returns 0 where the job has ended.
unsigned performance_run(struct performance *performance, unsigned stop_on);
