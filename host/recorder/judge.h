// Compares a run in fuel-sim with the node's answer.
#pragma once

#include "host/recorder/attempt.h"

// The job's flags and its ECAL, by how the node ran the attempt.
void judge_describe_job(const struct attempt *attempt, bool node_validates,
                        struct recorded_job *job);

// How the two differ, or NULL. The outcome lacks no state.
char *judge_difference(const struct attempt *attempt, const struct recorded_job *job,
                       const struct job_outcome *outcome);

// Sets all that the attempt tells of a run but its receipts. `outcome` is NULL unless that was
// reproduced. The texts stay the attempt's.
void judge_describe_run(const struct attempt *attempt, const struct job_outcome *outcome,
                        struct recorded_run *run);

// Whether the node refused it for a cause that no run would show, such as a coin that is spent.
bool judge_is_refused(const struct attempt *attempt);
bool judge_has_succeeded(const struct attempt *attempt);
