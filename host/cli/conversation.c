#include "host/cli/conversation.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "common/file_guard.h"
#include "common/retry.h"
#include "common/text.h"
#include "host/cli/prompt.h"

enum { PIPE_PATIENCE_MS = 250 };

const struct cli_option debug_options[] = {
    {"ex", 0, "COMMAND", "run a debugger command; may be repeated"},
    {"command", 'x', "FILE", "run the commands in a file"},
    {"batch", 0, NULL, "after the commands, run to the end with no prompt"},
    {0},
};

void conversation_write(void *user, bool is_message, const char *text)
{
    struct terminal *terminal = user;
    if (terminal->request.heading && !terminal->result->used_heading) {
        puts(terminal->request.heading);
        terminal->result->used_heading = true;
    }
    // Flushing first keeps the two streams in order where they share a file.
    if (is_message)
        fflush(stdout);
    fputs(text, is_message ? stderr : stdout);
}

static void print_error(struct terminal *terminal, const GError *error)
{
    g_autoptr(GString) text = g_string_new("error: ");
    text_append_visible(text, error->message, -1);
    conversation_write(terminal, true, g_string_append_c(text, '\n')->str);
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
    terminal->result->command_failed |= !succeeded;
    return true;
}

// Commands end with the run if others are waiting: more tests, unless the user asked for this one.
static bool is_done(const struct terminal *terminal, bool is_typed)
{
    bool is_awaited =
        terminal->is_held || (is_typed && terminal->request.start == DEBUG_AT_FAILURE);
    return console_is_done(terminal->console) ||
           (is_awaited && session_state(terminal->session) == SESSION_ENDED);
}

static bool is_command_option(const struct cli_given *given)
{
    return given->option == &debug_options[0] || given->option == &debug_options[1];
}

static bool execute_options(struct terminal *terminal, GError **error)
{
    const struct cli_args *args = terminal->args;
    for (size_t i = 0; i < args->given_count && !is_done(terminal, false); i++) {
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
    bool failed_before = terminal->result->command_failed;
    while (!is_done(terminal, true)) {
        fflush(stdout);
        g_autofree char *line = prompt_read(prompt) ?: g_strdup("quit");
        if (!execute(terminal, false, line[0] ? line : console_repeat_line(terminal->console) ?: "", error))
            return false;
    }
    terminal->result->command_failed = failed_before; // a typing mistake is no failure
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
    while (!is_done(terminal, false) && fflush(stdout) == 0 && read_piped_line(line)) {
        if (strlen(line->str) != line->len)
            return error_fail(error, "the input holds a NUL byte, so it is not UTF-8 text");
        if (!execute(terminal, false, line->str, error))
            return false;
    }
    return true;
}

bool debug_has_commands(const struct cli_args *args)
{
    return cli_value(args, "ex") || cli_value(args, "command");
}

bool conversation_has_prompt(const struct terminal *terminal)
{
    return !cli_flag(terminal->args, "batch") && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
           !terminal->request.never_prompts;
}

// CI jobs and programs often leave a pipe open that they never write to, so the wait has an end.
static bool has_piped_commands(struct terminal *terminal)
{
    if (cli_flag(terminal->args, "batch") || isatty(STDIN_FILENO) || file_is_input("/dev/stdin"))
        return false;
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    if (RETRY_IF_INTERRUPTED(poll(&input, 1, PIPE_PATIENCE_MS)) > 0)
        return ungetc(getchar(), stdin) != EOF;
    conversation_write(
        terminal, true,
        "note: standard input is silent, so the program runs; `-ex echo` would wait for "
        "commands\n");
    return false;
}

bool conversation_is_wanted(struct terminal *terminal, enum verdict_kind verdict)
{
    bool has_user = conversation_has_prompt(terminal) || debug_has_commands(terminal->args);
    if (terminal->request.start == DEBUG_AT_FAILURE)
        return has_user && verdict != VERDICT_PASSED;
    // With no commands, calls run up to a failure, or else to the start of the last.
    const struct launch_plan *plan = terminal->plan;
    bool is_call = terminal->run->kind == LAUNCH_RUN_CALL;
    if (is_call && has_user && !debug_has_commands(terminal->args)) {
        terminal->starts_stopped =
            verdict == VERDICT_PASSED && terminal->run == &plan->runs[plan->run_count - 1];
        return terminal->starts_stopped || verdict != VERDICT_PASSED;
    }
    terminal->starts_stopped =
        has_user || ((!is_call || terminal->run == plan->runs) && has_piped_commands(terminal));
    return terminal->starts_stopped;
}

bool conversation_run(struct terminal *terminal, GError **error)
{
    bool prompts = conversation_has_prompt(terminal), starts_stopped = terminal->starts_stopped;
    if (!(starts_stopped ? console_report_events : console_run_to_failure)(terminal->console,
                                                                           error))
        return false;
    if (!starts_stopped && session_state(terminal->session) == SESSION_ENDED)
        return true;
    if (!execute_options(terminal, error))
        return false;
    if (prompts && !starts_stopped)
        conversation_write(terminal, true,
                           "Look around with print, up and reverse-next. `continue` goes on.\n");
    if (prompts)
        return execute_typed(terminal, error);
    if (starts_stopped && !cli_flag(terminal->args, "batch") && !execute_piped(terminal, error))
        return false;
    return console_is_done(terminal->console) || console_run_to_end(terminal->console, error);
}
