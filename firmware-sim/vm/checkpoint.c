// Copies of a moment, to go back to.
#include "firmware-sim/vm/ledger.h"
#include "firmware-sim/vm/memory.h"
#include "firmware-sim/vm/profile.h"

struct vm_checkpoint {
    struct moment moment;
    struct vm_history history;
    GArray *outputs;
    uint8_t memory[]; // the stack, then the heap
};

void vm_history_init(struct vm_history *history)
{
    *history = (struct vm_history){
        .frames = g_array_new(FALSE, FALSE, sizeof(struct call_frame)),
        .mappings = g_array_new(FALSE, FALSE, sizeof(struct vm_mapping)),
        .receipts = receipt_array_create(),
        .verdicts = g_array_new(FALSE, FALSE, sizeof(struct vm_verdict)),
        .slots = ledger_create(),
        .balances = ledger_create(),
    };
}

void vm_history_clear(struct vm_history *history)
{
    g_array_unref(history->frames);
    g_array_unref(history->mappings);
    g_array_unref(history->receipts);
    g_array_unref(history->verdicts);
    ledger_destroy(history->slots);
    ledger_destroy(history->balances);
}

// Keeps those that are the same, which after a short way back are nearly all.
static void assign_receipts(GArray *to, const GArray *from)
{
    guint kept = 0;
    // Padding that differs only has a receipt copied again.
    size_t size = sizeof(struct receipt);
    while (kept < MIN(to->len, from->len) &&
           memcmp(to->data + kept * size, from->data + kept * size, size) == 0)
        kept++;
    g_array_set_size(to, kept);
    for (; kept < from->len; kept++) {
        const struct receipt *receipt = &g_array_index(from, struct receipt, kept);
        if (receipt->data)
            g_bytes_ref(receipt->data);
        g_array_append_vals(to, receipt, 1);
    }
}

// Takes over `receipts`, whatever it holds.
static struct vm_history vm_history_copy(const struct vm_history *history, GArray *receipts)
{
    assign_receipts(receipts, history->receipts);
    return (struct vm_history){
        .frames = g_array_copy(history->frames),
        .mappings = g_array_copy(history->mappings),
        .receipts = receipts,
        .verdicts = g_array_copy(history->verdicts),
        .slots = ledger_copy(history->slots),
        .balances = ledger_copy(history->balances),
    };
}

static size_t heap_size(const struct moment *moment)
{
    return FUEL_MEMORY_SIZE - moment->reg[REG_HP];
}

struct vm_checkpoint *vm_checkpoint_create(const struct vm *vm)
{
    const struct moment *now = &vm->now;
    struct vm_checkpoint *checkpoint =
        g_malloc(sizeof(*checkpoint) + now->stack_high + heap_size(now));
    checkpoint->moment = *now;
    checkpoint->history = vm_history_copy(&vm->history, receipt_array_create());
    checkpoint->outputs = g_array_copy(vm->tx->outputs);
    memcpy(checkpoint->memory, vm->memory, now->stack_high);
    memcpy(checkpoint->memory + now->stack_high, vm->memory + now->reg[REG_HP], heap_size(now));
    return checkpoint;
}

void vm_checkpoint_destroy(struct vm_checkpoint *checkpoint)
{
    if (!checkpoint)
        return;
    vm_history_clear(&checkpoint->history);
    g_array_unref(checkpoint->outputs);
    g_free(checkpoint);
}

static size_t size_of_copy(const struct moment *moment, const struct vm_history *history)
{
    size_t entries = ledger_size(history->slots) + ledger_size(history->balances);
    return sizeof(struct vm_checkpoint) + moment->stack_high + heap_size(moment) +
           history->frames->len * sizeof(struct call_frame) +
           history->receipts->len * sizeof(struct receipt) + entries * sizeof(struct ledger_cell);
}

size_t vm_checkpoint_size(const struct vm_checkpoint *checkpoint)
{
    return size_of_copy(&checkpoint->moment, &checkpoint->history);
}

size_t vm_next_checkpoint_size(const struct vm *vm)
{
    return size_of_copy(&vm->now, &vm->history);
}

void vm_restore(struct vm *vm, const struct vm_checkpoint *checkpoint)
{
    const struct moment *then = &checkpoint->moment;
    // What the checkpoint holds is overwritten anyway.
    uint64_t stack_high = vm->now.stack_high, hp = vm->now.reg[REG_HP];
    if (then->stack_high < stack_high)
        vm_wipe_range(vm, then->stack_high, stack_high - then->stack_high);
    if (hp < then->reg[REG_HP])
        vm_wipe_range(vm, hp, then->reg[REG_HP] - hp);
    memcpy(vm->memory, checkpoint->memory, then->stack_high);
    memcpy(vm->memory + then->reg[REG_HP], checkpoint->memory + then->stack_high, heap_size(then));
    vm->now = *then;
    vm->events = 0;
    GArray *receipts = g_array_ref(vm->history.receipts);
    vm_history_clear(&vm->history);
    vm->history = vm_history_copy(&checkpoint->history, receipts);
    g_array_unref(vm->tx->outputs);
    vm->tx->outputs = g_array_copy(checkpoint->outputs);
    if (vm->profile)
        profile_leave_all(vm->profile);
}
