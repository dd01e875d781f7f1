// The inputs of a run, as the command line names them.
#pragma once

#include "common/cli.h"
#include "firmware-sim/vm/vm.h"

struct job {
    struct tx *tx;
    struct chain_state *state;
    struct chain_config chain;
    struct block_context block;
    struct vm_inputs inputs; // points to the above
};

extern const struct cli_option job_options[];

// Also applies the transactions that come before.
struct job *job_create(const struct cli_args *args, GError **error);
void job_destroy(struct job *job);
AUTOPTR(job, job_destroy)

// Fails if the VM, which has ended, needed something that the inputs lack.
bool job_check_complete(const struct vm *vm, GError **error);
