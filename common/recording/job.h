// A transaction to run on a chain of a timeline, and its outcome in fuel-sim.
#pragma once

#include "common/recording/timeline.h"
#include "common/tx/tx.h"

enum job_flag {
    JOB_ESTIMATES_PREDICATES = 1 << 0, // they get all the gas allowed, not what they declare
    JOB_CHECKS_PREDICATES = 1 << 1,    // the node required them to hold
    JOB_SKIPS_SCRIPT = 1 << 2,         // the node ran the predicates at most
    JOB_ANY_CONTRACT = 1 << 3,         // as for `fuel-sim run --any-contract`
};

struct recorded_job {
    uint64_t chain, rules; // their numbers
    uint64_t flags;
    uint64_t ecal_error_pc;
    struct block_context block; // with no history
    struct tx *tx;
};

// In a frame, the script and each predicate are the number of their code, as a word. That is
// already so in the job that is put, and is undone in the one that is taken, whose transaction is
// the caller's to destroy.
void frame_put_job(GByteArray *out, const struct recorded_job *job);
bool frame_job(struct cursor *body, const struct timeline *timeline, struct recorded_job *ret,
               GError **error);

// Where the transaction has code: pointers to its GBytes members that are not empty.
GPtrArray *job_code_members(struct tx *tx);

struct job_verdict {
    uint64_t input, gas_used;
    char *error; // NULL if the predicate holds
};

struct job_outcome {
    char *invalidity; // why the transaction could not run, or NULL
    bool lacks;       // it needed state that is not known: then the rest means nothing
    struct state_key lacked;
    GArray *verdicts; // struct job_verdict
    GArray *receipts;
    GArray *changes; // none unless the script succeeded
    char *method;    // that of the first contract call, or NULL
    // The same for runs whose last failure is at one instruction, under the same calls; else 0.
    uint64_t place;
};

struct job_outcome *job_outcome_create(void);
void job_outcome_destroy(struct job_outcome *outcome);
AUTOPTR(job_outcome, job_outcome_destroy)

void frame_put_outcome(GByteArray *out, const struct job_outcome *outcome);
struct job_outcome *frame_outcome(struct cursor *body);
