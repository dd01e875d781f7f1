// Unwinds compiled functions and contract calls, and expands the inlined calls in each.
#include "host/engine/internal.h"
#include "host/engine/scope.h"
#include "host/model/code.h"
#include "host/model/frame.h"

#define BIT(number) (UINT64_C(1) << (number))

// Which of the VM's own registers a function leaves as its caller had them.
static const uint64_t kept_registers = BIT(REG_ZERO) | BIT(REG_ONE) | BIT(REG_SSP) | BIT(REG_FP) |
                                       BIT(REG_HP) | BIT(REG_GGAS) | BIT(REG_CGAS) | BIT(REG_BAL) |
                                       BIT(REG_IS) | BIT(REG_FLAG);

static void set_register(struct registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= BIT(number);
}

static bool restore_register(struct session *session, struct registers *registers, unsigned number,
                             uint64_t address)
{
    registers->known |= BIT(number);
    registers->saved_at[number] = (uint32_t)address;
    return session_read_word(session, address, &registers->values[number]);
}

// Both of these leave $pc at the call.
static enum call_certainty unwind_function(struct session *session, const struct frame *callee,
                                           bool in_call, struct registers *caller_ret)
{
    const struct registers *registers = &callee->registers;
    struct frame_rule rule;
    if (!callee->code || !callee->code->model ||
        !frame_rule_at(callee->code->model, callee->offset, in_call, &rule) ||
        rule.returns == FRAME_OUTERMOST)
        return CALL_NONE;
    uint64_t sp = registers->values[rule.base_register] - rule.stack_size;
    if (!(registers->known & BIT(rule.base_register)) || sp > registers->values[REG_SP])
        return CALL_UNKNOWN;
    *caller_ret = *registers;
    const struct conventions *conventions = callee->code->model->conventions;
    caller_ret->known &= kept_registers | registers_kept_by_callee(conventions->registers);
    set_register(caller_ret, REG_SP, sp);
    for (unsigned number = 0; number < REG_COUNT; number++) {
        if (rule.saved & BIT(number) &&
            !restore_register(session, caller_ret, number, sp + frame_saved_offset(&rule, number)))
            return CALL_UNKNOWN;
    }
    uint64_t call = call_of_return_address(conventions, registers->values[rule.return_register],
                                           registers->values[REG_IS]);
    bool is_lost =
        rule.returns == FRAME_RETURN_LOST || !(registers->known & BIT(rule.return_register));
    enum call_certainty certainty =
        is_lost ? find_lost_call(session, callee, caller_ret, &call) : CALL_KNOWN;
    set_register(caller_ret, REG_PC, call);
    // A frame that leads to itself would never end.
    return call == registers->values[REG_PC] ? CALL_UNKNOWN : certainty;
}

static bool unwind_contract(struct session *session, const struct frame *callee,
                            struct registers *caller_ret)
{
    uint64_t fp = callee->registers.values[REG_FP];
    if (fp == 0)
        return false;
    for (unsigned number = 0; number < REG_COUNT; number++) {
        if (!restore_register(session, caller_ret, number, fp + CALL_FRAME_REGISTERS + 8 * number))
            return false;
    }
    // The heap and the transaction's gas are shared, so these are never restored.
    caller_ret->values[REG_HP] = callee->registers.values[REG_HP];
    caller_ret->values[REG_GGAS] = callee->registers.values[REG_GGAS];
    return caller_ret->values[REG_FP] < fp;
}

static struct frame locate(struct session *session, const struct registers *registers)
{
    struct frame frame = {
        .scope = MODEL_NONE, .position.file = MODEL_NONE, .registers = *registers};
    frame.code = session_code_at(session, registers->values[REG_PC], &frame.base);
    frame.offset = (uint32_t)(registers->values[REG_PC] - frame.base);
    uint64_t fp = registers->values[REG_FP];
    frame.in_contract =
        fp != 0 && session_read_memory(session, fp + CALL_FRAME_CONTRACT, frame.contract.bytes,
                                       sizeof frame.contract) == sizeof frame.contract;
    return frame;
}

// Appends the frames that the source has at an instruction, from `top_scope` outwards.
static void expand(GArray *frames, struct frame frame, uint32_t offset, uint32_t top_scope)
{
    const struct model_row *row = code_row(frame.code, offset);
    if (!row) {
        g_array_append_val(frames, frame);
        return;
    }
    const struct model *model = frame.code->model;
    FOR_EACH_SCOPE (scope, model, row) {
        if (scope != MODEL_NONE && scope > top_scope)
            continue;
        frame.scope = scope;
        frame.position = *model_position_in(model, row, scope);
        frame.function = scope == MODEL_NONE ? NULL : model_function_of(model, scope)->name;
        frame.file = frame.position.file == MODEL_NONE ? NULL : &model->files[frame.position.file];
        frame.is_inlined = scope_parent(model, scope) != MODEL_NONE;
        frame.is_library = scope_is_library(model, scope, frame.position);
        g_array_append_val(frames, frame);
    }
}

// Stands for callers whose position is not known, so that no gap in a backtrace goes unseen.
static void append_vague(GArray *frames, struct frame frame, bool knows_function)
{
    const struct model *model = frame.code->model;
    if (knows_function)
        frame.function = model_function_of(
                             model, model_root_of(model, code_row(frame.code, frame.offset)->scope))
                             ->name;
    frame.code = NULL;
    frame.registers.known = 0;
    g_array_append_val(frames, frame);
}

// Returns the innermost frame that is left unfolded.
static size_t fold(const struct session *session, struct frame *frames, size_t count)
{
    size_t first_own = 0;
    while (first_own < count && frames[first_own].is_library)
        first_own++;
    if (session->settings.library_depth || first_own == count)
        return 0;
    size_t first_shown = session->in_library ? 0 : first_own;
    for (size_t i = 0; i < count; i++)
        frames[i].is_folded = frames[i].is_library && (i < first_shown || i > first_own);
    return first_shown;
}

static const struct stack *unwind(struct session *session)
{
    GArray *frames = g_array_new(false, false, sizeof(struct frame));
    struct registers registers = {.known = UINT64_MAX};
    memcpy(registers.values, session_stop(session)->registers, sizeof registers.values);
    enum call_certainty certainty = CALL_KNOWN;
    for (bool in_call = false; frames->len < STACK_FRAME_LIMIT; in_call = true) {
        struct frame frame = locate(session, &registers);
        if (certainty == CALL_IN_FUNCTION)
            append_vague(frames, frame, true);
        else if (in_call)
            expand(frames, frame, frame.offset, MODEL_NONE);
        else
            expand(frames, frame,
                   session->finished == MODEL_NONE ? frame.offset : session->finished,
                   session->top_scope);
        certainty = unwind_function(session, &frame, in_call, &registers);
        if (certainty == CALL_UNKNOWN)
            append_vague(frames, frame, false);
        if ((certainty == CALL_NONE || certainty == CALL_UNKNOWN) &&
            !unwind_contract(session, &frame, &registers))
            break;
    }
    struct stack *stack = ARENA_NEW(session->snapshot.arena, struct stack, 1);
    stack->count = frames->len;
    stack->user_frame = fold(session, (struct frame *)frames->data, frames->len);
    stack->frames = arena_adopt_array(session->snapshot.arena, frames);
    return stack;
}

const struct stack *session_stack(struct session *session, GError **error)
{
    if (!session_check_stopped(session, error))
        return NULL;
    if (!session->snapshot.stack)
        session->snapshot.stack = unwind(session);
    return session->snapshot.stack;
}

const struct frame *session_frame(struct session *session, size_t index, GError **error)
{
    const struct stack *stack = session_stack(session, error);
    if (stack && index >= stack->count)
        return error_null(error, "there is no frame %zu", index);
    return stack ? &stack->frames[index] : NULL;
}

const struct frame *stack_real_caller(const struct stack *stack, size_t index)
{
    while (index < stack->count && stack->frames[index].is_inlined)
        index++;
    return index + 1 < stack->count ? &stack->frames[index + 1] : NULL;
}
