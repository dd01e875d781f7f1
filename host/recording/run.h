// One run of a transaction by a node, as a recording keeps it.
#pragma once

#include "common/recording/job.h"

enum recorded_kind {
    RECORDED_SENT,
    RECORDED_DRY_RUN,
    RECORDED_ASSEMBLED, // by assembleTx, which ends with a dry run
    RECORDED_ESTIMATED, // by estimatePredicates, which runs no script
};

enum recorded_end {
    RECORDED_SUCCEEDED,
    RECORDED_FAILED,   // its script reverted or panicked
    RECORDED_REJECTED, // a predicate does not hold
    RECORDED_REFUSED,  // the node would not run it, for another reason
    RECORDED_UNKNOWN,
};

// What a transaction is, for when no method tells.
enum recorded_nature {
    RECORDED_CALL,
    RECORDED_SCRIPT,
    RECORDED_TRANSFER,
    RECORDED_DEPLOYMENT,
    RECORDED_UPGRADE,
};

struct recorded_run {
    // An SDK runs a call several times. Those runs share an entry, and the last stands for it.
    uint64_t entry; // from 1
    uint64_t kind, end;
    uint64_t gas;
    // Failures with one `place` have the same backtrace, and with one `reason` too the same words.
    uint64_t place, reason;
    struct b256 id;
    struct b256 contract; // the first that it called, or zeros
    enum recorded_nature nature;

    // These may be NULL, and are not yet safe for a terminal.
    const char *test;
    const char *method;  // of that first call
    const char *refusal; // in the node's words
    const char *problem; // why it was not reproduced

    struct cursor receipts; // the node's, for frame_receipts
    struct cursor job;      // for frame_job; empty if it cannot be run
};

void frame_put_run(GByteArray *out, const struct recorded_run *run);
bool frame_run(struct cursor *body, struct recorded_run *ret);

// Whether it has a result, and fuel-sim did what the node did.
static inline bool recorded_is_reproduced(const struct recorded_run *run)
{
    return !run->problem && run->end <= RECORDED_REJECTED && run->job.size > 0;
}

static inline bool recorded_is_failure(const struct recorded_run *run)
{
    return run->end != RECORDED_SUCCEEDED && run->end != RECORDED_UNKNOWN;
}

// `dry run` and `failed`.
const char *recorded_kind_name(const struct recorded_run *run);
const char *recorded_end_name(const struct recorded_run *run);

// Its method, or else its nature in brackets: `(script)`.
const char *recorded_subject(const struct recorded_run *run);

// `entry 7 (withdraw, sent, in test pays_out)`, safe for a terminal.
void recorded_append_title(GString *out, const struct recorded_run *run);
