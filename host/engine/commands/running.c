// Commands that move the program, forwards and backwards.
#include "host/engine/commands/command.h"
#include "host/engine/origin.h"

// A command's variant is its motion, with this bit for the reverse.
enum { BACKWARDS = 0x100 };

// Tells whether the motion ended as planned.
static bool move(struct console *console, int variant, bool *stepped_ret, GError **error)
{
    struct session *session = console->session;
    struct motion motion = {.kind = variant & ~BACKWARDS, .backwards = variant & BACKWARDS};
    if (session_state(session) == SESSION_ENDED && !motion.backwards &&
        motion.kind != MOTION_RESTART)
        return error_fail(error, "the program has ended%s",
                          session_can_reverse(session)
                              ? "; `run` starts it again, and `reverse-next` goes back"
                              : "");
    // As in gdb, only `finish` and `until` start from the selected frame.
    if (motion.kind == MOTION_FINISH || motion.kind == MOTION_UNTIL)
        console_frame(console, &motion.frame, NULL);
    console->shows_instruction =
        motion.kind == MOTION_STEP_INSTRUCTION || motion.kind == MOTION_NEXT_INSTRUCTION;
    *stepped_ret = false;
    if (console->options.asynchronous)
        return session_resume(session, &motion, error);
    // At the end of one call, `continue` runs on in the next, and a step comes to its first
    // statement.
    for (bool moves = true; moves;) {
        if (!session_resume(console->session, &motion, error) ||
            !report_events(console, stepped_ret, error))
            return false;
        moves = session_state(console->session) == SESSION_ENDED;
        if (moves && !console_next_call(console, &moves, error))
            return false;
        motion =
            (struct motion){.kind = motion.kind == MOTION_CONTINUE ? MOTION_CONTINUE : MOTION_STEP};
    }
    return true;
}

static bool move_once(struct console *console, int variant, GError **error)
{
    bool stepped;
    return move(console, variant, &stepped, error);
}

static COMMAND(run_step)
{
    uint64_t count = 1;
    if (!parse_number(argument, "a count", &count, error))
        return false;
    if (count > 1 && console->options.asynchronous)
        return error_fail(error, "in an editor, %s takes one step at a time", self->name);
    for (bool stepped = true; stepped && count > 0; count--) {
        if (!move(console, self->variant, &stepped, error))
            return false;
        console->was_interrupted = console->last_reason == STOP_PAUSE;
    }
    return true;
}

static COMMAND(run_continue)
{
    uint64_t count = 1;
    if (!parse_number(argument, "a count", &count, error))
        return false;
    if (count > 1 && !breakpoint_find(console->session, console->last_hit))
        return error_fail(
            error,
            "`continue N` skips hits of the breakpoint here, but there is no breakpoint here");
    if (count > 1 && !breakpoint_ignore(console->session, console->last_hit, count - 1, error))
        return false;
    return move_once(console, self->variant, error);
}

// Runs until the location is reached or the frame returns.
static COMMAND(run_advance)
{
    if (!argument[0])
        return move_once(console, MOTION_UNTIL, error);
    struct breakpoint_request request = {.temporary = true};
    if (!console_frame(console, NULL, error) ||
        !parse_location(console, argument, &request.location, error))
        return false;
    const struct breakpoint *goal = breakpoint_add(console->session, &request, error);
    if (!goal)
        return false;
    unsigned id = console->hides_breakpoint = goal->id;
    bool moved = move_once(console, MOTION_FINISH, error);
    if (!console->options.asynchronous && breakpoint_find(console->session, id))
        breakpoint_delete(console->session, id, NULL);
    return moved;
}

// Goes back to the start if the program has left it, and then moves by the command's variant.
static COMMAND(run_afresh)
{
    if (session_instruction_count(console->session) > 0) {
        if (console->options.asynchronous)
            return move_once(console, MOTION_RESTART, error);
        console->is_quiet = true;
        bool restarted = move_once(console, MOTION_RESTART, error);
        console->is_quiet = false;
        if (!restarted)
            return false;
    }
    g_clear_pointer(&console->last_place, g_free);
    return move_once(console, self->variant, error);
}

static bool is_expression(struct console *console, const char *text)
{
    g_autoptr(expression) parsed = expression_parse(text, NULL);
    struct value_context *values = parsed ? console_values(console, NULL) : NULL;
    return values && (expression_assigns(parsed) || expression_evaluate(parsed, values, NULL));
}

// As in gdb, what is no method's call is printed as an expression.
static COMMAND(run_call)
{
    const struct console_options *options = &console->options;
    g_autoptr(GError) failure = NULL;
    if (options->add_call && options->add_call(options->user, argument, &failure))
        return options->asynchronous || (console_next_call(console, &(bool){false}, error) &&
                                         move_once(console, MOTION_CONTINUE, error));
    if (is_expression(console, argument)) {
        g_autofree char *line = g_strconcat("print ", argument, NULL);
        return console_execute(console, line, error);
    }
    if (!failure)
        return error_fail(error, "a program that was attached to takes no calls");
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

static COMMAND(run_origin)
{
    size_t frame;
    console->shows_instruction = false;
    return console_frame(console, &frame, error) &&
           session_go_to_origin(console->session, frame, argument, error) &&
           (console->options.asynchronous || console_report_events(console, error));
}

const struct command running_commands[] = {
    {"continue", "c", "[N]",
     "Run to a breakpoint, a failure or the end\nWith N, to the Nth hit from now of the breakpoint "
     "here.",
     .run = run_continue, .variant = MOTION_CONTINUE, .repeats = true},
    {"next", "n", "[N]", "Run to the next statement, over calls", .run = run_step,
     .variant = MOTION_NEXT, .repeats = true},
    {"step", "s", "[N]",
     "Run to the next statement, into calls\nThe standard library is stepped over, unless `set "
     "library on`.",
     .run = run_step, .variant = MOTION_STEP, .repeats = true},
    {"finish", "fin", NULL, "Run until the selected frame returns", .run = run_step,
     .variant = MOTION_FINISH, .repeats = true},
    {"until", "u advance", "[LOCATION]",
     "Run to a later line, and so out of a loop\nWith LOCATION, run there, or until the frame "
     "returns.",
     .run = run_advance, .takes = TAKES_LOCATION, .repeats = true},
    {"stepi", "si", "[N]", "Run one instruction", .run = run_step,
     .variant = MOTION_STEP_INSTRUCTION, .repeats = true},
    {"nexti", "ni", "[N]", "Run one instruction, over calls", .run = run_step,
     .variant = MOTION_NEXT_INSTRUCTION, .repeats = true},
    {"reverse-continue", "rc", NULL,
     "Go back to a breakpoint, or to the last write of a watched value", .run = run_step,
     .variant = MOTION_CONTINUE | BACKWARDS, .repeats = true},
    {"reverse-next", "rn", "[N]", "Go back a statement, over calls", .run = run_step,
     .variant = MOTION_NEXT | BACKWARDS, .repeats = true},
    {"reverse-step", "rs", "[N]", "Go back a statement, into calls", .run = run_step,
     .variant = MOTION_STEP | BACKWARDS, .repeats = true},
    {"reverse-finish", "rf", NULL, "Go back to the statement that called the selected frame",
     .run = run_step, .variant = MOTION_FINISH | BACKWARDS, .repeats = true},
    {"reverse-stepi", "rsi", "[N]", "Go back one instruction", .run = run_step,
     .variant = MOTION_STEP_INSTRUCTION | BACKWARDS, .repeats = true},
    {"reverse-nexti", "rni", "[N]", "Go back one instruction, over calls", .run = run_step,
     .variant = MOTION_NEXT_INSTRUCTION | BACKWARDS, .repeats = true},
    {"origin", NULL, "EXPRESSION",
     "Go back to the statement that last gave it its value\nIt is a variable, a part of one or a "
     "place in storage: `origin storage.balances[7]`.",
     .run = run_origin, .takes = TAKES_EXPRESSION},
    {"skip", NULL, "[[function|file|dependency] NAME | delete [N]]",
     "Keep `step` out of a function, a file or a dependency\nWith no name, out of the selected "
     "frame's function. Breakpoints there still stop.",
     .run = run_skip, .takes = TAKES_LOCATION},
    {"run", "r", NULL, "Run from the beginning", .run = run_afresh, .variant = MOTION_CONTINUE},
    {"start", "restart", NULL, "Run from the beginning to your first statement", .run = run_afresh,
     .variant = MOTION_STEP},
    {"call", NULL, "METHOD [ARGUMENT]...",
     "Call a contract's method, on the state that this run leaves\nThe run first comes to its end. "
     "The words and options are those of `fueldbg call`: `call deposit 7 1000 --coins 5`.",
     .run = run_call},
    {0},
};
