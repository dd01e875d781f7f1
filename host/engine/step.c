// Turns a motion into traps on every instruction where it may end, so that the program runs at
// full speed in between.
//
// Sway has no recursion, so within one contract call an instruction belongs to one frame only, and
// "$fp is no higher than now" is the whole frame rule. The traps cover one compiled function and
// its return address; on reaching that, the plan is made again for the caller. A step into calls
// also traps the ways to its callees: see crossing.c.
#include "host/engine/floor_plan.h"
#include "host/engine/internal.h"
#include "host/engine/scope.h"
#include "host/engine/skip.h"
#include "host/engine/written.h"
#include "host/model/code.h"
#include "host/model/twins.h"

static void clear_statement_traps(struct session *session)
{
    link_clear_traps(session->link, TRAP_STEP);
    session->step.reach = REACH_PARTICULAR;
    session->step.count = 0;
}

static void clear_traps(struct session *session)
{
    clear_statement_traps(session);
    link_clear_traps(session->link, TRAP_FRAME_LEFT);
}

// Whether the step ends at a statement of `scope` that starts at the row.
static bool ends_at(const struct session *session, const struct code *code,
                    const struct model_row *row, uint32_t scope)
{
    const struct step *step = &session->step;
    const struct model *model = code->model;
    if (!row_starts_statement_in(model, row, scope))
        return false;
    struct model_position position = *model_position_in(model, row, scope);
    bool is_origin = code == step->code && scope == step->scope;
    // `next` leaves the line even if a whole loop is written on it.
    uint32_t line = is_origin ? written_stop_position(model, row, scope).line : 0;
    if (is_origin && (step->motion.kind == MOTION_UNTIL
                          ? line <= step->line
                          : step->motion.kind == MOTION_NEXT && line == step->line))
        return false;
    if (!step->enters_calls && !is_origin && !model_scope_holds(model, scope, step->scope))
        return false;
    return session->settings.library_depth || (is_origin && session->in_library) ||
           !scope_is_library(model, scope, position);
}

// Whether the scope, or one that it is inlined into, is skipped.
static bool is_skipped(const struct session *session, const struct code *code, uint32_t scope)
{
    for (; scope != MODEL_NONE; scope = scope_parent(code->model, scope)) {
        if (skips_cover(session, code, scope))
            return true;
    }
    return false;
}

// Statements of several frames can start at one instruction. Forwards they come outermost first,
// and backwards innermost first. `after` is the one that is shown already, if any.
static bool find_statement(const struct session *session, const struct code *code,
                           const struct model_row *row, const uint32_t *after, bool heeds_skips,
                           uint32_t *scope_ret)
{
    if (!row || !(row->flags & ROW_STATEMENT))
        return false;
    bool backwards = session->step.motion.backwards, found = false;
    FOR_EACH_SCOPE (scope, code->model, row) {
        bool is_passed = after && (backwards ? scope >= *after : scope <= *after);
        if (!is_passed && !(found && backwards) && ends_at(session, code, row, scope) &&
            !(heeds_skips && is_skipped(session, code, scope))) {
            *scope_ret = scope;
            found = true;
        }
    }
    return found;
}

static bool find_on_top(const struct session *session, const struct frame *top,
                        const uint32_t *after, uint32_t *scope_ret)
{
    return find_statement(session, top->code, frame_row(top, top->offset), after,
                          session->step.enters_calls, scope_ret);
}

// With no frame to tell which function runs, a statement of any that shares the code will do.
static bool may_end_at(const struct session *session, const struct code *code, uint32_t offset,
                       const struct frame *frame)
{
    uint32_t scope;
    if (frame)
        return find_statement(session, code, frame_row(frame, offset), NULL, false, &scope);
    const struct model_row *row;
    for (uint32_t i = 0; (row = model_nth_row(code->model, offset, i)); i++) {
        if (find_statement(session, code, row, NULL, false, &scope))
            return true;
    }
    return false;
}

// Adds them to the ranges, and traps all of those.
static void trap_statements(struct session *session, const struct code *code,
                            const struct floor_plan *function, const struct frame *frame,
                            GArray *ranges)
{
    for (guint i = 0; function && i < function->statements->len; i++) {
        uint32_t offset = g_array_index(function->statements, uint32_t, i);
        if (may_end_at(session, code, offset, frame))
            ranges_add(ranges, offset);
    }
    trap_instructions(session, TRAP_STEP, code, (struct link_range *)ranges->data, ranges->len,
                      frame);
}

static const struct code *present_code(struct session *session, uint32_t *offset_ret)
{
    uint64_t base = 0, pc = session_stop(session)->registers[REG_PC];
    const struct code *code = session_code_at(session, pc, &base);
    *offset_ret = (uint32_t)(pc - base);
    return code;
}

// Has the program stop at the next statement of any function, or before.
static void trap_any_statement(struct session *session)
{
    if (session->step.reach == REACH_ALL_CODE)
        return;
    clear_statement_traps(session);
    uint32_t offset;
    const struct code *code = present_code(session, &offset);
    const struct floor_plan *function;
    g_autoptr(GArray) ranges = ranges_create();
    if (crossing_plan(session, code, offset, &function, ranges)) {
        session->step.reach = REACH_FUNCTION;
        trap_statements(session, code, function, NULL, ranges);
        return;
    }
    session->step.reach = REACH_ALL_CODE;
    for (size_t i = 0; (code = session_nth_code(session, i)); i++) {
        if (code->model)
            trap_statements(session, code, floor_plan_whole(code->model), NULL,
                            g_array_set_size(ranges, 0));
    }
}

// Code that has jumped into loaded code is not returned to: the contract call returns instead.
static void trap_contract_return(struct session *session, const struct stack *stack, size_t index)
{
    uint64_t fp = stack->frames[index].registers.values[REG_FP];
    while (index < stack->count && stack->frames[index].registers.values[REG_FP] == fp)
        index++;
    if (index < stack->count && !session->step.motion.backwards)
        trap_at_call(session, TRAP_FRAME_LEFT, &stack->frames[index], false);
}

// Plans a step from `scope`, which lies in the same compiled function as frame `index`.
static void plan_statement(struct session *session, const struct stack *stack, size_t index,
                           uint32_t scope)
{
    struct step *step = &session->step;
    const struct frame *frame = &stack->frames[index];
    const struct frame *caller = stack_real_caller(stack, index);
    bool has_user_frame = false;
    for (size_t i = index; i < stack->count; i++)
        has_user_frame |= !stack->frames[i].is_library;
    step->code = frame->code;
    step->scope = scope;
    // Outside the user's code there is nothing to step over, and a line table shows no functions.
    step->enters_calls =
        step->motion.kind == MOTION_STEP || !frame->code->model->has_frames ||
        (!has_user_frame && !step->has_returned && !session->settings.library_depth);
    if (step->enters_calls) {
        trap_any_statement(session);
        // Code that has no object has no statements to trap.
        if (caller && caller->code && !caller->code->model)
            trap_at_call(session, TRAP_FRAME_LEFT, caller, step->motion.backwards);
        return;
    }
    if (frame->scope != MODEL_NONE) {
        g_autoptr(GArray) ranges = ranges_create();
        trap_statements(session, frame->code, floor_plan_at(frame->code->model, frame->offset),
                        frame, ranges);
    }
    trap_at_call(session, TRAP_FRAME_LEFT, caller, step->motion.backwards);
    trap_contract_return(session, stack, index);
}

// Traps the instructions that follow an inlined call. The caller's own lie among the callee's too,
// where they store its arguments, but those lead straight back into it.
static void trap_after_inlined(struct session *session, const struct frame *callee)
{
    const struct code *code = callee->code;
    const struct model *model = code->model;
    const struct model_scope *function = &model->scopes[model_root_of(model, callee->scope)];
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(struct link_range));
    bool leads_back = false;
    for (uint32_t offset = function->high; offset > function->low;) {
        offset -= INSTRUCTION_SIZE;
        const struct model_row *row = frame_row(callee, offset);
        struct instruction instruction = {0};
        code_instruction(code, offset, &instruction);
        if (model_scope_holds(model, callee->scope, row->scope)) {
            leads_back = offset != model->scopes[callee->scope].low;
            continue;
        }
        bool is_jump = opcode_is_jump(instruction.opcode) && !(row->flags & ROW_CALL);
        if (is_jump || row->flags & ROW_STATEMENT || row->kind == ROW_EPILOGUE)
            leads_back = false;
        if (!leads_back)
            ranges_add(ranges, offset);
    }
    trap_instructions(session, TRAP_STEP, code, (struct link_range *)ranges->data, ranges->len,
                      callee);
}

// Returns true if the program has left the callee already.
static bool plan_finish(struct session *session, const struct stack *stack, size_t index)
{
    struct step *step = &session->step;
    const struct frame *caller = &stack->frames[index], *callee = caller - 1;
    bool is_on_top = stack_real_caller(stack, 0) == stack_real_caller(stack, index);
    step->scope = caller->scope;
    step->call = is_on_top && session->finished != MODEL_NONE ? session->finished : caller->offset;
    if (callee->is_inlined) {
        const struct model_row *row = frame_row(callee, callee->offset);
        if (is_on_top &&
            !(row && model_scope_holds(callee->code->model, callee->scope, row->scope)))
            return true;
        trap_after_inlined(session, callee);
    }
    trap_at_call(session, TRAP_FRAME_LEFT, stack_real_caller(stack, index - 1), false);
    trap_contract_return(session, stack, index - 1);
    step->code = caller->code;
    return false;
}

static const struct conventions *conventions_of(const struct code *code)
{
    return code->model ? code->model->conventions : code_conventions(code->bytes, code->size);
}

static bool is_call(const struct code *code, uint32_t offset)
{
    struct instruction instruction;
    if (!code_instruction(code, offset, &instruction))
        return false;
    return instruction.opcode == OP_CALL ||
           code_is_call(conventions_of(code), code->bytes, code->size, offset);
}

// Whether a jump of the code leads to that offset.
static bool is_jump_target(const struct code *code, uint32_t target)
{
    const struct conventions *conventions = conventions_of(code);
    const struct floor_plan *function = code->model ? floor_plan_at(code->model, target) : NULL;
    uint32_t low = function ? function->low : 0, high = function ? function->high : code->size;
    for (uint32_t offset = low; offset < high; offset += INSTRUCTION_SIZE) {
        uint64_t reached;
        if (code_jump_target(conventions, code->bytes, code->size, offset, &reached) &&
            reached == target)
            return true;
    }
    return false;
}

static void plan_instruction(struct session *session, const struct frame *top, bool over_calls)
{
    struct step *step = &session->step;
    uint64_t now = session_stop(session)->count;
    bool backwards = step->motion.backwards;
    struct frame call = top ? *top : (struct frame){0};
    call.offset -= backwards ? INSTRUCTION_SIZE : 0;
    if (over_calls && call.code && is_call(call.code, call.offset) &&
        !(backwards && is_jump_target(call.code, call.offset + INSTRUCTION_SIZE)))
        trap_at_call(session, TRAP_STEP, &call, backwards);
    else
        step->count = backwards ? now - 1 : now + 1;
    step->by_instruction = true;
}

// The first frame from `index` outwards that is not folded, or the count if there is none.
static size_t first_shown(const struct stack *stack, size_t index)
{
    while (index < stack->count && stack->frames[index].is_folded)
        index++;
    return index;
}

static bool has_source(const struct frame *frame)
{
    return frame->code && frame->code->model;
}

// Plans a step that begins in frame `index`. Returns true if a statement of another frame starts
// at this very instruction.
static bool plan_from_frame(struct session *session, const struct stack *stack, size_t index,
                            uint32_t *scope_ret)
{
    struct step *step = &session->step;
    const struct frame *top = stack->frames, *frame = &stack->frames[index];
    // From within a statement, going back leads to its start.
    const struct model_row *row = frame_row(frame, frame->offset);
    bool is_within = session->finished != MODEL_NONE || !row ||
                     !row_starts_statement_in(frame->code->model, row, frame->scope) ||
                     stack_real_caller(stack, 0) != stack_real_caller(stack, index) ||
                     top->scope != frame->scope;
    step->line = step->motion.backwards && is_within ? 0 : frame->position.line;
    plan_statement(session, stack, index, frame->scope);
    if (!step->enters_calls && stack_real_caller(stack, 0) != stack_real_caller(stack, index))
        return false;
    if (session->finished == MODEL_NONE)
        return find_on_top(session, top, &top->scope, scope_ret);
    return !step->motion.backwards && find_on_top(session, top, NULL, scope_ret);
}

// Plans a motion by statements. Returns true if it only changes which frame is on top.
static bool plan_source(struct session *session, const struct stack *stack, size_t index,
                        struct arrival *arrival)
{
    struct step *step = &session->step;
    bool leaves = step->motion.kind == MOTION_FINISH;
    index = leaves ? first_shown(stack, index + 1) : index;
    while (leaves && !step->motion.backwards && index < stack->count &&
           stack->frames[index].is_loader)
        index = first_shown(stack, index + 1);
    if (index == stack->count)
        return false; // only the end lies beyond
    if (leaves && !step->motion.backwards) {
        *arrival = (struct arrival){
            .reason = STOP_STEP, .scope = stack->frames[index].scope, .has_finished = true};
        return plan_finish(session, stack, index);
    }
    if (has_source(&stack->frames[index]))
        return plan_from_frame(session, stack, index, &arrival->scope);
    if (leaves)
        trap_at_call(session, TRAP_FRAME_LEFT, &stack->frames[index], true);
    else
        plan_instruction(session, stack->frames, step->motion.kind != MOTION_STEP);
    return false;
}

bool step_begin(struct session *session, bool *arrived_ret, struct arrival *arrival_ret,
                GError **error)
{
    struct step *step = &session->step;
    clear_traps(session);
    *step = (struct step){.motion = step->motion, .scope = MODEL_NONE};
    enum motion_kind kind = step->motion.kind;
    if (kind == MOTION_CONTINUE || kind == MOTION_RESTART)
        return true;
    bool by_instruction = kind == MOTION_STEP_INSTRUCTION || kind == MOTION_NEXT_INSTRUCTION;
    skips_begin_step(session);
    if (session->state == SESSION_ENDED) {
        step->enters_calls = step->began_at_end = true;
        if (by_instruction || session->catalog.models->len == 0)
            plan_instruction(session, NULL, false);
        else
            trap_any_statement(session);
        return true;
    }
    if (!session_frame(session, step->motion.frame, error))
        return false;
    const struct stack *stack = session_stack_around(session, step->motion.frame, NULL);
    size_t index = first_shown(stack, step->motion.frame);
    *arrival_ret = (struct arrival){.reason = STOP_STEP};
    if (by_instruction)
        plan_instruction(session, stack->frames, kind == MOTION_NEXT_INSTRUCTION);
    else
        *arrived_ret = plan_source(session, stack, MIN(index, stack->count - 1), arrival_ret);
    return true;
}

// Whether `finish` has come to the function of the frame that it leads to.
static bool is_in_caller(const struct step *step, const struct frame *top)
{
    const struct model_row *row = top->code == step->code ? frame_row(top, top->offset) : NULL;
    return row && step->scope != MODEL_NONE &&
           model_root_of(top->code->model, row->scope) ==
               model_root_of(top->code->model, step->scope);
}

// Going back over calls from the end leads to the last statement of the outermost function.
static bool go_out_from_last_statement(struct session *session, const struct stack *stack,
                                       uint32_t *scope_ret)
{
    size_t outermost = stack->count;
    while (outermost > 0 &&
           (stack->frames[outermost - 1].is_library || !has_source(&stack->frames[outermost - 1])))
        outermost--;
    session->step.began_at_end = false;
    if (outermost == 0)
        return true;
    const struct frame *top = stack->frames;
    clear_traps(session);
    plan_statement(session, stack, outermost - 1, stack->frames[outermost - 1].scope);
    return stack_real_caller(stack, 0) == stack_real_caller(stack, outermost - 1) &&
           find_on_top(session, top, NULL, scope_ret);
}

// The function in which the step began is gone, so it goes on as a step of the caller's.
static bool go_on_in_caller(struct session *session, const struct stack *stack, uint32_t *scope_ret)
{
    const struct frame *top = stack->frames;
    if (!has_source(top))
        return true;
    // The frames that matter are those of the call, which is the instruction before.
    const struct model_row *call =
        frame_row(top, top->offset - (session->step.motion.backwards ? 0 : INSTRUCTION_SIZE));
    clear_traps(session);
    session->step.line = 0;
    session->step.has_returned = true;
    plan_statement(session, stack, 0, call ? call->scope : top->scope);
    return find_on_top(session, top, NULL, scope_ret);
}

// The outermost frame that is skipped, or the count if none is.
static size_t find_skipped(const struct session *session, const struct stack *stack)
{
    for (size_t i = stack->count; i-- > 0;) {
        if (skips_cover(session, stack->frames[i].code, stack->frames[i].scope))
            return i;
    }
    return stack->count;
}

// Runs at full speed to any instruction outside a skipped call, whatever that calls in turn.
static void leave_skipped(struct session *session, const struct stack *stack, size_t index)
{
    const struct frame *frame = &stack->frames[index];
    clear_traps(session);
    session->step.is_skipping = true;
    if (frame->is_inlined) {
        const struct model *model = frame->code->model;
        const struct model_scope *function = &model->scopes[model_root_of(model, frame->scope)];
        g_autoptr(GArray) outside = ranges_create();
        for (uint32_t offset = function->low; offset < function->high; offset += INSTRUCTION_SIZE) {
            const struct model_row *row = frame_row(frame, offset);
            if (!model_scope_holds(model, frame->scope, row->scope) ||
                (row->flags & ROW_STATEMENT && row->statement_scope < frame->scope))
                ranges_add(outside, offset);
        }
        trap_instructions(session, TRAP_FRAME_LEFT, frame->code, (struct link_range *)outside->data,
                          outside->len, frame);
    }
    trap_at_call(session, TRAP_FRAME_LEFT, stack_real_caller(stack, index),
                 session->step.motion.backwards);
    trap_contract_return(session, stack, index);
}

// A step into calls has come to a statement, or out of a skipped call.
static bool arrive_past_skips(struct session *session, const struct stack *stack,
                              uint32_t *scope_ret)
{
    size_t skipped = find_skipped(session, stack);
    bool is_on_top =
        skipped == stack->count || stack_real_caller(stack, skipped) == stack_real_caller(stack, 0);
    if (session->step.is_skipping)
        link_clear_traps(session->link, TRAP_FRAME_LEFT);
    session->step.is_skipping = false;
    if (is_on_top && find_on_top(session, stack->frames, NULL, scope_ret))
        return true;
    if (skipped < stack->count)
        leave_skipped(session, stack, skipped);
    else
        trap_any_statement(session);
    return false;
}

// Whether a step into calls may end here. If it has only come to other code, it is planned anew.
static bool follow_into_function(struct session *session, bool is_trapped, bool learned_code)
{
    struct step *step = &session->step;
    bool has_crossed = step->count != 0 && step->count == session_stop(session)->count;
    if (!is_trapped && !has_crossed && !learned_code)
        return false;
    if (learned_code)
        clear_statement_traps(session);
    uint32_t offset;
    const struct code *code = present_code(session, &offset);
    if ((is_trapped || has_crossed) && code && code->model &&
        may_end_at(session, code, offset, NULL))
        return true;
    trap_any_statement(session);
    return false;
}

static const struct stack *stack_for_arrival(struct session *session)
{
    bool needs_outermost = session->step.began_at_end || skip_at(session, 0);
    return needs_outermost ? session_stack(session, NULL) : session_stack_around(session, 0, NULL);
}

bool step_has_arrived(struct session *session, bool learned_code, struct arrival *arrival_ret)
{
    struct step *step = &session->step;
    const struct link_stop *stop = session_stop(session);
    bool at_statement = stop_hit(stop, TRAP_STEP), left = stop_hit(stop, TRAP_FRAME_LEFT);
    *arrival_ret = (struct arrival){.reason = STOP_STEP, .scope = MODEL_NONE};
    if (step->by_instruction) {
        bool has_count = step->count != 0 || stop->count == 0;
        return at_statement || (has_count && stop->count == step->count);
    }
    if (step->enters_calls && !step->is_skipping && !left)
        at_statement = follow_into_function(session, at_statement, learned_code);
    const struct stack *stack = at_statement || left ? stack_for_arrival(session) : NULL;
    if (!stack)
        return false;
    const struct frame *top = stack->frames;
    if (step->motion.kind == MOTION_FINISH && !step->motion.backwards) {
        arrival_ret->has_finished = is_in_caller(step, top);
        arrival_ret->scope = arrival_ret->has_finished ? step->scope : MODEL_NONE;
        return true;
    }
    if (step->began_at_end && step->motion.kind != MOTION_STEP)
        return go_out_from_last_statement(session, stack, &arrival_ret->scope);
    if (step->enters_calls && (!left || step->is_skipping))
        return arrive_past_skips(session, stack, &arrival_ret->scope);
    if (left)
        return go_on_in_caller(session, stack, &arrival_ret->scope);
    return find_on_top(session, top, NULL, &arrival_ret->scope);
}
