// Writes a recording, and keeps a fuel-sim in step with it. Threads may share it, if each chain is
// changed and read by one at a time.
//
// After its first failure it writes nothing more, and journal_end tells the cause.
#pragma once

#include "host/recording/recording.h"
#include "host/system/context.h"

struct journal;

// `path` is NULL for a new file in the cache.
struct journal *journal_create(const char *path, const struct launch_context *context,
                               GError **error);
void journal_destroy(struct journal *journal);

// Gives its number.
const struct timeline_chain *journal_add_chain(struct journal *journal, uint64_t *number_ret);

// The number of those rules, which are written if they are new.
uint64_t journal_rules(struct journal *journal, GBytes *chain, const struct vm_release *release);

// An array of struct state_change, in which code is given as it is.
void journal_change(struct journal *journal, uint64_t chain, const GArray *changes);

// The job as a frame holds it, for the two below.
GByteArray *journal_pack(struct journal *journal, const struct recorded_job *job);

// Never NULL: after a failure, the outcome has that as its `invalidity`.
struct job_outcome *journal_try(struct journal *journal, const GByteArray *job);

// A run whose `entry` is 0 gets a new one.
void journal_add_run(struct journal *journal, struct recorded_run *run);

// See recorded_replay. The run's chain must not have changed since it was added.
struct replay *journal_replay(struct journal *journal, const struct recorded_run *run,
                              GError **error);

// Reads the file back, even if the result is false.
bool journal_end(struct journal *journal, struct recording **ret, GError **error);
