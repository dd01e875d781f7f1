#include "common/tx/state_pack.h"

#include "common/tx/state_merge.h"
#include "common/tx/tx.h"

// A pack smaller than this is not worth a file of its own.
enum { SMALL_PACK_SIZE = 4096 };

enum entry_status { ENTRY_DRAWN = 1, ENTRY_CHANGED };

struct pack_entry {
    struct state_key key;
    uint64_t offset; // of the value in the pack; 0 if there is none
    uint32_t size;
    uint32_t is_whole; // of code: see contract_state
};

// The values follow the entries.
struct pack {
    uint64_t last_block_height;
    uint32_t is_partial;
    uint32_t count;
    struct pack_entry entries[];
};

static const struct pack *pack_of(GBytes *bytes)
{
    return g_bytes_get_data(bytes, NULL);
}

static GPtrArray *create_stack(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
}

static GBytes *pack_keys(const struct chain_state *state, GArray *keys)
{
    g_array_sort(keys, state_key_compare);
    GString *out = g_string_new(NULL);
    g_string_set_size(out, sizeof(struct pack) + keys->len * sizeof(struct pack_entry));
    *(struct pack *)out->str =
        (struct pack){state->last_block_height, state->absent != NULL, keys->len};
    for (guint i = 0; i < keys->len; i++) {
        const struct state_key *key = &g_array_index(keys, struct state_key, i);
        g_autoptr(GBytes) value = chain_state_entry(state, key);
        const struct contract_state *contract =
            key->kind == STATE_CODE ? g_hash_table_lookup(state->contracts, &key->id) : NULL;
        ((struct pack *)out->str)->entries[i] =
            (struct pack_entry){*key, value ? out->len : 0, (uint32_t)tx_bytes_size(value),
                                .is_whole = contract && contract->is_whole};
        g_string_append_len(out, (const char *)tx_bytes_data(value), (gssize)tx_bytes_size(value));
    }
    size_t size = out->len;
    return g_bytes_new_take(g_realloc(g_string_free(out, false), size), size);
}

GPtrArray *state_pack_whole(const struct chain_state *state)
{
    g_autoptr(GArray) keys = chain_state_known_keys(state);
    GPtrArray *packs = create_stack();
    g_ptr_array_add(packs, pack_keys(state, keys));
    return packs;
}

// The keys with at least that status. All are then as if drawn.
static GArray *take_keys(struct chain_state *state, enum entry_status least)
{
    GArray *keys = g_array_new(false, false, sizeof(struct state_key));
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, state->statuses);
    for (gpointer key, status; g_hash_table_iter_next(&iter, &key, &status);) {
        if (GPOINTER_TO_UINT(status) >= least)
            g_array_append_vals(keys, key, 1);
        g_hash_table_iter_replace(&iter, GUINT_TO_POINTER(ENTRY_DRAWN));
    }
    return keys;
}

// Replaces the packs from that one on by a single one.
static void merge_from(GPtrArray *packs, guint first)
{
    g_autoptr(GPtrArray) upper = create_stack();
    while (packs->len > first)
        g_ptr_array_add(upper, g_ptr_array_steal_index(packs, first));
    g_autoptr(chain_state) both = state_from_packs(upper);
    state_draw_all(both);
    g_autoptr(GArray) keys = take_keys(both, ENTRY_DRAWN);
    g_ptr_array_add(packs, pack_keys(both, keys));
}

GPtrArray *state_pack_changes(struct chain_state *state)
{
    g_autoptr(GArray) keys = take_keys(state, ENTRY_CHANGED);
    if (keys->len == 0)
        return g_ptr_array_ref(state->packs);
    GPtrArray *packs = create_stack();
    for (guint i = 0; i < state->packs->len; i++)
        g_ptr_array_add(packs, g_bytes_ref(state->packs->pdata[i]));
    g_ptr_array_add(packs, pack_keys(state, keys));
    guint first = packs->len - 1;
    size_t size = g_bytes_get_size(packs->pdata[first]);
    while (first > 0 && g_bytes_get_size(packs->pdata[first - 1]) <= 2 * size + SMALL_PACK_SIZE)
        size += g_bytes_get_size(packs->pdata[--first]);
    if (first < packs->len - 1)
        merge_from(packs, first);
    g_ptr_array_unref(state->packs);
    return g_ptr_array_ref(state->packs = packs);
}

struct chain_state *state_from_packs(GPtrArray *packs)
{
    struct chain_state *state = chain_state_create();
    state->packs = packs ? g_ptr_array_ref(packs) : create_stack();
    state->statuses = g_hash_table_new_full(state_key_hash, state_key_equal, g_free, NULL);
    if (state->packs->len > 0) {
        const struct pack *top = pack_of(state->packs->pdata[state->packs->len - 1]);
        state->last_block_height = top->last_block_height;
        if (top->is_partial)
            chain_state_make_partial(state);
    }
    return state;
}

static bool is_pack(GBytes *bytes)
{
    size_t size = g_bytes_get_size(bytes);
    return size >= sizeof(struct pack) && pack_of(bytes)->last_block_height < UINT32_MAX &&
           pack_of(bytes)->count <= (size - sizeof(struct pack)) / sizeof(struct pack_entry);
}

struct chain_state *state_load_packs(const char *const *paths, GError **error)
{
    g_autoptr(GPtrArray) packs = create_stack();
    for (; *paths; paths++) {
        g_autoptr(GMappedFile) file = g_mapped_file_new(*paths, false, NULL);
        if (file)
            g_ptr_array_add(packs, g_mapped_file_get_bytes(file));
        if (!file || !is_pack(packs->pdata[packs->len - 1]))
            return error_null(error, "%s is not a pack of fueldbg's", *paths);
    }
    return state_from_packs(packs);
}

static void set_status(struct chain_state *state, const struct state_key *key,
                       enum entry_status status)
{
    g_hash_table_insert(state->statuses, g_memdup2(key, sizeof *key), GUINT_TO_POINTER(status));
}

void state_note_change(struct chain_state *state, const struct state_key *key)
{
    if (state->packs)
        set_status(state, key, ENTRY_CHANGED);
}

// The first entry that is not below the key, or the end.
static const struct pack_entry *seek(const struct pack *pack, const struct state_key *key)
{
    uint32_t low = 0, high = pack->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (state_key_compare(&pack->entries[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return pack->entries + low;
}

// What the state holds stays the same, so the tables are only a cache here.
static void draw_entry(struct chain_state *state, GBytes *pack, const struct pack_entry *entry)
{
    set_status(state, &entry->key, ENTRY_DRAWN); // first, as the setters may draw too
    bool has_value =
        entry->offset > 0 && g_bytes_get_region(pack, 1, entry->offset, entry->size) != NULL;
    g_autoptr(GBytes) value =
        has_value ? g_bytes_new_from_bytes(pack, entry->offset, entry->size) : NULL;
    chain_state_record(state, &entry->key, value, NULL);
    set_status(state, &entry->key, ENTRY_DRAWN);
    struct contract_state *contract = g_hash_table_lookup(state->contracts, &entry->key.id);
    if (contract && entry->is_whole)
        contract->is_whole = true;
}

void state_draw(const struct chain_state *state, const struct state_key *key)
{
    if (!state->packs || g_hash_table_contains(state->statuses, key))
        return;
    for (guint i = state->packs->len; i-- > 0;) {
        const struct pack *pack = pack_of(state->packs->pdata[i]);
        const struct pack_entry *entry = seek(pack, key);
        if (entry < pack->entries + pack->count && state_key_equal(&entry->key, key)) {
            draw_entry((struct chain_state *)state, state->packs->pdata[i], entry);
            return;
        }
    }
}

void state_draw_kind(const struct chain_state *state, enum state_kind kind, size_t enough)
{
    for (guint i = state->packs ? state->packs->len : 0; i-- > 0;) {
        const struct pack *pack = pack_of(state->packs->pdata[i]);
        size_t held = 0;
        for (const struct pack_entry *entry = seek(pack, &(struct state_key){.kind = kind});
             entry < pack->entries + pack->count && entry->key.kind == kind; entry++) {
            if (!g_hash_table_contains(state->statuses, &entry->key))
                draw_entry((struct chain_state *)state, state->packs->pdata[i], entry);
            g_autoptr(GBytes) value = chain_state_entry(state, &entry->key);
            if (value && ++held == enough)
                return;
        }
    }
}

void state_draw_all(const struct chain_state *state)
{
    for (enum state_kind kind = 0; kind < STATE_BLOCK; kind++)
        state_draw_kind(state, kind, SIZE_MAX);
}
