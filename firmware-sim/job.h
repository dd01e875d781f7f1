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

    uint64_t gas_price;      // the block's, which `block` has only for a transaction that pays it
    uint64_t forced, begun;  // counts of transactions
    size_t earlier_failures; // scripts among those before that did not succeed
};

// The first are a part of the second.
extern const struct cli_option job_world_options[], job_options[];

// A job with no transaction of its own. The earlier ones have been applied to its state.
struct job *job_create_world(const struct cli_args *args, enum vm_predicates predicates,
                             GError **error);

// Also applies the transactions that come before.
struct job *job_create(const struct cli_args *args, GError **error);
void job_destroy(struct job *job);
AUTOPTR(job, job_destroy)

// Fails if the VM, which has ended, needed a block that the history lacks.
bool job_check_complete(const struct vm *vm, GError **error);
