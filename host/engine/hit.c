// Decides which of the breakpoints and watchpoints that the agent reports stop the program.
#include "common/text.h"
#include "host/engine/site_filter.h"
#include "host/engine/trigger.h"

// Fills in each `{expression}`. `{{` and `}}` are braces.
static void interpolate(struct value_context *context, const char *message, GString *out)
{
    for (const char *at = message; *at; at++) {
        const char *end = at[0] == '{' && at[1] != '{' ? strchr(at, '}') : NULL;
        if (!end) {
            g_string_append_c(out, *at);
            at += (*at == '{' || *at == '}') && at[1] == *at;
            continue;
        }
        g_autofree char *text = g_strndup(at + 1, end - at - 1);
        g_autoptr(GError) error = NULL;
        g_autoptr(expression) expression = expression_parse_query(text, &error);
        struct value *value = error ? NULL : expression_evaluate(expression, context, &error);
        if (value)
            value_format(value, NULL, out);
        else
            g_string_append_printf(out, "<%.*s>", (int)strcspn(error->message, "\n"),
                                   error->message);
        at = end;
    }
}

static void print_log_point(struct session *session, const struct breakpoint *breakpoint,
                            struct value_context *context)
{
    g_autoptr(GString) text = g_string_new(NULL);
    interpolate(context, breakpoint->request.log_message, text);
    session_emit(session, &(struct event){.kind = EVENT_OUTPUT,
                                          .output = OUTPUT_LOG_POINT,
                                          .breakpoint = breakpoint->id,
                                          .text = text->str,
                                          .file = breakpoint->file,
                                          .line = breakpoint->line});
}

// One that cannot be evaluated counts as true, so that the user sees what is wrong with it.
static bool condition_holds(struct session *session, const struct trigger *trigger,
                            struct value_context *context)
{
    g_autoptr(GError) error = NULL;
    struct value *value = expression_evaluate(trigger->condition, context, &error);
    bool truth = true;
    if (!value || !value_to_bool(value, &truth, &error))
        session_note(session, "cannot evaluate the condition of breakpoint %u: %.*s",
                     trigger->breakpoint.id, (int)strcspn(error->message, "\n"), error->message);
    return truth;
}

// Counts the hit, and tells whether it is one that stops. Going backwards, all do and none counts.
static bool count_hit(struct session *session, struct trigger *trigger, const struct link_hit *hit)
{
    if (session->step.motion.backwards)
        return true;
    uint64_t *hits = &trigger->breakpoint.hits;
    bool agent_counted = !trigger->host_counts && hit->hits > trigger->agent_hits;
    *hits += agent_counted ? hit->hits - trigger->agent_hits : 1;
    trigger->agent_hits = hit->hits;
    bool stops = hit_rule_skip(&trigger->rule, *hits - 1) == 0;
    if (!trigger->host_counts && hit_rule_skip(&trigger->rule, *hits) > 0)
        trigger_rearm(session, trigger);
    return stops;
}

// The frame that a breakpoint is in, among those at this instruction.
static bool find_site_frame(struct session *session, const struct trigger *trigger,
                            size_t *index_ret)
{
    const struct stack *stack = stack_innermost(session);
    for (size_t index = 0; stack && index < stack->count; index++) {
        const struct frame *frame = &stack->frames[index];
        for (size_t i = 0; frame->code && i < trigger->sites->len; i++) {
            const struct site *site = &g_array_index(trigger->sites, struct site, i);
            *index_ret = index;
            // Where it is not known which function runs, it may be the one that is meant.
            if (site->offset == frame->offset && site->model == frame->code->model &&
                (site->scope == frame->scope || frame->scope == MODEL_NONE) &&
                site_takes_its_side(site, frame))
                return true;
        }
        if (!frame->is_inlined)
            break;
    }
    return false;
}

static void hit_breakpoint(struct session *session, struct trigger *trigger,
                           const struct link_hit *hit, GArray *arrivals)
{
    size_t index = 0;
    if (!find_site_frame(session, trigger, &index))
        return;
    bool checks = trigger->condition && (trigger->host_counts || hit->faulted);
    bool logs = trigger->breakpoint.request.log_message;
    struct value_context *context = checks || logs ? session_values(session, index, NULL) : NULL;
    if ((checks && context && !condition_holds(session, trigger, context)) ||
        !count_hit(session, trigger, hit))
        return;
    struct arrival arrival = {.reason = STOP_BREAKPOINT,
                              .breakpoint = trigger->breakpoint.id,
                              .scope = session->snapshot.stack->frames[index].scope};
    if (!logs)
        g_array_append_val(arrivals, arrival);
    else if (context && !session->step.motion.backwards)
        print_log_point(session, &trigger->breakpoint, context);
}

struct watch_check {
    const struct trigger *trigger;
    bool holds;
};

static void check_watch(struct session *session, void *user)
{
    struct watch_check *check = user;
    struct value_frame frame = watch_pinned_frame(check->trigger->watch);
    g_autoptr(value_context) context = value_context_create(&frame);
    check->holds = condition_holds(session, check->trigger, context);
}

// The condition is about what the write leaves, and going backwards the stop comes before that.
static bool watch_condition_holds(struct session *session, const struct trigger *trigger)
{
    struct watch_check check = {trigger, true};
    if (session->step.motion.backwards)
        future_visit(session, 1, check_watch, &check);
    else
        check_watch(session, &check);
    return check.holds;
}

static void hit_watchpoint(struct session *session, struct trigger *trigger,
                           const struct link_hit *hit, GArray *arrivals)
{
    bool of_input = hit->id > TRAP_WATCH_INPUT;
    bool agent_checked = trigger->watch->is_filtered && !hit->faulted && !of_input;
    const char *change = watch_describe_change(session, trigger, of_input);
    if (!change)
        return;
    if (trigger->condition && !agent_checked && !watch_condition_holds(session, trigger))
        return;
    struct arrival arrival = {.reason = STOP_WATCHPOINT,
                              .breakpoint = trigger->breakpoint.id,
                              .scope = MODEL_NONE,
                              .text = change};
    if (count_hit(session, trigger, hit))
        g_array_append_val(arrivals, arrival);
}

static void leave_watched_frame(struct session *session, struct trigger *trigger, GArray *arrivals)
{
    if (watch_outlive_variables(session, trigger))
        return;
    g_autofree char *watched = text_one_line(trigger->breakpoint.watched);
    const char *text = arena_printf(
        session->snapshot.arena, "Watchpoint %u is deleted: the program has left the frame of %s.",
        trigger->breakpoint.id, watched);
    struct arrival arrival = {.reason = STOP_WATCHPOINT,
                              .breakpoint = trigger->breakpoint.id,
                              .scope = MODEL_NONE,
                              .text = text};
    // Once `main` has returned, there is nothing of the user's to stop in.
    const struct stack *stack = session_stack(session, NULL);
    if (stack && stack->frames[stack->user_frame].is_library)
        session_note(session, "%s", text);
    else if (trigger->breakpoint.enabled)
        g_array_append_val(arrivals, arrival);
    trigger_remove(session, trigger);
}

void hits_collect(struct session *session, GArray *arrivals)
{
    GArray *hits = session_stop(session)->hits;
    for (size_t i = 0; i < hits->len; i++) {
        const struct link_hit *hit = &g_array_index(hits, struct link_hit, i);
        uint32_t base = hit->id > TRAP_WATCH_INPUT   ? TRAP_WATCH_INPUT
                        : hit->id > TRAP_WATCH_FRAME ? TRAP_WATCH_FRAME
                                                     : 0;
        bool is_exit = base == TRAP_WATCH_FRAME;
        // It may have been deleted or disabled while the stop was on its way.
        struct trigger *trigger = trigger_find(session, hit->id - base);
        if (trigger && is_exit && trigger->watch)
            leave_watched_frame(session, trigger, arrivals);
        else if (trigger && trigger->breakpoint.enabled)
            (trigger->watch ? hit_watchpoint : hit_breakpoint)(session, trigger, hit, arrivals);
    }
}
