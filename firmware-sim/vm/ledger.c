#include "firmware-sim/vm/ledger.h"

enum { RECENT_COUNT = 64 };

struct ledger {
    GHashTable *entries;                      // a set, which owns them
    struct ledger_cell *recent[RECENT_COUNT]; // by the last byte of the key; saves most lookups
};

static guint entry_hash(gconstpointer pointer)
{
    const struct ledger_cell *entry = pointer;
    return b256_key_hash(&entry->key) + entry->contract.bytes[0];
}

static gboolean entry_equal(gconstpointer first, gconstpointer second)
{
    const struct ledger_cell *a = first, *b = second;
    return b256_equal(&a->key, &b->key) && b256_equal(&a->contract, &b->contract);
}

static void entry_destroy(gpointer pointer)
{
    struct ledger_cell *entry = pointer;
    g_bytes_unref(entry->value);
    g_free(entry);
}

struct ledger *ledger_create(void)
{
    struct ledger *ledger = g_new0(struct ledger, 1);
    ledger->entries = g_hash_table_new_full(entry_hash, entry_equal, entry_destroy, NULL);
    return ledger;
}

void ledger_destroy(struct ledger *ledger)
{
    g_hash_table_unref(ledger->entries);
    g_free(ledger);
}

size_t ledger_size(const struct ledger *ledger)
{
    return g_hash_table_size(ledger->entries);
}

static struct ledger_cell *ledger_add(struct ledger *ledger, const struct ledger_cell *model)
{
    struct ledger_cell *entry = g_memdup2(model, sizeof(*model));
    if (entry->value)
        g_bytes_ref(entry->value);
    g_hash_table_add(ledger->entries, entry);
    return entry;
}

struct ledger *ledger_copy(const struct ledger *ledger)
{
    struct ledger *copy = ledger_create();
    GHashTableIter iter;
    gpointer entry;
    g_hash_table_iter_init(&iter, ledger->entries);
    while (g_hash_table_iter_next(&iter, &entry, NULL))
        ledger_add(copy, entry);
    return copy;
}

static struct ledger_cell *ledger_find(struct ledger *ledger, const struct b256 *contract,
                                       const struct b256 *key)
{
    struct ledger_cell **recent = &ledger->recent[key->bytes[sizeof(*key) - 1] % RECENT_COUNT];
    if (!*recent || !b256_equal(&(*recent)->key, key) ||
        !b256_equal(&(*recent)->contract, contract)) {
        struct ledger_cell wanted; // the rest is not looked at
        wanted.contract = *contract;
        wanted.key = *key;
        *recent = g_hash_table_lookup(ledger->entries, &wanted);
    }
    return *recent;
}

bool ledger_holds(const struct vm *vm, const struct state_key *key)
{
    struct ledger *ledger = key->kind == STATE_SLOT ? vm->history.slots : vm->history.balances;
    return key->kind <= STATE_BALANCE && ledger_find(ledger, &key->id, &key->key);
}

struct ledger_cell *vm_slot(struct vm *vm, const struct b256 *contract, const struct b256 *key)
{
    struct ledger_cell *slot = ledger_find(vm->history.slots, contract, key);
    if (slot)
        return slot;
    GBytes *value = chain_state_slot(vm->inputs.state, contract, key);
    struct ledger_cell stored = {.contract = *contract,
                                 .key = *key,
                                 .exists = value,
                                 .size = tx_bytes_size(value),
                                 .value = value};
    if (stored.size == QUAD_SIZE)
        memcpy(stored.quad, tx_bytes_data(value), QUAD_SIZE);
    return ledger_add(vm->history.slots, &stored);
}

struct ledger_cell *vm_balance(struct vm *vm, const struct b256 *contract, const struct b256 *asset)
{
    struct ledger_cell *balance = ledger_find(vm->history.balances, contract, asset);
    if (balance)
        return balance;
    const uint64_t *amount = chain_state_balance(vm->inputs.state, contract, asset);
    struct ledger_cell stored = {
        .contract = *contract, .key = *asset, .amount = amount ? *amount : 0, .exists = amount};
    return ledger_add(vm->history.balances, &stored);
}

void slot_assign(struct vm *vm, struct ledger_cell *slot, const uint8_t *bytes, size_t size)
{
    vm->now.slots_gained += (bytes != NULL) - slot->exists;
    GBytes *old = slot->value;
    slot->exists = bytes != NULL;
    slot->size = size;
    slot->value = bytes && size != QUAD_SIZE ? g_bytes_new(bytes, size) : NULL;
    if (bytes && size == QUAD_SIZE)
        memcpy(slot->quad, bytes, QUAD_SIZE);
    if (old)
        g_bytes_unref(old);
}

// NULL if it is unset.
static GBytes *slot_value(struct ledger_cell *slot)
{
    if (slot->exists && !slot->value)
        slot->value = g_bytes_new(slot->quad, QUAD_SIZE);
    return slot->value;
}

GBytes *vm_read_slot(const struct vm *vm, const struct b256 *contract, const struct b256 *key)
{
    struct ledger_cell *slot = ledger_find(vm->history.slots, contract, key);
    return slot ? slot_value(slot) : chain_state_slot(vm->inputs.state, contract, key);
}

uint64_t vm_read_balance(const struct vm *vm, const struct b256 *contract, const struct b256 *asset)
{
    const struct ledger_cell *balance = ledger_find(vm->history.balances, contract, asset);
    const uint64_t *amount =
        balance ? &balance->amount : chain_state_balance(vm->inputs.state, contract, asset);
    return amount ? *amount : 0;
}

void vm_write_slot(struct vm *vm, const struct b256 *contract, const struct b256 *key,
                   GBytes *value)
{
    slot_assign(vm, vm_slot(vm, contract, key), value ? tx_bytes_data(value) : NULL,
                tx_bytes_size(value));
}

// Both kinds of change start with their contract and their key.
static gint compare_changes(gconstpointer first, gconstpointer second)
{
    return memcmp(first, second, 2 * sizeof(struct b256));
}

GArray *vm_slot_changes(const struct vm *vm)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct vm_slot_change));
    GHashTableIter iter;
    gpointer pointer;
    g_hash_table_iter_init(&iter, vm->history.slots->entries);
    while (vm->now.succeeded && g_hash_table_iter_next(&iter, &pointer, NULL)) {
        struct ledger_cell *slot = pointer;
        GBytes *after = slot_value(slot);
        GBytes *before = chain_state_slot(vm->inputs.state, &slot->contract, &slot->key);
        struct vm_slot_change change = {slot->contract, slot->key, before, after};
        if (before && after ? !g_bytes_equal(before, after) : before != after)
            g_array_append_val(changes, change);
    }
    g_array_sort(changes, compare_changes);
    return changes;
}

GArray *vm_balance_changes(const struct vm *vm)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct vm_balance_change));
    GHashTableIter iter;
    gpointer pointer;
    g_hash_table_iter_init(&iter, vm->history.balances->entries);
    while (vm->now.succeeded && g_hash_table_iter_next(&iter, &pointer, NULL)) {
        const struct ledger_cell *now = pointer;
        const uint64_t *before = chain_state_balance(vm->inputs.state, &now->contract, &now->key);
        struct vm_balance_change change = {now->contract, now->key, now->exists, now->amount};
        if (before ? !now->exists || *before != now->amount : now->exists)
            g_array_append_val(changes, change);
    }
    g_array_sort(changes, compare_changes);
    return changes;
}

static void commit_slot(gpointer entry, gpointer same G_GNUC_UNUSED, gpointer state)
{
    struct ledger_cell *slot = entry;
    chain_state_set_slot(state, &slot->contract, &slot->key, slot_value(slot));
}

static void commit_balance(gpointer entry, gpointer same G_GNUC_UNUSED, gpointer state)
{
    const struct ledger_cell *balance = entry;
    chain_state_set_balance(state, &balance->contract, &balance->key,
                            balance->exists ? &balance->amount : NULL);
}

void vm_commit(const struct vm *vm, struct chain_state *state)
{
    if (vm->now.succeeded) {
        g_hash_table_foreach(vm->history.slots->entries, commit_slot, state);
        g_hash_table_foreach(vm->history.balances->entries, commit_balance, state);
    }
}
