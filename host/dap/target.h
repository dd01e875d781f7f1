// What `launch` or `attach` named: the programs to run, and a session on one of them at a time.
#pragma once

#include "host/dap/command.h"
#include "host/dap/progress.h"
#include "host/find/finder.h"
#include "host/run/series.h"
#include "host/run/suite.h"

enum dap_phase {
    PHASE_OPENING,       // the next stop is the one before the first instruction
    PHASE_WAITING,       // there, until the editor has set its breakpoints
    PHASE_SEEKING_ENTRY, // on the way to the first statement, for `stopOnEntry`
    PHASE_DEBUGGING,
    PHASE_OVER, // `terminated` has been sent
};

struct dap_target {
    struct arena *arena;
    const struct json *configuration;
    bool is_attached;
    bool stop_on_entry;
    bool no_debug;
    struct launch_context context; // with no callbacks
    struct dap_progress progress;  // the finder may build while the program runs

    struct launch_plan *plan;     // of `launch`
    struct suite *suite;          // of its runs
    struct session_options agent; // of `attach`
    GPtrArray *models;            // those that `agent` names
    struct finder *finder;        // and its source
    struct dap_command *command;  // of a `launch` with one, in place of a plan
    struct dap_call call;         // that command's, while a session is open on it
    int command_status;           // -1 until it has ended

    struct series *series; // one of the suite's runs, and the calls that follow it; or NULL
    bool has_new_call;     // the console has added one, which is to begin at once
    struct live_run *live; // the present run
    enum dap_phase phase;
    bool wants_pause; // until a stop is reported, which may be in a later run
    enum verdict_kind last_verdict;
};

// Builds or loads what the configuration names. The editor sees the progress, and may cancel.
struct dap_target *dap_target_create(struct dap_adapter *adapter, const struct json *configuration,
                                     bool is_attached, GError **error);
// Its session must be closed.
void dap_target_destroy(struct dap_target *target);
AUTOPTR(dap_target, dap_target_destroy)

// The plan of the present run, or NULL.
const struct launch_plan *dap_target_plan(const struct dap_target *target);
// The present run, or NULL if attached or if there is none.
const struct launch_run *dap_target_run(const struct dap_target *target);

// Fails with a message that says why there is none.
struct session *dap_need_session(const struct dap_adapter *adapter, GError **error);
