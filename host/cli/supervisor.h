// Runs the user's command as a shell would, with a process of ours beside it. Whatever becomes of
// that one, the command runs on and decides the exit status.
#pragma once

#include "common/error.h"

// The companion's line to the supervisor.
struct companion;

// Lets the command start, and waits for its end.
enum command_end {
    COMMAND_SUCCEEDED,
    COMMAND_FAILED,
    COMMAND_UNKNOWN /* the supervisor was killed */
};
enum command_end companion_await_command(struct companion *companion);

// The companion is in the background, where Ctrl-C does not reach it. Between these two it has the
// terminal, and Ctrl-C does not reach the command.
void companion_take_terminal(struct companion *companion);
void companion_return_terminal(struct companion *companion);

struct supervised {
    char **command; // with none, the companion is kept until a signal comes
    char **environment;
    bool withholds_input; // standard input is the companion's
    bool needs_companion; // if that fails before it awaits the command, the command does not start

    // Runs in a new process, and returns its exit status. There must be no threads yet. May be
    // NULL.
    int (*accompany)(void *user, struct companion *companion);
    void (*after_fork)(void *user); // in the supervisor
    void *user;
};

// Returns a status as waitpid gives it, or -1.
int supervise(const struct supervised *supervised, GError **error);

// The exit status that repeats it. If the command was killed, so is this process.
int supervisor_repeat_status(int status);
