// A child process whose output is collected, and which dies with us. Uses no signal handler, so any
// thread may.
#pragma once

#include <stddef.h>

#include "common/error.h"
#include "common/os/process.h"
#include "host/system/context.h"

enum {
    CHILD_FIRST_INPUT_FD = 3,
    CHILD_MAX_OUTPUT = 256 << 20, // bytes on each stream; a child that writes more is killed
};

struct child_command {
    const char *const *arguments; // the first is the program's path
    const char *directory;        // or NULL
    char **environment;
    GBytes *const *inputs;  // it finds input N in the file /dev/fd/(CHILD_FIRST_INPUT_FD + N)
    const int *open_inputs; // for each, a file that holds it already, or -1; may be NULL
    size_t input_count;
    bool has_socket; // it then finds the other end of `socket` at the descriptor after its inputs
};

struct child_stream {
    int fd; // -1 after its end
    GString *text;
};

struct child {
    struct os_process process;
    bool ended;
    int status; // from waitpid, once it has ended
    struct child_stream output;
    struct child_stream errors;
    int lifeline;
    int socket; // or -1
};

struct child *child_start(const struct child_command *command, GError **error);

// Kills it, and whatever it started, unless it has ended.
void child_destroy(struct child *child);
AUTOPTR(child, child_destroy)

// Waits up to a tenth of a second for news of any of them, and collects it. Fails only if
// cancelled.
bool child_poll(struct child *const *children, size_t count, const struct launch_context *context,
                GError **error);

// Polls until it has ended.
bool child_wait(struct child *child, const struct launch_context *context, GError **error);

bool child_succeeded(const struct child *child);

// `exited with status 1`, `was killed by signal 9 (Killed)`.
char *child_describe_end(const struct child *child);

// Yields false for one of our own programs that has ended, with its last message as the error.
bool child_fail_with_message(const struct child *child, const char *program, GError **error);
