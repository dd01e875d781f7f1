// The loop that takes turns between the fast path and single instructions, and stops for events.
#include "common/bytes.h"
#include "firmware-sim/vm/fast.h"
#include "firmware-sim/vm/ops.h"
#include "firmware-sim/vm/profile.h"

enum { ALWAYS_STOP = VM_EVENT_LIMIT | VM_EVENT_TRAP | VM_EVENT_WATCH | VM_EVENT_END };

// The instruction at $pc. `code` is NULL if it is not one of a piece of code.
struct position {
    const struct vm_mapping *mapping;
    struct translated_code *code;
    size_t index;
};

static inline struct position locate(const struct vm *vm)
{
    struct position at = {.mapping = vm_find_mapping(vm)};
    if (at.mapping && mapping_index(at.mapping, vm->now.reg[REG_PC], &at.index))
        at.code = code_of(at.mapping->code);
    return at;
}

static inline uint8_t traps_at(const struct position *at)
{
    return at->code && at->code->traps ? (uint8_t)at->code->traps[at->index] : 0;
}

// Returns whether it ran anything.
static inline bool run_fast(struct vm *vm, const struct position *at, uint64_t limit)
{
    struct translated_code *code = at->code;
    // One instruction is quicker by itself.
    if (limit == 1 || !code || at->mapping->size != code->public.size || at->mapping->patched ||
        (vm->now.reg[REG_OF] | vm->now.reg[REG_ERROR]) != 0)
        return false;
    if (!code->ops)
        fast_prepare(code);
    if (code->kinds[at->index] == FAST_LEAVE)
        return false;
    vm->has_jumped = false;
    uint64_t steps = fast_run(vm, code, at->mapping->address, at->index, limit);
    if (vm->profile && steps > 0)
        profile_stretch(vm->profile, code, at->index, steps, vm->has_jumped);
    return steps > 0;
}

static enum panic_reason fetch(const struct vm *vm, uint32_t *word_ret)
{
    const uint64_t *reg = vm->now.reg;
    TRY(vm_check_read(vm, reg[REG_PC], INSTRUCTION_SIZE));
    *word_ret = load_be32(vm->memory + reg[REG_PC]);
    bool executable = reg[REG_PC] >= reg[REG_IS] && reg[REG_PC] < reg[REG_SSP];
    return executable ? PANIC_NONE : PANIC_MEMORY_NOT_EXECUTABLE;
}

// Puts the gas back for the debugger to see; vm_complete_failure() takes it again.
static void hold_failure(struct vm *vm, uint32_t word, bool is_step, uint64_t ggas, uint64_t cgas)
{
    uint64_t *reg = vm->now.reg;
    struct pending_failure *failure = &vm->now.failure;
    failure->word = word;
    failure->is_step = is_step;
    failure->ggas = reg[REG_GGAS];
    failure->cgas = reg[REG_CGAS];
    reg[REG_GGAS] = ggas;
    reg[REG_CGAS] = cgas;
    vm->events = VM_EVENT_FAILURE;
}

static void run_one(struct vm *vm)
{
    uint64_t *reg = vm->now.reg;
    uint64_t pc = reg[REG_PC], ggas = reg[REG_GGAS], cgas = reg[REG_CGAS];
    uint32_t word = 0;
    enum panic_reason reason = fetch(vm, &word);
    bool fetched = reason == PANIC_NONE;
    if (fetched) {
        vm->next_pc = pc + INSTRUCTION_SIZE;
        reason = vm->profile ? profile_execute(vm, word) : vm_execute(vm, word);
    }
    if (UNLIKELY(reason != PANIC_NONE))
        vm_fail(vm, (struct vm_failure){.kind = VM_FAILURE_PANIC, .reason = reason});
    if (UNLIKELY(vm->now.failing)) {
        hold_failure(vm, word, fetched, ggas, cgas);
        return;
    }
    reg[REG_PC] = vm->next_pc;
    vm->now.steps++;
    if (UNLIKELY(vm->now.returned))
        vm_complete_return(vm);
}

unsigned vm_run(struct vm *vm, uint64_t until, unsigned stop_on)
{
    if (vm->now.phase == PHASE_ENDED)
        return VM_EVENT_END;
    if (vm->now.steps >= until)
        return VM_EVENT_LIMIT;
    stop_on |= ALWAYS_STOP;
    struct position at = locate(vm);
    bool has_left_fast_path = false;
    do {
        vm->events = 0;
        if (UNLIKELY(vm->now.failing)) {
            vm_complete_failure(vm);
        } else if (!has_left_fast_path && run_fast(vm, &at, until - vm->now.steps)) {
            has_left_fast_path = !vm->has_jumped;
        } else {
            has_left_fast_path = false;
            run_one(vm);
            if (UNLIKELY(vm->now.failing))
                continue;
        }
        if (UNLIKELY(vm->now.entry_pending) && vm_enter_test(vm))
            has_left_fast_path = false;
        at = locate(vm);
        if (traps_at(&at) && vm->now.phase != PHASE_ENDED)
            vm->events |= VM_EVENT_TRAP;
        if (vm->now.steps >= until)
            vm->events |= VM_EVENT_LIMIT;
    } while (!(vm->events & stop_on));
    return vm->events;
}
