// Debugging on the standard streams, for attach, run, test, call, replay and record.
#pragma once

#include "common/cli.h"
#include "host/run/record.h"

extern const struct cli_option debug_options[]; // -ex, -x, --batch

// Whether -ex or -x is given.
bool debug_has_commands(const struct cli_args *args);

// How the program is met.
enum debug_start {
    DEBUG_STOPPED,    // stopped, and with no terminal the commands come from standard input
    DEBUG_AS_ASKED,   // stopped if there are commands, also piped ones, or a terminal
    DEBUG_AT_FAILURE, // running; the commands and the prompt come only if it fails
    DEBUG_NEVER,      // only its call tree is wanted
};

struct debug_request {
    enum debug_start start;
    const char *name;    // for --json, in place of the run's own; may be NULL
    const char *heading; // printed before any other output; may be NULL
    bool never_prompts;

    // A run is recorded before it is debugged if these or result_options ask for it.
    bool prints_trace;
    bool needs_record;
    struct run_record *record; // one that was made already, which the result takes over; or NULL
    // Called before anything of the record is printed. May be NULL.
    bool (*on_record)(const struct cli_args *args, const struct launch_plan *plan,
                      const struct run_record *record, GError **error);
};

struct debug_result {
    struct verdict verdict;
    struct run_record *record; // of the run with no change by the user; or NULL
    bool detached;
    struct launch_outcome end_alone; // after `detach` from a program that we started
    bool quit;
    bool used_heading;
    bool command_failed; // one of -ex, -x or a pipe
    bool was_debugged;   // and so were the plan's calls that follow it
    bool call_failed;    // one of the calls that followed
};

void debug_result_clear(struct debug_result *result);
typedef struct debug_result debug_result;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(debug_result, debug_result_clear)

// Debugs the program on a listening agent, with the commands of `args`.
bool debug_attach(const struct cli_args *args, const struct session_options *target,
                  struct debug_result *result_ret, GError **error);

// Debugs a session that has stopped in the plan's one run, up to the end of that run.
bool debug_held(const struct cli_args *args, const struct launch_plan *plan, uv_loop_t *loop,
                struct session *session, struct debug_result *result_ret, GError **error);

// Runs one run of a plan, prints what `args` ask for, and debugs it. After `detach` it waits for
// the outcome. The command must have result_options. The result must be zero at first, and is to be
// cleared also after an error.
bool debug_launch(const struct cli_args *args, const struct launch_plan *plan,
                  const struct launch_run *run, const struct debug_request *request,
                  struct debug_result *result_ret, GError **error);

// Refuses options that do not go together, before any time is spent on a build.
bool debug_check_options(const struct cli_args *args, GError **error);

// 1 if the program or a command failed, and otherwise 0.
int debug_exit_status(const struct debug_result *result);
