// The surroundings of a build or a launch. They are parameters because one process serves many
// users.
#pragma once

#include <stdbool.h>

enum launch_message {
    LAUNCH_PROGRESS, // what is being done now: `Compiling contract vault`, `Fetching block 12`
    LAUNCH_NOTE,     // something that the user should know
    LAUNCH_COMPILER, // forc's own warnings and errors, several lines at once, without colour
};

// All members may be zero. The callbacks run on the caller's thread.
struct launch_context {
    const char *directory; // what relative paths start from; NULL for the process's own
    char **environment;    // for PATH, HOME and the children; NULL for the process's own
    // `text` has no final newline, and is safe to show on a terminal.
    void (*report)(void *user, enum launch_message kind, const char *text);
    // Asked ten times a second during a wait. True ends the work, and its children, with an error.
    bool (*cancelled)(void *user);
    void *user;
};

// The rest is for host/launch itself.

void launch_report(const struct launch_context *context, enum launch_message kind,
                   const char *format, ...) __attribute__((format(printf, 3, 4)));
bool launch_is_cancelled(const struct launch_context *context);

// NULL if it is unset or empty.
const char *launch_getenv(const struct launch_context *context, const char *name);

const char *launch_home(const struct launch_context *context);

// The caller frees these with g_strfreev and g_free.
char **launch_environment(const struct launch_context *context);
char *launch_absolute_path(const struct launch_context *context, const char *path);
