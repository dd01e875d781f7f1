// Commands that set, list, change and save breakpoints and watchpoints.
#include "common/file.h"
#include "common/file_guard.h"
#include "common/text.h"
#include "host/engine/commands/command.h"

// Cuts ` if CONDITION` off the text, and returns the condition or NULL.
static char *take_condition(char *text)
{
    for (char *at = text; (at = strstr(at, "if")); at++) {
        if ((at == text || g_ascii_isspace(at[-1])) && (g_ascii_isspace(at[2]) || at[2] == '(')) {
            *at = '\0';
            g_strchomp(text);
            return g_strchug(at + 2);
        }
    }
    return NULL;
}

static void append_place(const struct console *console, const struct breakpoint *breakpoint,
                         GString *out)
{
    const struct break_location *location = &breakpoint->request.location;
    if (breakpoint->copies == 0) {
        g_string_append_printf(out, "pending: %s", breakpoint->message);
        return;
    }
    if (breakpoint->file)
        g_string_append_printf(out, "at %s:%u",
                               session_file_label(console->session, breakpoint->file),
                               breakpoint->line);
    if (location->code)
        g_string_append_printf(out, "%sat %s+0x%x", breakpoint->file ? ", " : "",
                               location->code->name, location->offset);
    if (breakpoint->function)
        g_string_append_printf(out, " in %s", breakpoint->function);
    if (breakpoint->copies > 1)
        g_string_append_printf(out, " (%zu copies)", breakpoint->copies);
}

static const char *kind_of(const struct breakpoint *breakpoint)
{
    if (breakpoint->watched)
        return "Watchpoint";
    if (breakpoint->request.log_message)
        return "Log point";
    return breakpoint->request.temporary ? "Temporary breakpoint" : "Breakpoint";
}

void print_breakpoint_place(const struct console *console, const struct breakpoint *breakpoint)
{
    g_autoptr(GString) place = g_string_new(NULL);
    append_place(console, breakpoint, place);
    if (breakpoint->copies > 0 && breakpoint->message)
        g_string_append_printf(place, ": %s", breakpoint->message);
    console_print(console, "%s %u %s", kind_of(breakpoint), breakpoint->id, place->str);
}

enum { SETS_LASTING, SETS_TEMPORARY, SETS_LOG_POINT };

// Cuts `, "MESSAGE"` off the text, and returns the message.
static char *take_message(char *text, GError **error)
{
    for (char *comma = text; (comma = strchr(comma, ',')); comma++) {
        char *open = comma + 1 + strspn(comma + 1, " \t"), *close = strrchr(open, '"');
        if (*open == '"' && close > open && !close[1]) {
            *comma = *close = '\0';
            return open + 1;
        }
    }
    return error_null(error,
                      "the message is missing, as in: logpoint main.sw:12, \"total is {total}\"");
}

static COMMAND(run_break)
{
    struct breakpoint_request request = {.temporary = self->variant == SETS_TEMPORARY};
    if (self->variant == SETS_LOG_POINT && !(request.log_message = take_message(argument, error)))
        return false;
    if (g_str_has_prefix(argument, "-pending ")) {
        take_word(&argument);
        request.allow_pending = true;
    }
    request.condition = take_condition(argument);
    if (!parse_location(console, argument, &request.location, error))
        return false;
    g_autoptr(GError) failure = NULL;
    const struct breakpoint *breakpoint = breakpoint_add(console->session, &request, &failure);
    g_autofree char *package = breakpoint || request.allow_pending
                                   ? NULL
                                   : breakpoint_find_elsewhere(console->session, &request.location);
    if (package) {
        request.allow_pending = true;
        breakpoint = breakpoint_add(console->session, &request, error);
    } else if (failure) {
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    if (!breakpoint)
        return false;
    console->last_set = breakpoint->id;
    if (package)
        console_print(console, "%s %u pending: it is in %s, which has not run yet",
                      kind_of(breakpoint), breakpoint->id, package);
    else
        print_breakpoint_place(console, breakpoint);
    return true;
}

static COMMAND(run_watch)
{
    size_t frame;
    const char *condition = take_condition(argument);
    if (!console_frame(console, &frame, error))
        return false;
    const struct breakpoint *watchpoint =
        watchpoint_add(console->session, frame, argument, condition, error);
    if (watchpoint)
        console_print(console, "Watchpoint %u: %s", watchpoint->id, watchpoint->watched);
    return watchpoint;
}

static bool take_id(const struct console *console, char **argument, unsigned *id_ret,
                    GError **error)
{
    uint64_t id = console->last_set;
    const char *word = take_word(argument);
    if (strcmp(word, "$bpnum") != 0 &&
        !parse_number(word, "the number of a breakpoint", &id, error))
        return false;
    *id_ret = (unsigned)id;
    return id <= UINT_MAX || error_fail(error, "there is no breakpoint %s", word);
}

static bool change(struct session *session, int how, unsigned id, GError **error)
{
    return how == BREAKPOINTS_DELETE
               ? breakpoint_delete(session, id, error)
               : breakpoint_enable(session, id, how == BREAKPOINTS_ENABLE, error);
}

static size_t count_breakpoints(const struct session *session)
{
    size_t count = 0;
    while (breakpoint_at(session, count))
        count++;
    return count;
}

static COMMAND(run_change)
{
    struct session *session = console->session;
    if (!argument[0])
        return breakpoints_change_all(session, self->variant, error);
    for (unsigned id; argument[0];) {
        if (!take_id(console, &argument, &id, error) || !change(session, self->variant, id, error))
            return false;
    }
    return true;
}

static COMMAND(run_clear)
{
    struct source_place place;
    if (!find_source(console, argument, &place, error))
        return false;
    const char *path = place.model->files[place.position.file].path;
    size_t deleted = 0;
    for (size_t i = count_breakpoints(console->session); i-- > 0;) {
        const struct breakpoint *breakpoint = breakpoint_at(console->session, i);
        const struct break_location *asked = &breakpoint->request.location;
        bool is_here = breakpoint->line == place.position.line ||
                       asked->line == place.position.line ||
                       (place.scope != MODEL_NONE && asked->kind == BREAK_AT_FUNCTION &&
                        g_strcmp0(breakpoint->function,
                                  model_function_of(place.model, place.scope)->name) == 0);
        if (!breakpoint->file || strcmp(breakpoint->file->path, path) != 0 || !is_here)
            continue;
        console_print(console, "Deleted breakpoint %u", breakpoint->id);
        deleted++;
        if (!breakpoint_delete(console->session, breakpoint->id, error))
            return false;
    }
    return deleted > 0 || error_fail(error, "there is no breakpoint there");
}

static COMMAND(run_condition)
{
    unsigned id;
    return take_id(console, &argument, &id, error) &&
           breakpoint_set_condition(console->session, id, argument, error);
}

static COMMAND(run_ignore)
{
    unsigned id;
    uint64_t count = 0;
    if (!take_id(console, &argument, &id, error) ||
        !parse_number(argument, "a count", &count, error) ||
        !breakpoint_ignore(console->session, id, count, error))
        return false;
    console_print(console, "Breakpoint %u passes over its next %" PRIu64 " hits.", id, count);
    return true;
}

enum { CATCH_FAILURE, CATCH_CALL, CATCH_LOG };

static COMMAND(run_catch)
{
    struct session_settings *settings = session_settings(console->session);
    bool *const switches[] = {&settings->stop_on_failure, &settings->stop_on_call,
                              &settings->stop_on_log};
    bool is_off = strcmp(argument, "off") == 0;
    if (argument[0] && !is_off && strcmp(argument, "on") != 0)
        return error_fail(error, "`%s` is neither on nor off", argument);
    *switches[self->variant] = !is_off;
    console_print(console, "The program %s at each %s.", is_off ? "no longer stops" : "stops",
                  self->name);
    return true;
}

COMMAND(info_breakpoints)
{
    const struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(console->session, i)); i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        const struct breakpoint_request *request = &breakpoint->request;
        if (breakpoint->watched)
            g_string_append_printf(line, "on %s", breakpoint->watched);
        else
            append_place(console, breakpoint, line);
        if (request->condition)
            g_string_append_printf(line, " if %s", request->condition);
        if (request->log_message)
            g_string_append_printf(line, ", prints \"%s\"", request->log_message);
        if (request->hit_condition)
            g_string_append_printf(line, ", stops at hit %s", request->hit_condition);
        if (breakpoint->hits > 0)
            g_string_append_printf(line, ", hit %" PRIu64 " time%s", breakpoint->hits,
                                   breakpoint->hits > 1 ? "s" : "");
        console_print(console, "%s %u %s%s", kind_of(breakpoint), breakpoint->id, line->str,
                      breakpoint->enabled ? "" : ", disabled");
    }
    if (!breakpoint_at(console->session, 0))
        console_print(console, "No breakpoints or watchpoints.");
    return true;
}

// The command that sets the breakpoint again.
static char *format_saved(const struct session *session, const struct breakpoint *breakpoint)
{
    const struct breakpoint_request *request = &breakpoint->request;
    g_autofree char *location = breakpoint_lasting_location(session, breakpoint);
    GString *out = g_string_new(NULL);
    g_string_append_printf(out, "%s -pending %s",
                           request->log_message ? "logpoint"
                           : request->temporary ? "tbreak"
                                                : "break",
                           location);
    if (request->condition)
        g_string_append_printf(out, " if %s", request->condition);
    if (request->log_message)
        g_string_append_printf(out, ", \"%s\"", request->log_message);
    return g_string_free(out, false);
}

// Such a file may be saved again after `source` has read it. Any other would lose something.
static bool holds_only_breakpoints(const char *path)
{
    g_autofree char *text = NULL;
    size_t size = 0;
    if (!file_is_input(path) || !(text = file_read(path, COMMAND_FILE_LIMIT, &size, NULL)))
        return false;
    g_auto(GStrv) lines = g_strsplit_set(text + text_byte_order_mark(text, size), "\r\n", -1);
    size_t count = 0;
    for (char **line = lines; *line; line++) {
        if (!g_strstrip(*line)[0] || g_str_equal(*line, "disable $bpnum"))
            continue;
        if (!g_strv_contains((const char *[]){"b", "break", "tbreak", "logpoint", NULL},
                             take_word(&(char *){*line})))
            return false;
        count++;
    }
    return count > 0;
}

static COMMAND(save_breakpoints)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const struct breakpoint *breakpoint;
    size_t saved = 0;
    for (size_t i = 0; (breakpoint = breakpoint_at(console->session, i)); i++) {
        if (breakpoint->watched) {
            console_note(console, "note: watchpoint %u belongs to this run, and is not saved",
                         breakpoint->id);
            continue;
        }
        // Names and paths come from the object, and a second line would run as a command.
        g_autofree char *line = format_saved(console->session, breakpoint);
        if (strpbrk(line, "\r\n")) {
            console_note(console, "note: breakpoint %u has a line break in it, and is not saved",
                         breakpoint->id);
            continue;
        }
        g_string_append_printf(text, "%s\n%s", line, breakpoint->enabled ? "" : "disable $bpnum\n");
        saved++;
    }
    if (saved == 0)
        return error_fail(error, "there are no breakpoints to save");
    g_autofree char *full_path = console_path(console, argument, error);
    if (full_path && holds_only_breakpoints(full_path))
        file_allow_renewal(full_path);
    if (!full_path || !file_write(full_path, text->str, text->len, error))
        return false;
    console_print(console, "Saved %zu to %s; `source %s` sets them again.", saved, argument,
                  argument);
    return true;
}

static const struct command catch_commands[] = {
    {"failure", "revert panic throw", "[on|off]", "At a revert or a VM panic; on by default",
     .run = run_catch, .variant = CATCH_FAILURE},
    {"call", NULL, "[on|off]", "At each contract call", .run = run_catch, .variant = CATCH_CALL},
    {"log", NULL, "[on|off]", "After each log", .run = run_catch, .variant = CATCH_LOG},
    {0},
};

static const struct command save_commands[] = {
    {"breakpoints", NULL, "FILE", "Write them as commands, for `source` or -x",
     .run = save_breakpoints},
    {0},
};

const struct command breakpoint_commands[] = {
    {"break", "b br", "[LOCATION] [if CONDITION]",
     "Stop at a line or a function, in every inlined copy\n"
     "LOCATION is FILE:LINE[:COLUMN], LINE, +N, FUNCTION, FUNCTION+N, *OFFSET, or a call site as\n"
     "`info frame` gives it, for that one copy.",
     .run = run_break, .takes = TAKES_LOCATION, .variant = SETS_LASTING},
    {"tbreak", "tb", "[LOCATION] [if CONDITION]", "The same, only once", .run = run_break,
     .takes = TAKES_LOCATION, .variant = SETS_TEMPORARY},
    {"logpoint", "dprintf", "LOCATION [if CONDITION], \"MESSAGE\"",
     "Print a message there, with each {expression} filled in, and go on", .run = run_break,
     .takes = TAKES_LOCATION, .variant = SETS_LOG_POINT},
    {"watch", "w", "EXPRESSION [if CONDITION]", "Stop when a variable or a storage field changes",
     .run = run_watch, .takes = TAKES_EXPRESSION},
    {"catch", NULL, "EVENT [on|off]", "Stop at failures, contract calls or logs",
     .takes = TAKES_WORD, .subcommands = catch_commands},
    {"condition", NULL, "N [CONDITION]", "Set or remove the condition of breakpoint N",
     .run = run_condition},
    {"ignore", NULL, "N COUNT", "Pass over the next hits of breakpoint N", .run = run_ignore},
    {"delete", "d", "[N]...", "Delete breakpoints, or all", .run = run_change,
     .variant = BREAKPOINTS_DELETE},
    {"clear", NULL, "[LOCATION]", "Delete the breakpoints there", .run = run_clear,
     .takes = TAKES_LOCATION},
    {"disable", "dis", "[N]...", "Turn breakpoints off", .run = run_change,
     .variant = BREAKPOINTS_DISABLE},
    {"enable", NULL, "[N]...", "Turn them on again", .run = run_change,
     .variant = BREAKPOINTS_ENABLE},
    {"save", NULL, "breakpoints FILE",
     "Keep the breakpoints for another session\nThey stay in their place when other parts of the "
     "file are edited.",
     .takes = TAKES_WORD, .subcommands = save_commands},
    {0},
};
