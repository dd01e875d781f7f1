#include "firmware-sim/vm/ledger.h"

static guint entry_hash(gconstpointer pointer)
{
    const struct entry *entry = pointer;
    return b256_key_hash(&entry->key) + entry->contract.bytes[0];
}

static gboolean entry_equal(gconstpointer first, gconstpointer second)
{
    const struct entry *a = first, *b = second;
    return b256_equal(&a->key, &b->key) && b256_equal(&a->contract, &b->contract);
}

static void entry_destroy(gpointer pointer)
{
    struct entry *entry = pointer;
    g_bytes_unref(entry->value);
    g_free(entry);
}

GHashTable *ledger_create(void)
{
    return g_hash_table_new_full(entry_hash, entry_equal, entry_destroy, NULL);
}

static struct entry *ledger_add(GHashTable *ledger, const struct entry *model)
{
    struct entry *entry = g_memdup2(model, sizeof(*model));
    if (entry->value)
        g_bytes_ref(entry->value);
    g_hash_table_add(ledger, entry);
    return entry;
}

GHashTable *ledger_copy(GHashTable *ledger)
{
    GHashTable *copy = ledger_create();
    GHashTableIter iter;
    gpointer entry;
    for (g_hash_table_iter_init(&iter, ledger); g_hash_table_iter_next(&iter, &entry, NULL);)
        ledger_add(copy, entry);
    return copy;
}

static struct entry *ledger_find(GHashTable *ledger, const struct b256 *contract,
                                 const struct b256 *key)
{
    struct entry wanted = {.contract = *contract, .key = *key};
    return g_hash_table_lookup(ledger, &wanted);
}

bool ledger_holds(const struct vm *vm, const struct state_key *key)
{
    GHashTable *ledger = key->kind == STATE_SLOT ? vm->history.slots : vm->history.balances;
    return key->kind <= STATE_BALANCE && ledger_find(ledger, &key->id, &key->key);
}

struct entry *vm_slot(struct vm *vm, const struct b256 *contract, const struct b256 *key)
{
    struct entry *slot = ledger_find(vm->history.slots, contract, key);
    if (slot)
        return slot;
    GBytes *value = chain_state_slot(vm->inputs.state, contract, key);
    return ledger_add(vm->history.slots,
                      &(struct entry){.contract = *contract, .key = *key, .value = value});
}

struct entry *vm_balance(struct vm *vm, const struct b256 *contract, const struct b256 *asset)
{
    struct entry *balance = ledger_find(vm->history.balances, contract, asset);
    if (balance)
        return balance;
    const uint64_t *amount = chain_state_balance(vm->inputs.state, contract, asset);
    struct entry stored = {
        .contract = *contract, .key = *asset, .amount = amount ? *amount : 0, .exists = amount};
    return ledger_add(vm->history.balances, &stored);
}

void slot_assign(struct vm *vm, struct entry *slot, GBytes *value)
{
    vm->now.slots_gained += (value != NULL) - (slot->value != NULL);
    g_bytes_unref(slot->value);
    slot->value = value;
}

GBytes *vm_read_slot(const struct vm *vm, const struct b256 *contract, const struct b256 *key)
{
    const struct entry *slot = ledger_find(vm->history.slots, contract, key);
    return slot ? slot->value : chain_state_slot(vm->inputs.state, contract, key);
}

uint64_t vm_read_balance(const struct vm *vm, const struct b256 *contract, const struct b256 *asset)
{
    const struct entry *balance = ledger_find(vm->history.balances, contract, asset);
    const uint64_t *amount =
        balance ? &balance->amount : chain_state_balance(vm->inputs.state, contract, asset);
    return amount ? *amount : 0;
}

void vm_write_slot(struct vm *vm, const struct b256 *contract, const struct b256 *key,
                   GBytes *value)
{
    slot_assign(vm, vm_slot(vm, contract, key), value ? g_bytes_ref(value) : NULL);
}

static gint compare_changes(gconstpointer first, gconstpointer second)
{
    const struct vm_slot_change *a = first, *b = second;
    gint order = b256_compare(&a->contract, &b->contract);
    return order ? order : b256_compare(&a->key, &b->key);
}

GArray *vm_slot_changes(const struct vm *vm)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct vm_slot_change));
    GHashTableIter iter;
    gpointer pointer;
    g_hash_table_iter_init(&iter, vm->history.slots);
    while (vm->now.succeeded && g_hash_table_iter_next(&iter, &pointer, NULL)) {
        const struct entry *slot = pointer;
        GBytes *before = chain_state_slot(vm->inputs.state, &slot->contract, &slot->key);
        struct vm_slot_change change = {slot->contract, slot->key, before, slot->value};
        if (before && slot->value ? !g_bytes_equal(before, slot->value) : before != slot->value)
            g_array_append_val(changes, change);
    }
    g_array_sort(changes, compare_changes);
    return changes;
}

static void commit_slot(gpointer entry, gpointer same G_GNUC_UNUSED, gpointer state)
{
    const struct entry *slot = entry;
    chain_state_set_slot(state, &slot->contract, &slot->key, slot->value);
}

static void commit_balance(gpointer entry, gpointer same G_GNUC_UNUSED, gpointer state)
{
    const struct entry *balance = entry;
    chain_state_set_balance(state, &balance->contract, &balance->key,
                            balance->exists ? &balance->amount : NULL);
}

void vm_commit(const struct vm *vm, struct chain_state *state)
{
    if (vm->now.succeeded) {
        g_hash_table_foreach(vm->history.slots, commit_slot, state);
        g_hash_table_foreach(vm->history.balances, commit_balance, state);
    }
}
