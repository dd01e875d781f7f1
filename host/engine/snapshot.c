// The program's memory, read by the page, and its slots. Both are kept until the program moves.
#include "common/bytes.h"
#include "host/engine/follow.h"
#include "host/engine/internal.h"

// Reading a page costs no more than reading a word, and one page usually holds a whole stack.
enum { PAGE_BYTES = 4096 };

void snapshot_reset(struct snapshot *snapshot)
{
    snapshot_clear(snapshot);
    snapshot->arena = arena_create();
    snapshot->pages = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    snapshot->slots = g_hash_table_new_full(
        g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, (GDestroyNotify)g_bytes_unref);
    snapshot->values = g_hash_table_new(NULL, NULL);
}

void snapshot_reset_but_slots(struct snapshot *snapshot)
{
    GHashTable *slots = g_hash_table_ref(snapshot->slots);
    snapshot_reset(snapshot);
    g_hash_table_unref(snapshot->slots);
    snapshot->slots = slots;
}

void snapshot_clear(struct snapshot *snapshot)
{
    g_clear_pointer(&snapshot->pages, g_hash_table_unref);
    g_clear_pointer(&snapshot->slots, g_hash_table_unref);
    g_clear_pointer(&snapshot->values, g_hash_table_unref);
    g_clear_pointer(&snapshot->arena, arena_destroy);
    snapshot->stack = NULL;
}

void snapshot_forget_contents(struct snapshot *snapshot)
{
    g_hash_table_remove_all(snapshot->pages);
    g_hash_table_remove_all(snapshot->slots);
}

// What was handed out stays in the arena, and so stays valid.
void snapshot_forget_frames(struct snapshot *snapshot)
{
    snapshot->stack = NULL;
    g_hash_table_remove_all(snapshot->values);
}

// The part of an address's page that lies in the stack or in the heap, whichever holds the address.
static bool page_around(const struct session *session, uint64_t address, struct link_range *ret)
{
    const uint64_t *registers = session_stop(session)->registers;
    bool in_stack = address < registers[REG_SP];
    if (address >= FUEL_MEMORY_SIZE || (!in_stack && address < registers[REG_HP]))
        return false;
    uint64_t start = address - address % PAGE_BYTES;
    ret->start = (uint32_t)(in_stack ? start : MAX(start, registers[REG_HP]));
    ret->end =
        (uint32_t)(in_stack ? MIN(start + PAGE_BYTES, registers[REG_SP]) : start + PAGE_BYTES);
    return true;
}

// NULL unless exactly that much is there.
static GBytes *fetch(struct session *session, uint64_t address, size_t size)
{
    struct fueldbg_access access = {
        .space = FUELDBG_SPACE_MEMORY, .address = (uint32_t)address, .length = (uint32_t)size};
    g_autoptr(GBytes) bytes = link_read(session->link, &access, NULL);
    return bytes && g_bytes_get_size(bytes) == size ? g_steal_pointer(&bytes) : NULL;
}

// Reads up to the end of one page, and returns how much that was.
static size_t read_part(struct session *session, uint64_t address, uint8_t *bytes_ret, size_t size)
{
    struct link_range range;
    if (!page_around(session, address, &range)) {
        // Above $sp lie the frames that have returned, as far as the stack ever reached.
        size = MIN(size, PAGE_BYTES);
        g_autoptr(GBytes) stale = address < FUEL_MEMORY_SIZE ? fetch(session, address, size) : NULL;
        if (stale)
            memcpy(bytes_ret, g_bytes_get_data(stale, NULL), size);
        return stale ? size : 0;
    }
    GBytes *page = g_hash_table_lookup(session->snapshot.pages, GUINT_TO_POINTER(range.start));
    if (!page) {
        page = fetch(session, range.start, range.end - range.start);
        if (!page)
            return 0;
        g_hash_table_insert(session->snapshot.pages, GUINT_TO_POINTER(range.start), page);
    }
    size = MIN(size, range.end - address);
    memcpy(bytes_ret, (const uint8_t *)g_bytes_get_data(page, NULL) + (address - range.start),
           size);
    return size;
}

size_t session_read_memory(struct session *session, uint64_t address, void *bytes_ret, size_t size)
{
    size_t done = 0, part;
    bool is_still = session->state == SESSION_STOPPED || session->state == SESSION_ENDED;
    while (done < size && is_still &&
           (part = read_part(session, address + done, (uint8_t *)bytes_ret + done, size - done)))
        done += part;
    return done;
}

bool session_read_word(struct session *session, uint64_t address, uint64_t *value_ret)
{
    uint8_t bytes[8];
    if (session_read_memory(session, address, bytes, sizeof bytes) != sizeof bytes)
        return false;
    *value_ret = load_be64(bytes);
    return true;
}

static GBytes *name_slot(const uint8_t *contract, const uint8_t *key)
{
    struct b256 both[] = {b256_load(contract), b256_load(key)};
    return g_bytes_new(both, sizeof both);
}

void session_forget_slots(struct session *session, const struct b256 *contract,
                          const struct b256 *keys, size_t count)
{
    if (!keys)
        g_hash_table_remove_all(session->snapshot.slots);
    for (size_t i = 0; keys && i < count; i++) {
        g_autoptr(GBytes) name = name_slot(contract->bytes, keys[i].bytes);
        g_hash_table_remove(session->snapshot.slots, name);
    }
}

// If any cannot be read, each is left to tell its own fault.
void session_prefetch_slots(struct session *session, const struct b256 *contract,
                            const struct b256 *keys, size_t count)
{
    g_autofree struct fueldbg_access *accesses = g_new(struct fueldbg_access, count);
    size_t missing = 0;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GBytes) name = name_slot(contract->bytes, keys[i].bytes);
        if (!g_hash_table_contains(session->snapshot.slots, name))
            accesses[missing++] = (struct fueldbg_access){
                .space = FUELDBG_SPACE_STORAGE, .id = contract->bytes, .key = keys[i].bytes};
    }
    g_autofree GBytes **contents = g_new(GBytes *, missing);
    if (missing == 0 || !link_read_batch(session->link, accesses, missing, contents, NULL))
        return;
    for (size_t i = 0; i < missing; i++)
        g_hash_table_insert(session->snapshot.slots, name_slot(contract->bytes, accesses[i].key),
                            contents[i]);
}

// Each field of a stored struct asks for its slot, and each element of a vector for the length too.
bool session_read_slot(struct session *session, const uint8_t *contract, const uint8_t *key,
                       GBytes **content_ret, GError **error)
{
    g_autoptr(GBytes) name = name_slot(contract, key);
    GBytes *content = NULL;
    if (!g_hash_table_lookup_extended(session->snapshot.slots, name, NULL, (void **)&content)) {
        struct fueldbg_access access = {.space = FUELDBG_SPACE_STORAGE, .id = contract, .key = key};
        if (!link_read_batch(session->link, &access, 1, &content, error))
            return false;
        g_hash_table_insert(session->snapshot.slots, g_bytes_ref(name), content);
    }
    *content_ret = content ? g_bytes_ref(content) : NULL;
    return true;
}
