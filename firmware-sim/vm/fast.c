// The fast path's loop; fast.h tells how it works.
#include "firmware-sim/vm/fast_ops.h"
#include "firmware-sim/vm/sequences.h"

// clang-format off
#define DISPATCH goto *handlers[at.op->handler];
#define TAKE(kind) \
    outcome = step_##kind(vm, &at); \
    if (outcome == LEFT) \
        goto leave; \
    if (outcome == JUMPED) \
        DISPATCH

// The handlers of a row are the entries of one piece of code.
#define ROW_ADDRESSES(name) &&name##_0, &&name##_1, &&name##_2, &&name##_3, &&name##_4,
#define ROW(name, steps) \
    name##_4: TAKE(SET) name##_3: TAKE(SET) name##_2: TAKE(SET) name##_1: TAKE(SET) \
    name##_0: steps DISPATCH

#define OP_ADDRESSES(kind) ROW_ADDRESSES(op_##kind)
#define OP_ROW(kind) ROW(op_##kind, TAKE(kind))
#define STEP(kind) TAKE(kind)
// clang-format on

// Each handler ends in a jump of its own, which lets the CPU predict the next from this one.
// NOLINTNEXTLINE(readability-function-size)
__attribute__((flatten)) uint64_t fast_run(struct vm *vm, const struct translated_code *code,
                                           uint64_t address, size_t index, uint64_t limit)
{
    // clang-format off
    static const void *const handlers[] = {
        [HANDLER_CHOOSE] = &&choose,
        [HANDLER_LEAVE] = &&leave,
        [HANDLER_WITH_PC] = &&with_pc,
        [FAST_SET * HANDLERS_IN_ROW] = PLAIN_OPS(OP_ADDRESSES) PLACED_OPS(OP_ADDRESSES)
#define RUN(name, steps) ROW_ADDRESSES(run_##name)
        RUNS
#undef RUN
    };
    // clang-format on
    uint64_t *reg = vm->now.reg;
    const uint64_t allowance =
        MIN(reg[REG_CGAS], COST_LIMIT) << COST_GAS_SHIFT | MIN(limit, COST_LIMIT);
    struct fast_state at = {
        .budget = allowance,
        .code = code,
        .address = address,
        .first_free = MAX(reg[REG_SSP], vm->watches.end),
        .last_word = reg[REG_SP] - 8,
        .frame = reg[FRAME_REGISTER],
    };
    enum op_result outcome = go_to(&at, code->ops + index, 0);
    if (outcome == LEFT)
        return 0;
    goto *handlers[at.op->handler];

    // clang-format off
    PLAIN_OPS(OP_ROW)
    PLACED_OPS(OP_ROW)
#define RUN(name, steps) ROW(run_##name, steps)
    RUNS
#undef RUN
        // clang-format on

        // An op has no cost until it is translated.
        choose : at.budget += at.op->cost;
    fast_translate(vm, code, (size_t)(at.op - code->ops));
    sequence_choose(code, (size_t)(at.op - code->ops));
    at.budget -= at.op->cost;
    if (at.budget & OVERDRAWN)
        goto leave;
    goto *handlers[at.op->handler];

with_pc:
    reg[REG_PC] = pc_of(&at);
    goto *handlers[(size_t)(code->kinds[at.op - code->ops] & ~FAST_READS_PC) * HANDLERS_IN_ROW];

leave:;
    uint64_t spent = allowance - (at.budget + at.op->cost);
    reg[REG_PC] = pc_of(&at);
    reg[REG_CGAS] -= spent >> COST_GAS_SHIFT;
    reg[REG_GGAS] -= spent >> COST_GAS_SHIFT;
    vm->now.steps += (uint32_t)spent;
    return (uint32_t)spent;
}
