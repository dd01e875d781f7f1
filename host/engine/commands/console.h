// The command language of the terminal, of scripts and of an editor's debug console.
#pragma once

#include "host/engine/session.h"

enum { CONSOLE_LINE_LIMIT = 65536, CONSOLE_SOURCE_DEPTH_LIMIT = 16 };

struct console;
struct launch_plan;
struct launch_run;

struct console_options {
    // Gets whole lines, safe for a terminal. Messages are notes and warnings, not results.
    void (*write)(void *user, bool is_message, const char *text);
    // Whether a failure is what should happen, so that running to the end need not explain it.
    bool (*expects)(void *user, const struct failure *failure); // may be NULL
    // Makes a call the next to run, in the words of `call`. NULL if the program was attached to.
    bool (*add_call)(void *user, const char *words, GError **error);
    // Leaves the session for that of the next call, which has taken over its breakpoints and stands
    // at its start. NULL with no error if none waits. Not used if asynchronous.
    struct session *(*next_session)(void *user, GError **error);
    void *user;
    const struct launch_plan *plan; // these two are NULL if attached
    const struct launch_run *run;
    const char *directory; // what relative paths start from; NULL for the process's own
    bool colour;
    bool has_prompt; // where the user can go on from an interruption
    bool is_call;    // so its end is told by what the method returned
    bool hides_end;  // the front end says how the program ended
    // The front end takes the session's events itself: a command that moves the program returns
    // at once, with the session running or with an event to take.
    bool asynchronous;
};

// The session must outlive it.
struct console *console_create(struct session *session, const struct console_options *options);
void console_destroy(struct console *console);
AUTOPTR(console, console_destroy)

// Runs one command. Unless asynchronous, it waits for the program to stop and says where it did.
bool console_execute(struct console *console, const char *line, GError **error);

// Runs the commands of a file, up to the first that fails.
bool console_execute_file(struct console *console, const char *path, GError **error);

// Prints the session's events until the program no longer runs. Fails if the connection is lost.
bool console_report_events(struct console *console, GError **error);

// Runs to the end past any breakpoint, and explains a failure on the way.
bool console_run_to_end(struct console *console, GError **error);

// Runs a program that has no breakpoints until it ends, or fails and has been explained.
bool console_run_to_failure(struct console *console, GError **error);

// The frame that commands work on, as an index into session_stack. Each stop resets it.
void console_select_frame(struct console *console, size_t frame);

// The command that an empty line stands for now, or NULL.
const char *console_repeat_line(const struct console *console);

// Whether `quit` or `detach` was given.
bool console_is_done(const struct console *console);

// Whether the first word of the line names a command.
bool console_is_command(const char *line);

// For a line that is no command but is like one, what was probably meant. Otherwise NULL.
char *console_suggest(const char *line);

// The words that could replace the end of `line`, from `*start_ret` on: sorted, with a NULL last.
// Free them with g_strfreev.
char **console_complete(struct console *console, const char *line, size_t *start_ret);
