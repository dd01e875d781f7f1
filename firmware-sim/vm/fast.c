// The fast path's ops and its loop; fast.h tells how it works.
#include "firmware-sim/vm/fast.h"

#include "firmware-sim/vm/alu.h"
#include "firmware-sim/vm/jump.h"
#include "firmware-sim/vm/memory.h"

// Set in the budget when its gas or its steps have gone below zero.
#define OVERDRAWN UINT64_C(0x8000000080000000)

// Everything that takes this is inlined into fast_run(), where its members are CPU registers.
struct place {
    const struct fast_op *op;
    uint64_t budget; // what is left after the rest of the stretch
    const struct code *code;
    uint64_t address; // of the code
};

#define INLINE G_ALWAYS_INLINE static inline

// With a sanitizer's checks in each of its handlers, fast_run() would take minutes to compile.
#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#define INLINE_STEP G_NO_INLINE static
#else
#define INLINE_STEP INLINE
#endif

// An op returns false, having changed nothing, in order to leave.
#define OP(name) INLINE bool run_##name(struct vm *vm, const struct fast_op *op)
#define JUMP(name) INLINE_STEP bool step_##name(struct vm *vm, struct place *at)
#define REG(operand) vm->now.reg[op->operand]

INLINE bool compute(struct vm *vm, const struct fast_op *op, uint8_t opcode, uint64_t b, uint64_t c)
{
    struct alu_result result = alu(opcode, b, c);
    if (UNLIKELY(result.overflow) || UNLIKELY(result.undefined))
        return false;
    REG(a) = result.value;
    return true;
}

INLINE bool load(struct vm *vm, const struct fast_op *op, unsigned size)
{
    uint64_t address;
    if (UNLIKELY(__builtin_add_overflow(REG(b), op->imm, &address)) ||
        !vm_can_read(vm, address, size))
        return false;
    REG(a) = load_big_endian(vm->memory + address, size);
    return true;
}

INLINE bool can_write(const struct vm *vm, uint64_t address, uint64_t size)
{
    return vm_owns(vm, address, size) && !vm_may_be_watched(vm, address, size);
}

INLINE bool store(struct vm *vm, const struct fast_op *op, unsigned size)
{
    uint64_t address;
    if (UNLIKELY(__builtin_add_overflow(REG(a), op->imm, &address)) ||
        !can_write(vm, address, size))
        return false;
    store_big_endian(vm->memory + address, REG(b), size);
    return true;
}

INLINE bool can_copy(const struct vm *vm, uint64_t to, uint64_t from, uint64_t size)
{
    return can_write(vm, to, size) && vm_can_read(vm, from, size) &&
           !ranges_overlap(to, from, size);
}

INLINE bool copy(struct vm *vm, uint64_t to, uint64_t from, uint64_t size)
{
    if (!can_copy(vm, to, from, size))
        return false;
    memcpy(vm->memory + to, vm->memory + from, size);
    return true;
}

// Word by word, as the program wrote them: a wider load would have to wait for those stores.
INLINE bool copy_words(struct vm *vm, uint64_t to, uint64_t from, size_t count)
{
    if (!can_copy(vm, to, from, 8 * count))
        return false;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        memcpy(vm->memory + to + 8 * i, vm->memory + from + 8 * i, 8);
    return true;
}

INLINE bool clear(struct vm *vm, uint64_t address, uint64_t size)
{
    if (!can_write(vm, address, size))
        return false;
    memset(vm->memory + address, 0, size);
    return true;
}

// A stretch has paid only the base price of an op whose size is in a register.
INLINE bool is_prepaid(const struct vm *vm, enum gas_item item, uint64_t size)
{
    return LIKELY(gas_for_units(&vm->chain.gas[item], size) == 0);
}

// clang-format off
#define BINARY(name) OP(name) { return compute(vm, op, OP_##name, REG(b), REG(c)); }
#define BOTH_FORMS(name) BINARY(name) OP(name##I) { return compute(vm, op, OP_##name, REG(b), op->imm); }
#define LOAD(name) OP(name) { return load(vm, op, access_size(OP_##name)); }
#define STORE(name) OP(name) { return store(vm, op, access_size(OP_##name)); }

BOTH_FORMS(ADD) BOTH_FORMS(SUB) BOTH_FORMS(MUL) BOTH_FORMS(DIV) BOTH_FORMS(MOD)
BOTH_FORMS(AND) BOTH_FORMS(OR) BOTH_FORMS(XOR) BOTH_FORMS(SLL) BOTH_FORMS(SRL)
BINARY(EQ) BINARY(GT) BINARY(LT) BINARY(NOT) BINARY(MOVE)
LOAD(LB) LOAD(LQW) LOAD(LHW) LOAD(LW)
STORE(SB) STORE(SQW) STORE(SHW) STORE(SW)

OP(MOVI) { return compute(vm, op, OP_MOVI, op->imm, 0); }
OP(COPY_WORD) { return copy_words(vm, REG(a), REG(b), 1); }
OP(COPY_PAIR) { return copy_words(vm, REG(a), REG(b), 2); }
OP(COPY_TRIPLE) { return copy_words(vm, REG(a), REG(b), 3); }
OP(COPY_QUAD) { return copy_words(vm, REG(a), REG(b), 4); }
OP(MCPI) { return copy(vm, REG(a), REG(b), op->imm); }
OP(MCP) { return is_prepaid(vm, GAS_MCP, REG(c)) && copy(vm, REG(a), REG(b), REG(c)); }
OP(MCLI) { return clear(vm, REG(a), op->imm); }
OP(MCL) { return is_prepaid(vm, GAS_MCL, REG(b)) && clear(vm, REG(a), REG(b)); }
OP(ALOC) { return is_prepaid(vm, GAS_ALOC, REG(a)) && vm_grow_heap(vm, REG(a)) == PANIC_NONE; }
OP(CFEI) { return vm_grow_stack(vm, op->imm) == PANIC_NONE; }
OP(CFSI) { return vm_shrink_stack(vm, op->imm) == PANIC_NONE; }
OP(POP) { return vm_pop(vm, op->a, op->imm, op->b) == PANIC_NONE; }
OP(FLAG) { return vm_set_flags(vm, REG(a)) == PANIC_NONE; }
// clang-format on

INLINE bool run_NOOP(struct vm *vm G_GNUC_UNUSED, const struct fast_op *op G_GNUC_UNUSED)
{
    return true;
}

OP(MEQ)
{
    uint64_t size = REG(d);
    if (!is_prepaid(vm, GAS_MEQ, size) || !vm_can_read(vm, REG(b), size) ||
        !vm_can_read(vm, REG(c), size))
        return false;
    REG(a) = memcmp(vm->memory + REG(b), vm->memory + REG(c), size) == 0;
    return true;
}

OP(PUSH)
{
    return !vm_may_be_watched(vm, vm->now.reg[REG_SP], op->b) &&
           vm_push(vm, op->a, op->imm, op->b) == PANIC_NONE;
}

#define STEP(name)                                                                                 \
    JUMP(name)                                                                                     \
    {                                                                                              \
        if (!run_##name(vm, at->op))                                                               \
            return false;                                                                          \
        at->op++;                                                                                  \
        return true;                                                                               \
    }
FUSED_OPS(STEP)
OTHER_OPS(STEP)

INLINE uint64_t pc_of(const struct place *at)
{
    return at->address + (uint64_t)(at->op - at->code->ops) * INSTRUCTION_SIZE;
}

// `unused` is what has been paid for the ops that the jump skips.
INLINE bool go_to(struct place *at, const struct fast_op *target, uint64_t unused)
{
    uint64_t budget = at->budget + unused - target->cost;
    if (UNLIKELY(budget & OVERDRAWN))
        return false;
    at->budget = budget;
    at->op = target;
    return true;
}

INLINE bool go_to_address(struct place *at, uint64_t address, uint64_t unused)
{
    uint64_t offset = address - at->address;
    if (UNLIKELY(offset % INSTRUCTION_SIZE || offset / INSTRUCTION_SIZE >= at->code->length))
        return false;
    return go_to(at, at->code->ops + offset / INSTRUCTION_SIZE, unused);
}

INLINE const struct fast_op *target_of(const struct fast_op *op)
{
    return (const struct fast_op *)((const char *)op + op->displacement);
}

INLINE bool step_GOTO(struct vm *vm G_GNUC_UNUSED, struct place *at)
{
    return go_to(at, target_of(at->op), 0);
}

JUMP(BRANCH)
{
    const struct fast_op *op = at->op;
    if (REG(a) != REG(b))
        return go_to(at, target_of(op), op[1].cost);
    at->op++;
    return true;
}

JUMP(LAST_BRANCH)
{
    const struct fast_op *op = at->op;
    if (REG(a) != REG(b)) {
        vm->has_jumped = go_to(at, target_of(op), op[1].cost);
        return false;
    }
    at->op++;
    return true;
}

JUMP(BRANCH_FROM_START)
{
    const struct fast_op *op = at->op;
    if (REG(a) != REG(b))
        return go_to_address(at, jump_address(JUMP_FROM_START, vm->now.reg[REG_IS], 0, op->imm),
                             op[1].cost);
    at->op++;
    return true;
}

JUMP(JMP)
{
    const struct fast_op *op = at->op;
    return go_to_address(at, jump_address(JUMP_FROM_START, vm->now.reg[REG_IS], 0, REG(a)), 0);
}

JUMP(LINK)
{
    const struct fast_op *op = at->op;
    uint64_t link = pc_of(at) + INSTRUCTION_SIZE;
    if (!step_GOTO(vm, at))
        return false;
    REG(a) = link;
    return true;
}

JUMP(JAL)
{
    const struct fast_op *op = at->op;
    uint64_t link = pc_of(at) + INSTRUCTION_SIZE;
    if (!go_to_address(at, saturating_add(REG(b), op->imm), 0))
        return false;
    if (op->a != REG_ZERO)
        REG(a) = link;
    return true;
}

#define ADDRESS(name) &&handle_##name,
#define PAIR_ADDRESS(first, second) &&handle_##first##_##second,
#define PAIR_ADDRESSES(first) PAIR_ENDS(PAIR_ADDRESS, first)

#define TAKE(name)                                                                                 \
    if (!step_##name(vm, &at))                                                                     \
        goto leave;
#define HANDLER(name) handle_##name : TAKE(name) goto *handlers[at.op->handler];
#define PAIR_HANDLER(first, second)                                                                \
    handle_##first##_##second : TAKE(first) TAKE(second) goto *handlers[at.op->handler];
#define PAIR_HANDLERS(first) PAIR_ENDS(PAIR_HANDLER, first)

// Each handler ends in a jump of its own, which lets the CPU predict the next from this one.
// NOLINTNEXTLINE(readability-function-size)
__attribute__((flatten)) uint64_t fast_run(struct vm *vm, const struct code *code, uint64_t address,
                                           size_t index, uint64_t limit)
{
    // clang-format off
    static const void *const handlers[] = {
        FUSED_OPS(ADDRESS) JUMP_OPS(ADDRESS) OTHER_OPS(ADDRESS)
        &&leave,
        &&with_pc,
        FUSED_OPS(PAIR_ADDRESSES)
    };
    // clang-format on
    uint64_t *reg = vm->now.reg;
    const uint64_t allowance =
        MIN(reg[REG_CGAS], COST_LIMIT) << COST_GAS_SHIFT | MIN(limit, COST_LIMIT);
    struct place at = {.budget = allowance, .code = code, .address = address};
    if (!go_to(&at, code->ops + index, 0))
        return 0;
    goto *handlers[at.op->handler];

    FUSED_OPS(HANDLER)
    JUMP_OPS(HANDLER)
    OTHER_OPS(HANDLER)
    FUSED_OPS(PAIR_HANDLERS)

with_pc:
    reg[REG_PC] = pc_of(&at);
    goto *handlers[code->kinds[at.op - code->ops] & ~FAST_READS_PC];

leave:;
    uint64_t spent = allowance - (at.budget + at.op->cost);
    reg[REG_PC] = pc_of(&at);
    reg[REG_CGAS] -= spent >> COST_GAS_SHIFT;
    reg[REG_GGAS] -= spent >> COST_GAS_SHIFT;
    vm->now.steps += (uint32_t)spent;
    return (uint32_t)spent;
}
