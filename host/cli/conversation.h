// Gives a session the user's commands: from options, a pipe or the prompt. Private to debug.c.
#pragma once

#include "host/cli/debug.h"

struct terminal {
    const struct cli_args *args;
    const struct launch_plan *plan; // these two are NULL if attached
    const struct launch_run *run;
    struct debug_request request;
    struct debug_result *result;
    bool starts_stopped;
    bool is_held; // a test waits for its end
    struct session *session;
    struct console *console;
    uv_loop_t *loop;
    struct live_run *live; // these two are NULL if attached
    struct series *series;
};

// `user` is the struct terminal. Messages go to standard error.
void conversation_write(void *user, bool is_message, const char *text);

bool conversation_has_prompt(const struct terminal *terminal);

// Whether anyone will give commands to a run with this verdict. Sets `starts_stopped`.
bool conversation_is_wanted(struct terminal *terminal, enum verdict_kind verdict);

// Lasts until the user leaves, or the commands and the run have ended.
bool conversation_run(struct terminal *terminal, GError **error);
