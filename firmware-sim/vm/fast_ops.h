// What each op of the fast path does. Only fast.c includes this.
#pragma once

#include "firmware-sim/vm/alu.h"
#include "firmware-sim/vm/fast.h"
#include "firmware-sim/vm/jump.h"
#include "firmware-sim/vm/memory.h"

// Set in the budget when its gas or its steps have gone below zero.
#define OVERDRAWN UINT64_C(0x8000000080000000)

// Everything that takes this is inlined into fast_run(), where its members are CPU registers.
struct fast_state {
    const struct fast_op *op;
    uint64_t budget; // what is left after the rest of the stretch
    const struct translated_code *code;
    uint64_t address; // of the code
    // Most accesses lie between these, and need no other check: $ssp, or past any watched memory,
    // and $sp less a word.
    uint64_t first_free, last_word;
    uint64_t frame; // the frame register
    uint64_t local; // what an op hands to those that it is joined with
};

#define INLINE G_ALWAYS_INLINE static inline

// With a sanitizer's checks in each of its handlers, fast_run() would take minutes to compile.
#if defined(__SANITIZE_ADDRESS__) || g_macro__has_feature(address_sanitizer)
#define INLINE_STEP G_NO_INLINE static
#else
#define INLINE_STEP INLINE
#endif

// An op that leaves has changed nothing. A plain one returns false for that.
enum op_result { LEFT, WENT_ON, JUMPED };
#define OP(name)                                                                                   \
    INLINE bool run_##name(struct vm *vm G_GNUC_UNUSED, struct fast_state *at G_GNUC_UNUSED,       \
                           const struct fast_op *op G_GNUC_UNUSED)
#define PLACED(name) INLINE_STEP enum op_result step_##name(struct vm *vm, struct fast_state *at)
#define REG(operand) vm->now.reg[op->operand]

INLINE bool compute(struct vm *vm, const struct fast_op *op, uint8_t opcode, uint64_t b, uint64_t c)
{
    struct alu_result result = alu(opcode, b, c);
    if (UNLIKELY(result.overflow) || UNLIKELY(result.undefined))
        return false;
    REG(a) = result.value;
    return true;
}

INLINE bool set_and_keep(struct vm *vm, const struct fast_op *op, uint64_t base, uint64_t *copy)
{
    uint64_t sum;
    if (UNLIKELY(__builtin_add_overflow(base, op->imm, &sum)))
        return false;
    REG(a) = *copy = sum;
    return true;
}

// For a size no greater than the smallest transaction, which lies below the stack.
INLINE bool ends_in_stack(const struct fast_state *at, uint64_t address, uint64_t size)
{
    return LIKELY(address <= at->last_word + 8 - size);
}

INLINE bool is_free_stack(const struct fast_state *at, uint64_t address, uint64_t size)
{
    return ends_in_stack(at, address, size) && LIKELY(address >= at->first_free);
}

INLINE bool can_write(const struct vm *vm, uint64_t address, uint64_t size)
{
    return vm_owns(vm, address, size) && !vm_may_be_watched(vm, address, size);
}

INLINE bool load(struct vm *vm, const struct fast_state *at, const struct fast_op *op,
                 uint64_t base, unsigned size)
{
    uint64_t address;
    if (UNLIKELY(__builtin_add_overflow(base, op->imm, &address)) ||
        (!ends_in_stack(at, address, size) && !vm_can_read(vm, address, size)))
        return false;
    REG(a) = load_big_endian(vm->memory + address, size);
    return true;
}

INLINE bool store(struct vm *vm, const struct fast_state *at, const struct fast_op *op,
                  uint64_t base, unsigned size)
{
    uint64_t address;
    if (UNLIKELY(__builtin_add_overflow(base, op->imm, &address)) ||
        (!is_free_stack(at, address, size) && !can_write(vm, address, size)))
        return false;
    store_big_endian(vm->memory + address, REG(b), size);
    return true;
}

INLINE bool copy(struct vm *vm, uint64_t to, uint64_t from, uint64_t size)
{
    if (!can_write(vm, to, size) || !vm_can_read(vm, from, size) || ranges_overlap(to, from, size))
        return false;
    memcpy(vm->memory + to, vm->memory + from, size);
    return true;
}

// A short value moves word by word, as the program wrote it: a wider load would have to wait for
// those stores. A long one has mostly been copied there.
INLINE bool copy_words(struct vm *vm, const struct fast_state *at, const struct fast_op *op,
                       uint64_t to, size_t count)
{
    uint64_t from = REG(b), size = 8 * count;
    if ((!is_free_stack(at, to, size) && !can_write(vm, to, size)) ||
        (!ends_in_stack(at, from, size) && !vm_can_read(vm, from, size)) ||
        ranges_overlap(to, from, size))
        return false;
    if (count > 3) {
        memcpy(vm->memory + to, vm->memory + from, size);
        return true;
    }
#pragma GCC unroll 3
    for (size_t i = 0; i < count; i++)
        memcpy(vm->memory + to + 8 * i, vm->memory + from + 8 * i, 8);
    return true;
}

INLINE uint64_t stack_top(const struct fast_state *at)
{
    return at->last_word + 8;
}

// Storing $sp first spares the rule a load, which would wait for the last store of it.
INLINE bool move_top(struct vm *vm, struct fast_state *at, bool grows, uint64_t size)
{
    vm->now.reg[REG_SP] = stack_top(at);
    if ((grows ? vm_grow_stack(vm, size) : vm_shrink_stack(vm, size)) != PANIC_NONE)
        return false;
    at->last_word += grows ? size : -size;
    return true;
}

// The registers from `a` on, and then register `c`: `b` bytes in all.
INLINE bool push_run(struct vm *vm, struct fast_state *at, const struct fast_op *op, size_t size)
{
    uint8_t *to = vm->memory + stack_top(at);
    const uint64_t *run = &REG(a), last = REG(c);
    if (vm_may_be_watched(vm, stack_top(at), size) || !move_top(vm, at, true, size))
        return false;
    for (size_t i = 0; i != size - 8; i += 8)
        store_big_endian(to + i, run[i / 8], 8);
    store_big_endian(to + size - 8, last, 8);
    return true;
}

INLINE bool pop_run(struct vm *vm, struct fast_state *at, const struct fast_op *op, size_t size)
{
    if (!move_top(vm, at, false, size))
        return false;
    const uint8_t *from = vm->memory + stack_top(at);
    uint64_t *run = &REG(a);
    for (size_t i = 0; i != size - 8; i += 8)
        run[i / 8] = load_big_endian(from + i, 8);
    REG(c) = load_big_endian(from + size - 8, 8);
    at->frame = vm->now.reg[FRAME_REGISTER];
    return true;
}

INLINE bool clear(struct vm *vm, uint64_t address, uint64_t size)
{
    if (!can_write(vm, address, size))
        return false;
    memset(vm->memory + address, 0, size);
    return true;
}

// clang-format off
#define BINARY(name) OP(name) { return compute(vm, op, OP_##name, REG(b), REG(c)); }
#define BOTH_FORMS(name) BINARY(name) OP(name##I) { return compute(vm, op, OP_##name, REG(b), op->imm); }
#define COPY(to, words) OP(COPY_##words) { return copy_words(vm, at, op, to, words); }
#define PUT(to, words) OP(PUT_##words) { return copy_words(vm, at, op, to, words); }
#define LOADS(name) OP(name) { return load(vm, at, op, REG(b), access_size(OP_##name)); }
#define STORES(name) OP(name) { return store(vm, at, op, REG(a), access_size(OP_##name)); }

BINARY(ADD) BOTH_FORMS(SUB) BOTH_FORMS(MUL) BOTH_FORMS(DIV) BOTH_FORMS(MOD)
BOTH_FORMS(AND) BOTH_FORMS(OR) BOTH_FORMS(XOR) BOTH_FORMS(SLL) BOTH_FORMS(SRL)
BINARY(EQ) BINARY(GT) BINARY(LT) BINARY(NOT)
LOADS(LB) LOADS(LQW) LOADS(LHW) LOADS(LW)
STORES(SB) STORES(SQW) STORES(SHW) STORES(SW)
COPY_SIZES(COPY, REG(a)) COPY_SIZES(PUT, at->local)

OP(SET) { return compute(vm, op, OP_ADD, REG(b), op->imm); }
OP(FRAME) { return set_and_keep(vm, op, REG(b), &at->frame); }
OP(LOCAL) { return set_and_keep(vm, op, at->frame, &at->local); }
OP(TO_INDEX) { at->local /= INSTRUCTION_SIZE; return true; }
OP(TO_LINK) { REG(a) = at->local + op->imm; return true; }
OP(LOAD) { return load(vm, at, op, at->frame, 8); }
OP(STORE) { return store(vm, at, op, at->frame, 8); }
OP(MCPI) { return copy(vm, REG(a), REG(b), op->imm); }
OP(MCLI) { return clear(vm, REG(a), op->imm); }
OP(CFEI) { return move_top(vm, at, true, op->imm); }
OP(CFSI) { return move_top(vm, at, false, op->imm); }
OP(PUSH) { return push_run(vm, at, op, op->b); }
OP(POP) { return pop_run(vm, at, op, op->b); }
OP(PUSH_ONE) { return push_run(vm, at, op, 8); }
OP(POP_ONE) { return pop_run(vm, at, op, 8); }
OP(NOOP) { return true; }
OP(FLAG) { return vm_set_flags(vm, REG(a)) == PANIC_NONE; }
// clang-format on

OP(POP_ANY)
{
    enum panic_reason reason = vm_pop(vm, op->a, op->imm, op->b);
    at->frame = vm->now.reg[FRAME_REGISTER];
    at->last_word = vm->now.reg[REG_SP] - 8;
    return reason == PANIC_NONE;
}

OP(PUSH_ANY)
{
    if (vm_may_be_watched(vm, stack_top(at), op->b) ||
        vm_push(vm, op->a, op->imm, op->b) != PANIC_NONE)
        return false;
    at->last_word += op->b;
    return true;
}

INLINE bool compare(struct vm *vm, const struct fast_op *op)
{
    uint64_t size = REG(d);
    if (!vm_can_read(vm, REG(b), size) || !vm_can_read(vm, REG(c), size))
        return false;
    REG(a) = memcmp(vm->memory + REG(b), vm->memory + REG(c), size) == 0;
    return true;
}

INLINE enum op_result go_on(struct fast_state *at)
{
    at->op++;
    return WENT_ON;
}

#define PLAIN_STEP(name)                                                                           \
    PLACED(name)                                                                                   \
    {                                                                                              \
        return LIKELY(run_##name(vm, at, at->op)) ? go_on(at) : LEFT;                              \
    }
PLAIN_OPS(PLAIN_STEP)
JOINED_OPS(PLAIN_STEP)

// A stretch has paid only the base price of an op whose size is in a register. A profile counts no
// more than that for it.
INLINE bool can_pay(const struct vm *vm, const struct fast_state *at, uint64_t gas)
{
    return gas == 0 || (!vm->profile && gas <= at->budget >> COST_GAS_SHIFT);
}

#define SIZED_STEP(name, size, action)                                                             \
    PLACED(name)                                                                                   \
    {                                                                                              \
        const struct fast_op *op = at->op;                                                         \
        uint64_t gas = gas_for_units(&vm->chain.gas[GAS_##name], size);                            \
        if (!can_pay(vm, at, gas) || !(action))                                                    \
            return LEFT;                                                                           \
        at->budget -= gas << COST_GAS_SHIFT;                                                       \
        return go_on(at);                                                                          \
    }
SIZED_STEP(MCP, REG(c), copy(vm, REG(a), REG(b), REG(c)))
SIZED_STEP(MCL, REG(b), clear(vm, REG(a), REG(b)))
SIZED_STEP(MEQ, REG(d), compare(vm, op))
SIZED_STEP(ALOC, REG(a), vm_grow_heap(vm, REG(a)) == PANIC_NONE)

INLINE uint64_t pc_of(const struct fast_state *at)
{
    return at->address + (uint64_t)(at->op - at->code->ops) * INSTRUCTION_SIZE;
}

PLACED(OFFSET)
{
    const struct fast_op *op = at->op;
    if (UNLIKELY(__builtin_sub_overflow(pc_of(at), vm->now.reg[REG_IS], &at->local)))
        return LEFT;
    REG(a) = at->local;
    return go_on(at);
}

// `unused` is what has been paid for the ops that the jump skips.
INLINE enum op_result go_to(struct fast_state *at, const struct fast_op *target, uint64_t unused)
{
    uint64_t budget = at->budget + unused - target->cost;
    if (UNLIKELY(budget & OVERDRAWN))
        return LEFT;
    at->budget = budget;
    at->op = target;
    return JUMPED;
}

INLINE enum op_result go_to_address(struct fast_state *at, uint64_t address, uint64_t unused)
{
    uint64_t offset = address - at->address;
    if (UNLIKELY(offset % INSTRUCTION_SIZE || offset / INSTRUCTION_SIZE >= at->code->length))
        return LEFT;
    return go_to(at, at->code->ops + offset / INSTRUCTION_SIZE, unused);
}

INLINE const struct fast_op *target_of(const struct fast_op *op)
{
    return (const struct fast_op *)((const char *)op + op->displacement);
}

INLINE enum op_result step_GOTO(struct vm *vm G_GNUC_UNUSED, struct fast_state *at)
{
    return go_to(at, target_of(at->op), 0);
}

PLACED(BRANCH)
{
    const struct fast_op *op = at->op;
    if (REG(a) != REG(b))
        return go_to(at, target_of(op), op[1].cost);
    return go_on(at);
}

PLACED(LAST_BRANCH)
{
    const struct fast_op *op = at->op;
    if (REG(a) != REG(b)) {
        vm->has_jumped = go_to(at, target_of(op), op[1].cost) == JUMPED;
        return LEFT;
    }
    return go_on(at);
}

PLACED(BRANCH_FROM_START)
{
    const struct fast_op *op = at->op;
    if (REG(a) != REG(b))
        return go_to_address(at, jump_address(JUMP_FROM_START, vm->now.reg[REG_IS], 0, op->imm),
                             op[1].cost);
    return go_on(at);
}

PLACED(JMP)
{
    const struct fast_op *op = at->op;
    return go_to_address(at, jump_address(JUMP_FROM_START, vm->now.reg[REG_IS], 0, REG(a)), 0);
}

PLACED(LINK)
{
    const struct fast_op *op = at->op;
    uint64_t link = pc_of(at) + INSTRUCTION_SIZE;
    if (step_GOTO(vm, at) == LEFT)
        return LEFT;
    REG(a) = link;
    return JUMPED;
}

PLACED(JAL)
{
    const struct fast_op *op = at->op;
    uint64_t link = pc_of(at) + INSTRUCTION_SIZE;
    if (go_to_address(at, saturating_add(REG(b), op->imm), 0) == LEFT)
        return LEFT;
    if (op->a != REG_ZERO)
        REG(a) = link;
    return JUMPED;
}
