// Prints a session's events: output as it comes, and where and why the program stopped.
#include "host/engine/commands/command.h"
#include "host/run/describe.h"
#include "host/run/run.h"
#include "host/run/text.h"

static void print_output(const struct console *console, const struct event *event)
{
    g_autoptr(arena) scratch = arena_create();
    struct run_output output = run_describe_output(console->session, event, scratch);
    g_autoptr(GString) line = g_string_new(NULL);
    run_append_output(line, &output, console->options.colour);
    console->options.write(console->options.user, output.kind == OUTPUT_NOTE, line->str);
}

void print_failure(struct console *console)
{
    g_autoptr(arena) scratch = arena_create();
    g_autoptr(GString) lines = g_string_new(NULL);
    run_append_failure(lines, run_describe_failure(console->session, false, scratch, NULL),
                       console->options.colour);
    console_write_lines(console, lines);
}

static void append_reason(const struct console *console, const struct event *event, GString *out)
{
    static const char *const reasons[] = {
        [STOP_ENTRY] = "Stopped in ",
        [STOP_PAUSE] = "Paused in ",
        [STOP_CALL] = "Stopped at a contract call, in ",
        [STOP_LOG] = "Stopped after a log, in ",
        [STOP_HISTORY_START] = "No earlier history. Stopped in ",
    };
    if (event->reason == STOP_BREAKPOINT)
        g_string_append_printf(out, "%s %u, ",
                               breakpoint_find(console->session, event->breakpoint)
                                   ? "Breakpoint"
                                   : "Temporary breakpoint",
                               event->breakpoint);
    else
        g_string_append(out, reasons[event->reason] ?: "");
}

// Whether the stop is in another frame than the last one was.
static bool note_place(struct console *console, const struct frame *frame)
{
    g_autofree char *before = console->last_place;
    console->last_place = g_strdup_printf("%" PRIu64 " %u", frame->base, frame->scope);
    return g_strcmp0(before, console->last_place) != 0;
}

static void print_watch(const struct console *console, const struct event *event)
{
    const struct breakpoint *watchpoint = breakpoint_find(console->session, event->breakpoint);
    if (watchpoint)
        console_print(console, "Watchpoint %u: %s", watchpoint->id, watchpoint->watched);
    console_print_lines(console, "", event->text);
}

static void print_stop(struct console *console, const struct event *event)
{
    size_t index;
    const struct frame *frame = console_frame(console, &index, NULL);
    if (!frame)
        return;
    bool is_new_place = note_place(console, frame);
    if (event->reason == STOP_FAILURE) {
        print_failure(console);
        return;
    }
    if (session_instruction_count(console->session) == 0 && event->reason != STOP_BREAKPOINT) {
        console_print(console, "%sStopped before the first instruction of %s.",
                      event->reason == STOP_HISTORY_START ? "No earlier history. " : "",
                      frame->code ? frame->code->name : "the program");
        return;
    }
    if (event->reason == STOP_WATCHPOINT)
        print_watch(console, event);
    if (event->reason != STOP_STEP || is_new_place) {
        g_autoptr(GString) line = g_string_new(NULL);
        if (!(console->hides_breakpoint && event->breakpoint == console->hides_breakpoint))
            append_reason(console, event, line);
        append_frame(console, index, line);
        console_write(console, line);
    }
    if (frame->file || !console->shows_instruction)
        print_frame_place(console, frame);
    if (console->shows_instruction)
        print_current_instruction(console, session_stack_around(console->session, 0, NULL)->frames);
    if (event->reason == STOP_STEP && event->text)
        console_print(console, "%s", event->text);
    print_displays(console);
}

static void print_end(const struct console *console)
{
    const struct outcome *outcome = session_outcome(console->session);
    g_autoptr(GString) line = g_string_new(NULL);
    bool tells_result = console->options.is_call && !outcome->failed;
    g_autoptr(run_record) call =
        tells_result ? run_record_so_far(console->session, NULL, NULL, RUN_CALLS | RUN_VALUES, NULL)
                     : NULL;
    if (call)
        run_append_call_end(line, call);
    else if (!console->options.hides_end)
        run_append_end(line, outcome->text, outcome->gas_used);
    console_write_lines(console, line);
}

static void print_changed(const struct console *console, const struct event *event)
{
    const struct breakpoint *breakpoint = breakpoint_find(console->session, event->breakpoint);
    if (breakpoint)
        print_breakpoint_place(console, breakpoint);
}

static bool is_unexpected_failure(const struct console *console)
{
    const struct console_options *options = &console->options;
    const struct failure *failure = session_failure(console->session);
    return console->last_reason == STOP_FAILURE &&
           !(options->expects && options->expects(options->user, failure));
}

bool report_events(struct console *console, bool *stepped_ret, GError **error)
{
    const struct event *event;
    *stepped_ret = false;
    while ((event = session_wait_event(console->session))) {
        switch (event->kind) {
        case EVENT_STOPPED:
            *stepped_ret = event->reason == STOP_STEP;
            console->last_hit = event->breakpoint;
            console->last_reason = event->reason;
            console_select_frame(console, SIZE_MAX);
            console->listing.model = NULL;
            if (!console->is_quiet || is_unexpected_failure(console))
                print_stop(console, event);
            break;
        case EVENT_ENDED:
            print_end(console);
            break;
        case EVENT_OUTPUT:
            print_output(console, event);
            break;
        case EVENT_BREAKPOINT_CHANGED:
            print_changed(console, event);
            break;
        case EVENT_LOST:
            console->is_done = true;
            return error_fail(error, "%s", event->text);
        }
    }
    return true;
}

bool console_report_events(struct console *console, GError **error)
{
    bool stepped;
    return report_events(console, &stepped, error);
}

bool console_next_call(struct console *console, bool *found_ret, GError **error)
{
    GError *failure = NULL;
    struct console_options *options = &console->options;
    struct session *next =
        options->next_session ? options->next_session(options->user, &failure) : NULL;
    *found_ret = next != NULL;
    if (!next) {
        if (failure)
            g_propagate_error(error, failure);
        return !failure;
    }
    console->session = next;
    options->is_call = true;
    options->hides_end = false;
    g_clear_pointer(&console->last_place, g_free);
    bool was_quiet = console->is_quiet;
    console->is_quiet = true;
    bool succeeded = console_report_events(console, error);
    console->is_quiet = was_quiet;
    return succeeded;
}

static bool go_past_end(struct console *console, GError **error)
{
    return session_state(console->session) != SESSION_ENDED ||
           console_next_call(console, &(bool){false}, error);
}

// Runs on, reporting only output and unexpected failures.
static bool run_quietly(struct console *console, bool stops_at_failure, GError **error)
{
    console->is_quiet = true;
    bool succeeded = console_report_events(console, error) && go_past_end(console, error);
    console->last_reason = console->last_reason == STOP_PAUSE ? STOP_STEP : console->last_reason;
    while (succeeded && session_state(console->session) == SESSION_STOPPED &&
           console->last_reason != STOP_PAUSE &&
           !(stops_at_failure && is_unexpected_failure(console)))
        succeeded =
            session_resume(console->session, &(struct motion){.kind = MOTION_CONTINUE}, error) &&
            console_report_events(console, error) && go_past_end(console, error);
    console->is_quiet = false;
    if (!succeeded || console->last_reason != STOP_PAUSE ||
        session_state(console->session) != SESSION_STOPPED)
        return succeeded;
    print_backtrace(console);
    return (stops_at_failure && console->options.has_prompt) || error_fail(error, "interrupted");
}

bool console_run_to_failure(struct console *console, GError **error)
{
    return run_quietly(console, true, error);
}

bool console_run_to_end(struct console *console, GError **error)
{
    struct session *session = console->session;
    // Log points stay: they are output that the user asked for.
    if (!breakpoints_change_all(session, BREAKPOINTS_DISABLE_STOPS, error))
        return false;
    struct session_settings *settings = session_settings(session);
    settings->stop_on_call = settings->stop_on_log = false;
    return run_quietly(console, false, error);
}
