// Debugging on the standard streams, for attach, run, test and replay.
#pragma once

#include "common/cli.h"
#include "host/start/verdict.h"

extern const struct cli_option debug_options[]; // -ex, -x, --batch

// How the program is met.
enum debug_start {
    DEBUG_STOPPED,    // stopped, and with no terminal the commands come from standard input
    DEBUG_AS_ASKED,   // stopped if there are commands, also piped ones, or a terminal
    DEBUG_AT_FAILURE, // running; the commands and the prompt come only if it fails
};

struct debug_line {
    bool is_message;
    char *text;
};

struct debug_request {
    enum debug_start start;
    const struct launch_run *test; // whose verdict the caller gives in place of the program's end
    const char *heading;           // printed before any other output; may be NULL
    bool never_prompts;
    // If given, it collects each struct debug_line. There are then no commands, prompt or Ctrl-C,
    // and any thread may debug.
    GArray *output;
};

struct debug_result {
    struct verdict verdict;
    bool detached;
    struct launch_outcome end_alone; // after `detach` from a program that we started
    bool quit;
    bool used_heading;
    bool command_failed; // one of -ex, -x or a pipe
};

// Debugs the program on a listening agent, with the commands of `args`.
bool debug_attach(const struct cli_args *args, const struct session_options *target,
                  struct debug_result *result_ret, GError **error);

// Starts one run of a plan, and debugs it. After `detach` it waits for the outcome.
bool debug_launch(const struct cli_args *args, const struct launch_plan *plan,
                  const struct launch_run *run, const struct debug_request *request,
                  struct debug_result *result_ret, GError **error);

// Whether there are commands, or a prompt, for a program that stops.
bool debug_is_attended(const struct cli_args *args, bool never_prompts);

void debug_print(bool is_message, const char *text);

// 1 if the program or a command failed, and otherwise 0.
int debug_exit_status(const struct debug_result *result);
