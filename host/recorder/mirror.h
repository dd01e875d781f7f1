// A node's chain as the recording has it. It runs what the node ran, compares the results, and
// writes both down. One thread at a time may use it.
#pragma once

#include "host/recorder/journal.h"
#include "host/recorder/source.h"
#include "host/recorder/trials.h"

// Hears of each run just after it is written, while the chain is still as the run found it.
struct run_observer {
    void (*observe)(void *user, const struct recorded_run *run, struct test_call *call);
    void *user;
};

struct mirror;

// The source is used under `source_lock`.
struct mirror *mirror_create(struct journal *journal, struct node_source *source,
                             GMutex *source_lock, struct run_observer observer);
void mirror_destroy(struct mirror *mirror);

// Nothing can be run before this. `start` is the block after which the first will be applied.
void mirror_begin(struct mirror *mirror, const struct node_facts *facts,
                  const struct node_block *start);

// That of the last block that was applied.
uint64_t mirror_height(const struct mirror *mirror);

// Runs its transactions, writes those that the programs sent, and makes their changes.
void mirror_apply(struct mirror *mirror, const struct node_block *block);

// For what is in no block: a dry run, an estimate, a refused transaction. Writes it if it is
// reproduced or `is_last_try`, and tells whether it did.
bool mirror_try(struct mirror *mirror, const struct attempt *attempt, bool is_last_try);

// For a sent transaction whose block was never seen.
void mirror_apply_alone(struct mirror *mirror, const struct attempt *attempt);

// Learns from the node what a transaction will read, which it cannot tell once that has run.
void mirror_foresee(struct mirror *mirror, const struct attempt *attempt);

// Writes an attempt that cannot be run, with the cause.
void mirror_give_up(struct mirror *mirror, const struct attempt *attempt, const char *cause);
