// Sums the instructions of many recorded jobs, and lists their contract calls.
//
// The sums are a series of FRAME_COUNTS, of which the last is empty. Each has four lists, each
// after its length: the codes (kind, id and bytes), the contexts from 1 on (parent, code and
// offset), the rows (context, code, offset, count, gas and taken) and the calls (code, contract,
// gas, whether it returned, and method).
#pragma once

#include "firmware-sim/play/performance.h"

struct job_counter;

struct job_counter *counter_create(void);
void counter_destroy(struct job_counter *counter);
AUTOPTR(job_counter, counter_destroy)

// See vm_profile_alias.
void counter_alias(struct job_counter *counter, GBytes *source, GBytes *other);

bool counter_run(struct job_counter *counter, const struct timeline *timeline,
                 const struct recorded_job *job, GError **error);

// Appends the sums, and begins anew.
void counter_flush(struct job_counter *counter, GByteArray *out);
