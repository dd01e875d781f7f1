#include "host/cli/debug.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "common/file_guard.h"
#include "common/terminal.h"
#include "common/text.h"
#include "host/cli/launch_options.h"
#include "host/cli/prompt.h"
#include "host/failure/failure.h"
#include "host/link/loop.h"
#include "host/start/start.h"
#include "host/start/verdict.h"

enum { PIPE_PATIENCE_MS = 250 };

const struct cli_option debug_options[] = {
    {"ex", 0, "COMMAND", "run a debugger command; may be repeated"},
    {"command", 'x', "FILE", "run the commands in a file"},
    {"batch", 0, NULL, "after the commands, run to the end with no prompt"},
    {0},
};

struct terminal {
    const struct cli_args *args;
    struct debug_request request;
    struct debug_result result;
    struct session *session;
    struct console *console;
};

void debug_print(bool is_message, const char *text)
{
    // Flushing first keeps the two streams in order where they share a file.
    if (is_message)
        fflush(stdout);
    fputs(text, is_message ? stderr : stdout);
}

static void write_text(void *user, bool is_message, const char *text)
{
    struct debug_request *request = &((struct terminal *)user)->request;
    if (request->heading)
        puts(g_steal_pointer(&request->heading));
    if (request->output)
        g_array_append_vals(request->output, &(struct debug_line){is_message, g_strdup(text)}, 1);
    else
        debug_print(is_message, text);
}

static bool expects_failure(void *user, const struct failure *failure)
{
    const struct launch_run *test = ((struct terminal *)user)->request.test;
    return test && verdict_expects(test, failure);
}

static void print_error(struct terminal *terminal, const GError *error)
{
    g_autoptr(GString) text = g_string_new("error: ");
    text_append_visible(text, error->message, -1);
    write_text(terminal, true, g_string_append_c(text, '\n')->str);
}

// As in gdb, a command that fails does not keep the next from running. A lost connection does.
static bool execute(struct terminal *terminal, bool is_file, const char *text, GError **error)
{
    g_autoptr(GError) failure = NULL;
    bool succeeded =
        (is_file ? console_execute_file : console_execute)(terminal->console, text, &failure);
    if (!succeeded && session_state(terminal->session) == SESSION_CLOSED)
        return error_fail(error, "%s", failure->message);
    // A command that only reads may be the first to find that the connection is gone.
    if (!console_report_events(terminal->console, error))
        return false;
    if (!succeeded)
        print_error(terminal, failure);
    terminal->result.command_failed |= !succeeded;
    return true;
}

static bool is_command_option(const struct cli_given *given)
{
    return given->option == &debug_options[0] || given->option == &debug_options[1];
}

static bool execute_options(struct terminal *terminal, GError **error)
{
    const struct cli_args *args = terminal->args;
    for (size_t i = 0; i < args->given_count && !console_is_done(terminal->console); i++) {
        const struct cli_given *given = &args->given[i];
        if (is_command_option(given) &&
            !execute(terminal, given->option->letter == 'x', given->value, error))
            return false;
    }
    return true;
}

static bool execute_typed(struct terminal *terminal, GError **error)
{
    g_autoptr(prompt) prompt = prompt_create(terminal->console);
    bool failed_before = terminal->result.command_failed;
    // Other tests are waiting, unless the user asked for this one.
    bool leaves_at_end = terminal->request.start == DEBUG_AT_FAILURE;
    while (!console_is_done(terminal->console) &&
           !(leaves_at_end && session_state(terminal->session) == SESSION_ENDED)) {
        fflush(stdout);
        g_autofree char *line = prompt_read(prompt) ?: g_strdup("quit");
        if (!execute(terminal, false, line[0] ? line : console_repeat_line(terminal->console) ?: "", error))
            return false;
    }
    terminal->result.command_failed = failed_before; // a typing mistake is no failure
    return true;
}

// Keeps only enough of a long line for the console to refuse it. False at the end of the input.
static bool read_piped_line(GString *line)
{
    g_string_truncate(line, 0);
    for (int byte; (byte = getchar()) != EOF;) {
        if (byte == '\n' || byte == '\r')
            return true;
        if (line->len <= CONSOLE_LINE_LIMIT || byte == '\0')
            g_string_append_c(line, (char)byte);
        if (byte == '\0')
            break;
    }
    return line->len > 0;
}

static bool execute_piped(struct terminal *terminal, GError **error)
{
    g_autoptr(GString) line = g_string_new(NULL);
    file_note_input("/dev/stdin");
    // Whoever writes the commands may be waiting for each answer.
    while (!console_is_done(terminal->console) && fflush(stdout) == 0 && read_piped_line(line)) {
        if (strlen(line->str) != line->len)
            return error_fail(error, "the input holds a NUL byte, so it is not UTF-8 text");
        if (!execute(terminal, false, line->str, error))
            return false;
    }
    return true;
}

static bool has_commands(const struct cli_args *args)
{
    return cli_value(args, "ex") || cli_value(args, "command");
}

static bool can_prompt(const struct cli_args *args)
{
    return !cli_flag(args, "batch") && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
}

bool debug_is_attended(const struct cli_args *args, bool never_prompts)
{
    return has_commands(args) || (!never_prompts && can_prompt(args));
}

static bool has_prompt(const struct terminal *terminal)
{
    return can_prompt(terminal->args) && !terminal->request.never_prompts &&
           !terminal->request.output;
}

// CI jobs and programs often leave a pipe open that they never write to, so the wait has an end.
static bool has_piped_commands(struct terminal *terminal)
{
    if (cli_flag(terminal->args, "batch") || isatty(STDIN_FILENO) || file_is_input("/dev/stdin"))
        return false;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&input, 1, PIPE_PATIENCE_MS)) > 0)
        return ungetc(getchar(), stdin) != EOF;
    write_text(terminal, true,
               "note: standard input is silent, so the program runs; `-ex echo` would wait for "
               "commands\n");
    return false;
}

static bool converse(struct terminal *terminal, GError **error)
{
    enum debug_start start = terminal->request.start;
    bool prompts = has_prompt(terminal);
    bool starts_stopped = start == DEBUG_STOPPED ||
                          (start == DEBUG_AS_ASKED && (prompts || has_commands(terminal->args) ||
                                                       has_piped_commands(terminal)));
    if (!(starts_stopped ? console_report_events : console_run_to_failure)(terminal->console,
                                                                           error))
        return false;
    if (!starts_stopped && session_state(terminal->session) == SESSION_ENDED)
        return true;
    if (!terminal->request.output && !execute_options(terminal, error))
        return false;
    if (prompts && !starts_stopped)
        write_text(terminal, true,
                   "Look around with print, up and reverse-next. `continue` goes on.\n");
    if (prompts)
        return execute_typed(terminal, error);
    if (starts_stopped && !cli_flag(terminal->args, "batch") && !execute_piped(terminal, error))
        return false;
    return console_is_done(terminal->console) || console_run_to_end(terminal->console, error);
}

static void record_result(struct terminal *terminal)
{
    struct session *session = terminal->session;
    struct debug_result *result = &terminal->result;
    result->detached = session_state(session) == SESSION_CLOSED;
    result->quit = console_is_done(terminal->console) && session_state(session) == SESSION_STOPPED;
    // One who leaves at a failure has seen the outcome, but for its gas.
    if (terminal->request.test && session_failure(session))
        console_run_to_end(terminal->console, NULL);
}

static void on_interrupt(uv_signal_t *handle, int number G_GNUC_UNUSED)
{
    session_interrupt(handle->data);
}

static bool debug_session(uv_loop_t *loop, struct session *session, const struct cli_args *args,
                          const struct debug_request *request, struct debug_result *result_ret,
                          GError **error)
{
    struct terminal terminal = {.args = args, .request = *request, .session = session};
    bool prompts = has_prompt(&terminal);
    struct console_options options = {
        .write = write_text,
        .expects = expects_failure,
        .user = &terminal,
        .colour = terminal_takes_colour(),
        .has_prompt = prompts,
        .hides_end = request->test && (!prompts || request->start == DEBUG_AT_FAILURE),
    };
    g_autoptr(console) console = console_create(session, &options);
    terminal.console = console;

    uv_signal_t interrupt = {.data = session};
    uv_signal_init(loop, &interrupt);
    if (!request->output) {
        uv_signal_start(&interrupt, on_interrupt, SIGINT);
        // Logs are to be seen as they happen, also through a pipe.
        setvbuf(stdout, NULL, _IOLBF, 0);
    }
    bool succeeded = converse(&terminal, error);
    if (succeeded)
        record_result(&terminal);
    // A test may end before it can be paused, and the next must not start then.
    uv_run(loop, UV_RUN_NOWAIT);
    if (succeeded && request->start == DEBUG_AT_FAILURE && session_take_interrupt(session))
        succeeded = error_fail(error, "interrupted");
    terminal.result.verdict = verdict_of_session(request->test, session);
    uv_close((uv_handle_t *)&interrupt, NULL);
    uv_run(loop, UV_RUN_NOWAIT);
    terminal.result.used_heading = request->heading && !terminal.request.heading;
    *result_ret = terminal.result;
    return succeeded;
}

bool debug_attach(const struct cli_args *args, const struct session_options *target,
                  struct debug_result *result_ret, GError **error)
{
    g_autoptr(uv_loop_t) loop = loop_create(error);
    g_autoptr(session) session = loop ? session_attach(loop, target, failure_explain, error) : NULL;
    return session &&
           debug_session(loop, session, args, &(struct debug_request){.start = DEBUG_STOPPED},
                         result_ret, error);
}

bool debug_launch(const struct cli_args *args, const struct launch_plan *plan,
                  const struct launch_run *run, const struct debug_request *request,
                  struct debug_result *result_ret, GError **error)
{
    const struct launch_context *context = &launch_terminal_context;
    g_autoptr(uv_loop_t) loop = loop_create(error);
    g_autoptr(started) started = loop ? start_run(loop, plan, run, context, error) : NULL;
    if (!started || !debug_session(loop, started->session, args, request, result_ret, error))
        return false;
    if (result_ret->detached) {
        if (!launch_process_outcome(started->process, context, &result_ret->end_alone, error))
            return false;
        verdict_add(&result_ret->verdict, request->test, &result_ret->end_alone);
    }
    if (!request->test && result_ret->verdict.passed_later)
        debug_print(true, "note: the program succeeded only after a value was changed\n");
    return true;
}

int debug_exit_status(const struct debug_result *result)
{
    return result->command_failed || result->verdict.kind == VERDICT_FAILED;
}
