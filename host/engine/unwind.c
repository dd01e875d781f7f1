#include "host/engine/unwind.h"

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

void unwind_functions(struct session *session, struct registers registers, size_t limit,
                      GArray *activations)
{
    enum call_certainty certainty = CALL_KNOWN;
    while (certainty != CALL_NONE && activations->len < limit) {
        struct activation callee = {locate(session, &registers), certainty};
        g_array_append_val(activations, callee);
        certainty = unwind_function(session, &callee.frame, activations->len > 1, &registers);
        if (certainty == CALL_UNKNOWN) {
            g_array_append_vals(activations, &(struct activation){callee.frame, CALL_UNKNOWN}, 1);
            return;
        }
    }
}

GArray *unwind_all(struct session *session, size_t limit)
{
    GArray *activations = g_array_new(false, false, sizeof(struct activation));
    struct registers registers = {.known = UINT64_MAX};
    memcpy(registers.values, session_stop(session)->registers, sizeof registers.values);
    do {
        unwind_functions(session, registers, limit, activations);
        if (activations->len < limit)
            unwind_loaders(session, activations);
        registers = (struct registers){0};
    } while (activations->len < limit &&
             unwind_contract(session, &last_activation(activations)->frame, &registers));
    return activations;
}
