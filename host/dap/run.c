#include "host/dap/run.h"

#include <inttypes.h>

#include "common/text.h"
#include "host/dap/breakpoints.h"
#include "host/dap/console.h"
#include "host/dap/filters.h"
#include "host/dap/message.h"
#include "host/dap/session.h"
#include "host/dap/sources.h"
#include "host/dap/target.h"
#include "host/dap/variables.h"
#include "host/engine/inspect.h"
#include "host/run/text.h"

// A program that logs without end must not keep `pause` from being read.
enum { EVENTS_PER_TURN = 64 };

static void give_up(struct dap_adapter *adapter, const char *reason)
{
    dap_print(adapter, "stderr", "%s", reason);
    if (adapter->target->command)
        dap_close_session(adapter); // the command goes on to its next call
    else
        dap_end(adapter);
}

bool dap_resume(struct dap_adapter *adapter, struct motion motion, GError **error)
{
    if (!session_resume(adapter->session, &motion, error))
        return false;
    dap_forget_variables(adapter);
    return true;
}

void dap_report_continued(struct dap_adapter *adapter)
{
    struct dap_message *event = dap_event_create("continued");
    json_put_u64(event->body, "threadId", DAP_THREAD_ID);
    json_put_bool(event->body, "allThreadsContinued", true);
    dap_send(adapter, event);
}

static void move_on(struct dap_adapter *adapter, enum motion_kind kind)
{
    g_autoptr(GError) error = NULL;
    if (!dap_resume(adapter, (struct motion){.kind = kind}, &error))
        give_up(adapter, error->message);
    else if (adapter->target->wants_pause)
        session_interrupt(adapter->session);
}

static void print_at(struct dap_adapter *adapter, const char *category, const char *text,
                     const struct model_file *file, uint32_t line)
{
    struct dap_message *event = dap_output_create(category, text);
    if (file && line) {
        dap_put_source(adapter, event->body, "source", file, false);
        dap_put_position(adapter, event->body, file, line, 0);
    }
    dap_send(adapter, event);
}

static void report_output(struct dap_adapter *adapter, const struct event *event)
{
    bool is_from_program = event->output == OUTPUT_LOG || event->output == OUTPUT_DEBUG;
    g_autofree char *text =
        g_strconcat(event->output == OUTPUT_LOG ? "log: " : "", event->text, NULL);
    print_at(adapter, is_from_program ? "stdout" : "console", text, event->file, event->line);
}

// Counts the run, and closes its session. `end` is the one that it came to alone, or NULL.
static void conclude_run(struct dap_adapter *adapter, const struct launch_run *run,
                         const struct launch_outcome *end)
{
    struct dap_target *target = adapter->target;
    struct verdict verdict = verdict_of_session(run, adapter->session);
    if (end)
        verdict_add(&verdict, run, end);
    if (run_is_test(run)) {
        g_autofree char *text = verdict_text(run, suite_current_name(target->suite), &verdict);
        print_at(adapter, verdict.kind == VERDICT_PASSED ? "stdout" : "stderr", text,
                 dap_find_file(adapter, run->file), run->line);
    }
    if (run && target->suite && run == suite_current(target->suite))
        suite_conclude(target->suite, &verdict);
    if (target->last_verdict != VERDICT_FAILED)
        target->last_verdict = verdict.kind;
    dap_close_session(adapter);
}

static void report_exit(struct dap_adapter *adapter)
{
    const struct dap_target *target = adapter->target;
    const struct launch_plan *plan = target->plan;
    int code = target->last_verdict == VERDICT_FAILED;
    if (target->command) {
        if ((code = target->command_status) < 0)
            return;
    } else if (plan && plan->run_count > 0 && run_is_test(plan->runs)) {
        g_autofree char *summary = suite_summary(target->suite);
        dap_print(adapter, "stdout", "%s", summary);
        code = suite_exit_status(target->suite);
    } else if (target->last_verdict == VERDICT_UNFINISHED && (!plan || plan->run_count > 0)) {
        return; // a program that was left has no exit code
    }
    struct dap_message *event = dap_event_create("exited");
    json_put_i64(event->body, "exitCode", code);
    dap_send(adapter, event);
}

void dap_end(struct dap_adapter *adapter)
{
    struct dap_target *target = adapter->target;
    if (target && target->phase == PHASE_OVER)
        return;
    if (target) {
        if (adapter->session)
            conclude_run(adapter, dap_target_run(target), NULL);
        if (!target->command)
            finder_report_unused(target->plan ? target->plan->finder : target->finder);
        report_exit(adapter);
        dap_command_destroy(g_steal_pointer(&target->command));
        target->phase = PHASE_OVER;
    }
    dap_send(adapter, dap_event_create("terminated"));
}

void dap_next_call(struct dap_adapter *adapter)
{
    struct dap_target *target = adapter->target;
    const struct launch_run *run = dap_target_run(target);
    g_autoptr(GError) error = NULL;
    struct launch_outcome end;
    target->has_new_call = false;
    if (series_advance(target->series, target->live, &target->context, &end, &error)) {
        conclude_run(adapter, run, &end);
        dap_open_session(adapter, &error);
    }
    if (error)
        give_up(adapter, error->message);
}

static void print_call_end(struct dap_adapter *adapter)
{
    g_autoptr(run_record) record =
        run_record_so_far(adapter->session, NULL, NULL, RUN_CALLS | RUN_VALUES, NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    if (record)
        run_append_call_end(line, record);
    dap_print(adapter, "stdout", "%s", g_strchomp(line->str));
}

static void on_end(struct dap_adapter *adapter)
{
    if (adapter->target->command) {
        dap_close_session(adapter);
        return;
    }
    const struct launch_run *run = dap_target_run(adapter->target);
    const struct outcome *outcome = session_outcome(adapter->session);
    if (run && run->kind == LAUNCH_RUN_CALL && !outcome->failed) {
        print_call_end(adapter);
    } else if (!run_is_test(run)) {
        g_autofree char *name = text_one_line(run ? run->name : "the program");
        dap_print(adapter, outcome->failed ? "stderr" : "stdout", "%s %s (%" PRIu64 " gas)", name,
                  outcome->text, outcome->gas_used);
    }
    if (adapter->target->series && series_has_next(adapter->target->series)) {
        dap_next_call(adapter);
        return;
    }
    conclude_run(adapter, run, NULL);
    g_clear_pointer(&adapter->target->series, series_destroy);
    g_autoptr(GError) error = NULL;
    // Only tests follow each other outside a series.
    if (!run_is_test(dap_target_run(adapter->target)))
        dap_end(adapter);
    else if (!dap_open_session(adapter, &error))
        give_up(adapter, error->message);
}

static void explain_failure(struct dap_adapter *adapter, const struct failure *failure)
{
    const struct stack *stack = session_stack(adapter->session, NULL);
    const struct frame *frame = stack ? &stack->frames[stack->user_frame] : NULL;
    g_autofree char *backtrace = dap_console_result(adapter, "backtrace", NULL);
    g_autoptr(GString) text = g_string_new(failure->summary);
    if (failure->detail)
        g_string_append_printf(text, "\n%s", failure->detail);
    if (backtrace)
        g_string_append_printf(text, "\n%s", backtrace);
    print_at(adapter, "stderr", text->str, frame ? frame->file : NULL,
             frame ? frame->position.line : 0);
}

// Returns whether the editor wants to stop there.
static bool on_failure(struct dap_adapter *adapter, const struct failure *failure)
{
    const struct launch_run *run = dap_target_run(adapter->target);
    if (verdict_expects(run, failure))
        return dap_filter_is_on(adapter, FILTER_EXPECTED);
    explain_failure(adapter, failure);
    return dap_filter_is_on(adapter, failure->is_vm_panic ? FILTER_PANIC : FILTER_REVERT);
}

static const struct stop_kind {
    const char *reason, *description;
} stop_kinds[] = {
    [STOP_ENTRY] = {"entry", NULL},
    [STOP_STEP] = {"step", NULL},
    [STOP_BREAKPOINT] = {"breakpoint", NULL},
    [STOP_WATCHPOINT] = {"data breakpoint", NULL},
    [STOP_PAUSE] = {"pause", NULL},
    [STOP_FAILURE] = {"exception", NULL},
    [STOP_CALL] = {"contract call", "Paused on a contract call"},
    [STOP_LOG] = {"log", "Paused on a log"},
    [STOP_HISTORY_START] = {"entry", "Paused at the start of the run"},
};

static void report_stop(struct dap_adapter *adapter, const struct event *stop,
                        enum stop_reason reason)
{
    const struct stop_kind *kind = &stop_kinds[reason];
    const struct failure *failure = session_failure(adapter->session);
    const char *text = failure ? failure->summary : stop->text;
    struct dap_hit hit = dap_find_hit(adapter, stop->breakpoint);
    if ((reason == STOP_WATCHPOINT || reason == STOP_STEP) && stop->text)
        dap_print(adapter, "console", "%s", stop->text);

    struct dap_message *event = dap_event_create("stopped");
    bool is_hit = reason == STOP_BREAKPOINT && hit.reason;
    json_put_string(event->body, "reason", is_hit ? hit.reason : kind->reason);
    json_put_u64(event->body, "threadId", DAP_THREAD_ID);
    json_put_bool(event->body, "allThreadsStopped", true);
    if (kind->description)
        json_put_string(event->body, "description", kind->description);
    if (text)
        json_put_string(event->body, "text", text);
    if (hit.id) {
        json_begin_array(event->body, "hitBreakpointIds");
        json_put_u64(event->body, NULL, hit.id);
        json_end_array(event->body);
    }
    dap_send(adapter, event);

    const char *test = g_steal_pointer(&adapter->target->call.test);
    if (test)
        dap_print(adapter, "console", "Holding a call of %s", test);
    adapter->target->wants_pause = false;
    session_take_interrupt(adapter->session);
    dap_arm_breakpoints(adapter);
}

static void on_stop(struct dap_adapter *adapter, const struct event *stop)
{
    struct dap_target *target = adapter->target;
    dap_forget_variables(adapter);
    if (target->phase == PHASE_OPENING) {
        target->phase = PHASE_WAITING;
        return;
    }
    bool is_entry = target->phase == PHASE_SEEKING_ENTRY && stop->reason == STOP_STEP;
    target->phase = PHASE_DEBUGGING;
    const struct failure *failure = session_failure(adapter->session);
    if (stop->reason == STOP_FAILURE && failure && !on_failure(adapter, failure))
        move_on(adapter, MOTION_CONTINUE);
    else
        report_stop(adapter, stop, is_entry ? STOP_ENTRY : stop->reason);
}

// No statement of the user's is at the first instruction, so `stopOnEntry` steps to the first one.
static bool can_seek_entry(struct session *session)
{
    const struct stack *stack = session_stack(session, NULL);
    const struct code *code = stack ? stack->frames[0].code : NULL;
    return code && code->model && code->model->has_frames &&
           session_instruction_count(session) == 0;
}

static void begin(struct dap_adapter *adapter)
{
    struct dap_target *target = adapter->target;
    bool stops =
        target->stop_on_entry && (!target->plan || dap_target_run(target) == target->plan->runs);
    target->phase = PHASE_DEBUGGING;
    if (target->command && !adapter->session)
        return;
    target->stop_on_entry &= !target->command; // only its first call stops
    if (!target->is_attached && !adapter->session) {
        dap_print(adapter, "console", "there are no tests to run");
        dap_end(adapter);
    } else if (!stops) {
        move_on(adapter, MOTION_CONTINUE);
    } else if (can_seek_entry(adapter->session) ||
               (target->series && dap_target_run(target)->kind == LAUNCH_RUN_CALL)) {
        target->phase = PHASE_SEEKING_ENTRY;
        move_on(adapter, MOTION_STEP);
    } else {
        report_stop(adapter, &(struct event){.kind = EVENT_STOPPED}, STOP_ENTRY);
    }
}

static void on_event(struct dap_adapter *adapter, const struct event *event)
{
    switch (event->kind) {
    case EVENT_STOPPED:
        on_stop(adapter, event);
        break;
    case EVENT_ENDED:
        on_end(adapter);
        break;
    case EVENT_OUTPUT:
        report_output(adapter, event);
        break;
    case EVENT_BREAKPOINT_CHANGED:
        dap_report_breakpoint(adapter, event->breakpoint);
        break;
    case EVENT_LOST:
        give_up(adapter, event->text);
        break;
    }
}

// Returns whether a session has been opened on a call.
static bool follow_command(struct dap_adapter *adapter)
{
    struct dap_target *target = adapter->target;
    if (!target || !target->command || !adapter->is_configured)
        return false;
    target->command_status = dap_command_advance(target->command, adapter);
    if (target->command_status >= 0)
        dap_end(adapter);
    if (!target->command || adapter->session)
        return false;
    target->call = dap_command_waiting_call(target->command);
    g_autoptr(GError) error = NULL;
    if (target->call.plan && !dap_open_session(adapter, &error)) {
        dap_print(adapter, "stderr", "%s", error->message);
        target->call.plan = NULL;
        dap_command_release_call(target->command);
    }
    return adapter->session != NULL;
}

bool dap_advance(struct dap_adapter *adapter)
{
    for (int i = 0; i < EVENTS_PER_TURN; i++) {
        const struct event *event = adapter->session ? session_poll_event(adapter->session) : NULL;
        if (event)
            on_event(adapter, event);
        else if (adapter->target && adapter->target->phase == PHASE_WAITING &&
                 adapter->is_configured)
            begin(adapter);
        else if (!follow_command(adapter))
            return adapter->session && session_is_busy(adapter->session);
    }
    return true;
}
