#include "host/cli/debug.h"

#include <stdio.h>

#include "common/terminal.h"
#include "host/cli/conversation.h"
#include "host/cli/launch_options.h"
#include "host/cli/results.h"
#include "host/engine/commands/console.h"
#include "host/engine/inherit.h"
#include "host/link/loop.h"
#include "host/run/compare.h"
#include "host/run/series.h"
#include "host/run/text.h"

// The first is `terminal->run`. Calls may follow it.
static const struct launch_run *current_run(const struct terminal *terminal)
{
    return terminal->series ? series_current(terminal->series) : terminal->run;
}

static bool expects_failure(void *user, const struct failure *failure)
{
    return verdict_expects(current_run(user), failure);
}

static void record_result(struct terminal *terminal)
{
    struct session *session = terminal->session;
    struct debug_result *result = terminal->result;
    result->detached = session_state(session) == SESSION_CLOSED;
    result->quit = console_is_done(terminal->console) && session_state(session) == SESSION_STOPPED;
    // One who leaves at a failure has seen the outcome, but for its gas.
    if (run_is_test(current_run(terminal)) && session_failure(session))
        console_run_to_end(terminal->console, NULL);
}

static void on_interrupt(uv_signal_t *handle, int number G_GNUC_UNUSED)
{
    session_interrupt(((struct terminal *)handle->data)->session);
}

// `end` is that of a run that came to its end alone, or NULL.
static void conclude_run(struct terminal *terminal, const struct launch_run *run,
                         const struct launch_outcome *end)
{
    struct verdict verdict = verdict_of_session(run, terminal->session);
    if (end)
        verdict_add(&verdict, run, end);
    if (run == terminal->run)
        terminal->result->verdict = verdict;
    else
        terminal->result->call_failed |= verdict.kind == VERDICT_FAILED;
}

static void print_trace(struct terminal *terminal, const struct run_record *record, bool goes_on)
{
    g_autoptr(GString) text = g_string_new(NULL);
    run_append_premises(text, record->run);
    run_append_trace(text, record);
    conversation_write(terminal, false, g_string_append(text, goes_on ? "\n" : "")->str);
}

static void print_comparison(struct terminal *terminal, const struct run_record *record,
                             const char *before, const char *after)
{
    if (!record->unchanged)
        return;
    g_autoptr(GString) text = g_string_new(before);
    run_append_comparison(text, record);
    conversation_write(terminal, false, g_string_append(text, after)->str);
}

static bool add_call(void *user, const char *words, GError **error)
{
    struct terminal *terminal = user;
    return series_add(terminal->series, words, launch_context_from_args(terminal->args), error);
}

// Prints its tree, and leaves it at its start.
static struct live_run *start_call(struct terminal *terminal, GError **error)
{
    const struct launch_context *context = &launch_terminal_context;
    const struct launch_run *call = current_run(terminal);
    g_autoptr(live_run) live = run_start(terminal->loop, terminal->plan, call, context, error);
    g_autoptr(run_record) record =
        live ? run_finish(live->session, terminal->plan, call, RUN_TRACE, error) : NULL;
    if (!record || !run_compare(record, terminal->plan, context, error) ||
        !session_begin_again(live->session, error))
        return NULL;
    conversation_write(terminal, false, "\n");
    print_trace(terminal, record, true);
    print_comparison(terminal, record, "", "\n");
    return g_steal_pointer(&live);
}

static struct session *next_session(void *user, GError **error)
{
    struct terminal *terminal = user;
    const struct launch_run *last = current_run(terminal);
    struct launch_outcome end;
    if (!series_has_next(terminal->series) ||
        !series_advance(terminal->series, terminal->live, &launch_terminal_context, &end, error))
        return NULL;
    conclude_run(terminal, last, &end);
    g_autoptr(live_run) next = start_call(terminal, error);
    if (!next || !session_inherit(next->session, terminal->session, error))
        return NULL;
    terminal->session = next->session;
    live_run_destroy(terminal->live);
    terminal->live = g_steal_pointer(&next);
    return terminal->session;
}

static bool debug_session(struct terminal *terminal, uv_loop_t *loop, struct session *session,
                          GError **error)
{
    bool prompts = conversation_has_prompt(terminal),
         is_one_of_many = terminal->request.start == DEBUG_AT_FAILURE;
    struct console_options options = {
        .write = conversation_write,
        .expects = expects_failure,
        .add_call = terminal->series ? add_call : NULL,
        .next_session = terminal->series ? next_session : NULL,
        .user = terminal,
        .plan = terminal->plan,
        .run = terminal->run,
        .colour = terminal_takes_colour(),
        .has_prompt = prompts,
        .is_call = terminal->run && terminal->run->kind == LAUNCH_RUN_CALL,
        .hides_end = run_is_test(terminal->run) && (!prompts || is_one_of_many),
    };
    g_autoptr(console) console = console_create(session, &options);
    terminal->session = session;
    terminal->console = console;

    uv_signal_t interrupt = {.data = terminal};
    uv_signal_init(loop, &interrupt);
    uv_signal_start(&interrupt, on_interrupt, SIGINT);
    // Logs are to be seen as they happen, also through a pipe.
    fflush(stdout);
    setvbuf(stdout, NULL, _IOLBF, 0);
    bool succeeded = conversation_run(terminal, error);
    if (succeeded)
        record_result(terminal);
    // A test may end before it can be paused, and the next must not start then.
    uv_run(loop, UV_RUN_NOWAIT);
    if (succeeded && is_one_of_many && session_take_interrupt(terminal->session))
        succeeded = error_fail(error, "interrupted");
    conclude_run(terminal, current_run(terminal), NULL);
    uv_close((uv_handle_t *)&interrupt, NULL);
    uv_run(loop, UV_RUN_NOWAIT);
    return succeeded;
}

bool debug_attach(const struct cli_args *args, const struct session_options *target,
                  struct debug_result *result_ret, GError **error)
{
    *result_ret = (struct debug_result){0};
    struct terminal terminal = {.args = args, .result = result_ret, .starts_stopped = true};
    g_autoptr(uv_loop_t) loop = loop_create(error);
    g_autoptr(live_run) live = loop ? run_attach(loop, target, error) : NULL;
    return live && debug_session(&terminal, loop, live->session, error);
}

bool debug_held(const struct cli_args *args, const struct launch_plan *plan, uv_loop_t *loop,
                struct session *session, struct debug_result *result_ret, GError **error)
{
    struct terminal terminal = {
        args, plan, plan->runs, .result = result_ret, .starts_stopped = true, .is_held = true};
    return debug_session(&terminal, loop, session, error);
}

static bool await_end(struct terminal *terminal, GError **error)
{
    struct launch_outcome *end = &terminal->result->end_alone;
    if (!launch_process_outcome(terminal->live->process, &launch_terminal_context, end, error))
        return false;
    conclude_run(terminal, current_run(terminal), end);
    return true;
}

// Takes `live`.
static bool debug_live(struct terminal *terminal, uv_loop_t *loop, struct live_run *live,
                       GError **error)
{
    struct debug_result *result = terminal->result;
    g_autoptr(series) series = series_create(terminal->plan, terminal->run);
    terminal->loop = loop;
    terminal->live = live;
    terminal->series = series;
    result->was_debugged = true;
    bool succeeded = debug_session(terminal, loop, live->session, error) &&
                     (!result->detached || await_end(terminal, error));
    live_run_destroy(terminal->live);
    if (!succeeded)
        return false;
    if (!run_is_test(terminal->run) && result->verdict.passed_later)
        conversation_write(terminal, true,
                           "note: the program succeeded only after a value was changed\n");
    return true;
}

// `kinds` has a bit for each enum output_kind.
static void print_output(struct terminal *terminal, unsigned kinds)
{
    const GArray *lines = terminal->result->record->output;
    bool colour = terminal_takes_colour();
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++) {
        const struct run_output *output = &g_array_index(lines, struct run_output, i);
        if (!(kinds >> output->kind & 1))
            continue;
        run_append_output(g_string_truncate(text, 0), output, colour);
        conversation_write(terminal, output->kind == OUTPUT_NOTE, text->str);
    }
}

// What the console would have printed of a run with no commands.
static void print_outcome(struct terminal *terminal, unsigned kinds)
{
    const struct run_record *record = terminal->result->record;
    print_output(terminal, kinds);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < record->failures->len; i++) {
        const struct run_failure *failure = record->failures->pdata[i];
        if (!verdict_expects(terminal->run, &failure->reason))
            run_append_failure(text, failure, terminal_takes_colour());
    }
    if (!run_is_test(terminal->run) && terminal->run->kind != LAUNCH_RUN_CALL)
        run_append_end(text, record->outcome, record->verdict.outcome.gas_used);
    if (text->len > 0)
        conversation_write(terminal, false, text->str);
}

// Tells whether the run is still to be debugged. A session that goes on from the record will not
// repeat its notes.
static bool present(struct terminal *terminal, bool has_session)
{
    const struct cli_args *args = terminal->args;
    const struct debug_request *request = &terminal->request;
    const struct run_record *record = terminal->result->record;
    bool is_json = cli_flag(args, "json"),
         traces = request->prints_trace || cli_flag(args, "trace");
    unsigned notes = has_session || traces || is_json ? 1 << OUTPUT_NOTE : 0;
    if (is_json)
        terminal->request.heading = NULL;
    print_output(terminal, notes);
    if (is_json) {
        print_json(record, request->name ?: terminal->run->name);
        return false;
    }
    bool is_call = terminal->run->kind == LAUNCH_RUN_CALL, stops = request->start == DEBUG_NEVER;
    bool attends = !stops && conversation_is_wanted(terminal, record->verdict.kind);
    bool says_more = !stops && (attends || !is_call || record->failures->len > 0);
    if (traces)
        print_trace(terminal, record, says_more && !run_is_test(terminal->run));
    if (!stops && !attends)
        print_outcome(terminal,
                      ~(notes | (is_call || cli_flag(args, "trace") ? 1 << OUTPUT_LOG : 0)));
    print_comparison(terminal, record, attends ? "" : "\n", attends ? "\n" : "");
    return attends;
}

bool debug_launch(const struct cli_args *args, const struct launch_plan *plan,
                  const struct launch_run *run, const struct debug_request *request,
                  struct debug_result *result_ret, GError **error)
{
    const struct launch_context *context = &launch_terminal_context;
    struct terminal terminal = {
        .args = args, .plan = plan, .run = run, .request = *request, .result = result_ret};
    terminal.request.prints_trace |= run->unchanged != NULL;
    unsigned details = result_details(args) | (terminal.request.prints_trace ? RUN_TRACE : 0);
    result_ret->record = request->record;
    if (request->record) {
        result_ret->verdict = request->record->verdict;
        if (!present(&terminal, false))
            return true;
    }
    g_autoptr(uv_loop_t) loop = loop_create(error);
    g_autoptr(live_run) live = loop ? run_start(loop, plan, run, context, error) : NULL;
    if (!live)
        return false;
    if (!request->record && (details || request->needs_record)) {
        struct run_record *record = run_finish(live->session, plan, run, details, error);
        result_ret->record = record;
        if (!record || (cli_flag(args, "json") && !run_let_go(live, record, context, error)) ||
            !run_compare(record, plan, context, error) ||
            (request->on_record && !request->on_record(args, plan, record, error)))
            return false;
        result_ret->verdict = record->verdict;
        if (!present(&terminal, true))
            return true;
        if (!session_begin_again(live->session, error))
            return false;
    } else if (request->start == DEBUG_AS_ASKED && !request->record) {
        terminal.starts_stopped = conversation_is_wanted(&terminal, VERDICT_UNFINISHED);
    }
    return debug_live(&terminal, loop, g_steal_pointer(&live), error);
}

bool debug_check_options(const struct cli_args *args, GError **error)
{
    return !cli_flag(args, "json") || !debug_has_commands(args) ||
           error_usage(error, "--json prints data alone, and cannot be used with -ex or -x");
}

void debug_result_clear(struct debug_result *result)
{
    g_clear_pointer(&result->record, run_record_destroy);
}

int debug_exit_status(const struct debug_result *result)
{
    return result->command_failed || result->call_failed || result->verdict.kind == VERDICT_FAILED;
}
