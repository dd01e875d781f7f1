// A VM around a few words of code, for the unit tests and the fuzzer.
#pragma once

#include "firmware-sim/outcome.h"
#include "firmware-sim/vm/vm_debug.h"

// The one contract's id. The script data holds it, followed by zeros, as CALL wants it.
static const struct b256 rig_contract = {{0xc0}};

struct rig {
    struct chain_config chain;
    struct block_context block;
    struct chain_state *state;
    struct tx *tx;
    struct vm *vm;
};

static inline struct rig *rig_create(GBytes *script, GBytes *contract, uint64_t gas)
{
    const struct b256 call[4] = {rig_contract};
    g_autoptr(GBytes) data = g_bytes_new(call, sizeof(call));
    struct rig *rig = g_new0(struct rig, 1);
    chain_config_init(&rig->chain);
    block_context_init(&rig->block, 1);
    rig->state = chain_state_create();
    chain_state_set_code(rig->state, &rig_contract, contract);
    chain_state_set_blob(rig->state, &rig_contract, contract);
    rig->tx = tx_create_for_test(script, data, &rig_contract, 1, &rig->chain);
    rig->tx->script_gas_limit = gas;
    struct vm_inputs inputs = {
        .tx = rig->tx, .chain = &rig->chain, .state = rig->state, .block = &rig->block};
    rig->vm = vm_create(&inputs, NULL);
    g_assert(rig->vm);
    return rig;
}

static inline void rig_destroy(struct rig *rig)
{
    vm_destroy(rig->vm);
    tx_destroy(rig->tx);
    chain_state_destroy(rig->state);
    g_free(rig);
}
AUTOPTR(rig, rig_destroy)

// Runs to the end, at most `slice` steps at a time. Returns the outcome, the registers and a hash
// of the stack, as text.
static inline char *rig_finish(struct vm *vm, uint64_t slice)
{
    while (!vm_has_ended(vm))
        vm_run(vm, saturating_add(vm_steps(vm), slice), 0);
    GString *text = g_string_new(NULL);
    outcome_append_json(text, vm, &(struct outcome_form){0});
    const uint64_t *reg = vm_registers(vm);
    for (unsigned i = 0; i < REG_COUNT; i++)
        g_string_append_printf(text, " %" G_GUINT64_FORMAT, reg[i]);
    uint64_t size = MIN(reg[REG_SP], 1 << 16);
    struct b256 stack = b256_sha256(vm_read_memory(vm, 0, size), size);
    g_string_append_printf(text, " %u", b256_key_hash(&stack));
    return g_string_free(text, FALSE);
}

// Takes away the fast path, by trapping every instruction of the script and the contract.
static inline void rig_trap_everything(struct vm *vm)
{
    for (enum vm_code_kind kind = VM_CODE_SCRIPT; kind <= VM_CODE_BLOB; kind++) {
        struct vm_code *code = vm_find_code(vm, kind, &rig_contract, 0);
        if (code)
            vm_add_traps(code, 0, UINT64_MAX, 1);
    }
}

// The sums over a profile's rows.
static inline struct vm_profile_row rig_profile_total(const struct vm *vm)
{
    g_autoptr(GArray) contexts = NULL;
    g_autoptr(GArray) rows = NULL;
    vm_profile(vm, &contexts, &rows);
    struct vm_profile_row total = {0};
    for (size_t i = 0; i < rows->len; i++) {
        total.count += g_array_index(rows, struct vm_profile_row, i).count;
        total.gas += g_array_index(rows, struct vm_profile_row, i).gas;
    }
    return total;
}

// Runs a fresh VM in each way that must not matter. Returns the way that did, or NULL.
static inline const char *rig_compare_ways(struct vm *vm, uint64_t slice)
{
    struct vm_checkpoint *start = vm_checkpoint_create(vm);
    g_autofree char *plain = rig_finish(vm, VM_NO_LIMIT);

    vm_restore(vm, start);
    vm_watch_memory(vm, 0, vm_registers(vm)[REG_SSP] + 16, 8);
    g_autofree char *sliced = rig_finish(vm, slice);
    vm_unwatch(vm, 0);

    vm_restore(vm, start);
    vm_set_profiling(vm, true);
    g_autofree char *profiled = rig_finish(vm, VM_NO_LIMIT);
    struct vm_profile_row total = rig_profile_total(vm);
    vm_set_profiling(vm, false);

    vm_restore(vm, start);
    vm_checkpoint_destroy(start);
    rig_trap_everything(vm);
    g_autofree char *slow = rig_finish(vm, VM_NO_LIMIT);

    if (strcmp(plain, slow) != 0)
        return "the fast path";
    if (strcmp(plain, sliced) != 0)
        return "limits and watches";
    if (strcmp(plain, profiled) != 0)
        return "profiling";
    bool adds_up =
        total.count == vm_steps(vm) && total.gas == vm_receipt(vm, vm_receipt_count(vm) - 1)->gas;
    return adds_up ? NULL : "the profile's sums";
}
