#include "host/cli/held_calls.h"

#include <stdio.h>
#include <unistd.h>

#include "common/terminal.h"
#include "common/text.h"
#include "host/cli/debug.h"
#include "host/cli/launch_options.h"
#include "host/engine/breakpoint.h"
#include "host/engine/commands/console.h"
#include "host/link/loop.h"
#include "host/run/run.h"

struct held_calls {
    const struct cli_args *args;
    struct companion *companion;
    struct arena *arena;
    // Each call has a session of its own. After the first stop, these carry over in place of the
    // options: struct breakpoint_request.
    GArray *kept;
    bool has_stopped;
    bool has_quit;
    bool was_found; // a breakpoint lay in code that ran
    char *why_not;  // the last reason that one did not
};

struct held_calls *held_calls_create(const struct cli_args *args, struct companion *companion)
{
    if (!cli_flag(args, "break"))
        return NULL;
    struct held_calls *calls = g_new(struct held_calls, 1);
    *calls =
        (struct held_calls){args, companion, arena_create(),
                            .kept = g_array_new(false, false, sizeof(struct breakpoint_request))};
    return calls;
}

void held_calls_destroy(struct held_calls *calls)
{
    if (!calls)
        return;
    arena_destroy(calls->arena);
    g_array_unref(calls->kept);
    g_free(calls->why_not);
    g_free(calls);
}

static void collect(void *user, G_GNUC_UNUSED bool is_message, const char *text)
{
    g_string_append(user, text);
}

static void note_reason(struct held_calls *calls, const char *why_not)
{
    g_free(calls->why_not);
    calls->why_not = g_strdup(why_not);
}

static void set_breakpoints(struct held_calls *calls, struct session *session,
                            struct console *console)
{
    for (guint i = 0; i < calls->kept->len; i++)
        breakpoint_add(session, &g_array_index(calls->kept, struct breakpoint_request, i), NULL);
    g_autofree const char **locations = cli_values(calls->args, "break");
    for (size_t i = 0; !calls->has_stopped && locations[i]; i++) {
        g_autofree char *command = g_strconcat("break -pending ", locations[i], NULL);
        g_autoptr(GError) error = NULL;
        if (!console_execute(console, command, &error))
            note_reason(calls, error->message);
    }
}

// Runs the call up to a breakpoint or to its end. `said` gets what the debugger prints on the way.
static bool approach(struct held_calls *calls, struct session *session, GString *said,
                     GError **error)
{
    struct console_options options = {
        .write = collect, .user = said, .colour = terminal_takes_colour()};
    g_autoptr(console) console = console_create(session, &options);
    if (!console_report_events(console, error))
        return false;
    set_breakpoints(calls, session, console);
    g_string_truncate(said, 0);
    session_settings(session)->stop_on_failure = false;
    if (!console_execute(console, "continue", error))
        return false;
    session_settings(session)->stop_on_failure = true;
    const struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(session, i)); i++) {
        calls->was_found |= breakpoint->copies > 0;
        if (breakpoint->copies == 0 && !calls->why_not)
            note_reason(calls, breakpoint->message);
    }
    return true;
}

static void keep_breakpoints(struct held_calls *calls, const struct session *session, bool is_typed)
{
    g_array_set_size(calls->kept, 0);
    const struct breakpoint *breakpoint;
    for (size_t i = 0; (breakpoint = breakpoint_at(session, i)); i++) {
        struct breakpoint_request request = breakpoint->request;
        if (breakpoint->watched || request.temporary || request.location.code ||
            (is_typed && !breakpoint->enabled))
            continue;
        const char **texts[] = {&request.location.name, &request.location.file, &request.condition,
                                &request.hit_condition, &request.log_message};
        for (size_t t = 0; t < G_N_ELEMENTS(texts); t++)
            *texts[t] = *texts[t] ? arena_printf(calls->arena, "%s", *texts[t]) : NULL;
        request.allow_pending = true;
        g_array_append_val(calls->kept, request);
    }
}

static bool debug_stop(struct held_calls *calls, const struct launch_plan *plan, uv_loop_t *loop,
                       struct session *session, GError **error)
{
    // Commands of -ex and -x run at each stop, and set their breakpoints anew.
    const struct cli_args *args = calls->args;
    bool has_script = debug_has_commands(args) || cli_flag(args, "batch");
    calls->has_stopped = true;
    keep_breakpoints(calls, session, false);
    g_auto(debug_result) result = {0};
    companion_take_terminal(calls->companion);
    bool succeeded = debug_held(args, plan, loop, session, &result, error);
    fflush(stdout);
    companion_return_terminal(calls->companion);
    if (!has_script)
        keep_breakpoints(calls, session, isatty(STDIN_FILENO));
    calls->has_quit = result.quit || result.detached;
    if (calls->has_quit)
        launch_report(&launch_terminal_context, LAUNCH_NOTE,
                      "the command runs on, and no more calls stop");
    return succeeded;
}

static bool debug_call(struct held_calls *calls, const struct launch_plan *plan, const char *test,
                       bool *has_stopped_ret, GError **error)
{
    g_autoptr(uv_loop_t) loop = loop_create(error);
    g_autoptr(live_run) live =
        loop ? run_start(loop, plan, plan->runs, &launch_terminal_context, error) : NULL;
    g_autoptr(GString) said = g_string_new(NULL);
    if (!live || !approach(calls, live->session, said, error))
        return false;
    *has_stopped_ret = session_state(live->session) == SESSION_STOPPED;
    if (!*has_stopped_ret)
        return true;
    g_autofree char *name = text_one_line(test ?: "");
    printf("\nHolding a call%s%s. `continue` lets it go on.\n%s", test ? " of " : "", name,
           said->str);
    return debug_stop(calls, plan, loop, live->session, error);
}

bool held_calls_debug(struct held_calls *calls, const struct launch_plan *plan, const char *test)
{
    bool has_stopped = false;
    g_autoptr(GError) error = NULL;
    if (!calls->has_quit && !debug_call(calls, plan, test, &has_stopped, &error))
        launch_report(&launch_terminal_context, LAUNCH_NOTE, "a call could not be debugged: %s",
                      error->message);
    return has_stopped;
}

void held_calls_report_unreached(const struct held_calls *calls)
{
    bool has_reason = !calls->was_found && calls->why_not;
    if (!calls->has_stopped)
        launch_report(&launch_terminal_context, LAUNCH_NOTE, "no call stopped at a breakpoint%s%s",
                      has_reason ? ": " : "", has_reason ? calls->why_not : "");
}
