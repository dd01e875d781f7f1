// Starts a run, follows it through the engine, and makes its record.
//
//     record = run_execute(plan, &plan->runs[0], RUN_TRACE, context, error);      with no user
//
//     live = run_start(loop, plan, &plan->runs[0], context, error);               or with one
//     ...debug live->session...
//     record = run_record_so_far(live->session, plan, &plan->runs[0], RUN_TRACE, error);
//
// The run need not be one of the plan's: see launch_run.inputs for a transaction given as bytes.
// The plan gives the objects and ABIs, and must outlive all results. Threads may share it.
#pragma once

#include "host/run/record.h"

struct live_run {
    struct launch_process *process; // NULL if attached
    struct session *session;        // its first event is the stop before the first instruction
};

struct live_run *run_start(uv_loop_t *loop, const struct launch_plan *plan,
                           const struct launch_run *run, const struct launch_context *context,
                           GError **error);
struct live_run *run_attach(uv_loop_t *loop, const struct session_options *agent, GError **error);

// Ends the session and the process.
void live_run_destroy(struct live_run *live);
AUTOPTR(live_run, live_run_destroy)

// Runs a session that has just begun to its end. `details` has bits of enum run_detail.
struct run_record *run_finish(struct session *session, const struct launch_plan *plan,
                              const struct launch_run *run, unsigned details, GError **error);

// For a finished run that will not be debugged. It completes the record with what only fuel-sim's
// last words tell: the gas of a predicate that ran alone.
bool run_let_go(struct live_run *live, struct run_record *record,
                const struct launch_context *context, GError **error);

// The last three in one.
struct run_record *run_execute(const struct launch_plan *plan, const struct launch_run *run,
                               unsigned details, const struct launch_context *context,
                               GError **error);

// The calls up to where the session stands, with no output. It goes over the run
// again from the start, and leaves the session as it was. `plan` and `run` may be NULL.
struct run_record *run_record_so_far(struct session *session, const struct launch_plan *plan,
                                     const struct launch_run *run, unsigned details,
                                     GError **error);
