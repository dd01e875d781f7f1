#include "host/engine/hashes.h"

#include "common/vm_memory.h"
#include "host/engine/follow.h"
#include "host/engine/internal.h"

struct seen_hash {
    uint64_t moment;
    GBytes *contract, *input; // NULL outside a contract, or if the input cannot be a key
};

struct hash_log {
    struct follower follower; // its `start` is the moment up to which `seen` is complete
    struct session *session;
    GArray *seen; // struct seen_hash, in order
};

// False unless the next instruction is an S256 of a size that can be a key and a map's id.
static bool find_input(struct session *session, uint64_t *address_ret, uint64_t *size_ret)
{
    const uint64_t *registers = session_stop(session)->registers;
    struct instruction next;
    if (!session_next_instruction(session, &next) || next.opcode != OP_S256)
        return false;
    *address_ret = registers[next.b];
    *size_ret = registers[next.c];
    return *address_ret < FUEL_MEMORY_SIZE && *size_ret >= sizeof(struct b256) &&
           *size_ret <= HASHES_MAX_SIZE;
}

static void clear_seen(void *element)
{
    struct seen_hash *seen = element;
    g_clear_pointer(&seen->contract, g_bytes_unref);
    g_clear_pointer(&seen->input, g_bytes_unref);
}

static void drop_from(struct hash_log *log, uint64_t moment)
{
    guint kept = log->seen->len;
    while (kept > 0 && g_array_index(log->seen, struct seen_hash, kept - 1).moment >= moment)
        kept--;
    g_array_set_size(log->seen, kept);
    log->follower.start = MIN(log->follower.start, moment);
}

void hashes_forget_future(struct session *session)
{
    if (session->catalog.hashes)
        drop_from(session->catalog.hashes, session_stop(session)->count);
}

static void read_later(struct session *session, uint64_t address, uint64_t size, GBytes **result)
{
    struct fueldbg_access access = {
        .space = FUELDBG_SPACE_MEMORY, .address = (uint32_t)address, .length = (uint32_t)size};
    link_read_later(session->link, &access, result);
}

void session_await_preimage(struct session *session, GBytes **result)
{
    uint64_t address, size;
    if (find_input(session, &address, &size))
        read_later(session, address, size, result);
}

// The reads go with the request that moves the program on, so a hash takes one round trip.
static bool note_hash(struct follower *follower, unsigned happenings, GError **error G_GNUC_UNUSED)
{
    struct hash_log *log = (struct hash_log *)follower;
    const struct link_stop *stop = session_stop(log->session);
    uint64_t fp = stop->registers[REG_FP], address, size;
    bool may_be_key = fp && find_input(log->session, &address, &size);
    if (may_be_key || happenings & WILL_HASH)
        g_array_append_vals(log->seen, &(struct seen_hash){.moment = stop->count}, 1);
    if (may_be_key) {
        struct seen_hash *seen = &g_array_index(log->seen, struct seen_hash, log->seen->len - 1);
        read_later(log->session, fp + CALL_FRAME_CONTRACT, sizeof(struct b256), &seen->contract);
        read_later(log->session, address, size, &seen->input);
    }
    if (log->seen->len >= HASHES_MAX_COUNT)
        follower->wanted = 0;
    return true;
}

static struct hash_log *log_of(struct session *session)
{
    if (!session->catalog.hashes) {
        struct hash_log *log = ARENA_NEW(session->arena, struct hash_log, 1);
        *log = (struct hash_log){
            {.on_stop = note_hash}, session, arena_array(session->arena, sizeof(struct seen_hash))};
        g_array_set_clear_func(log->seen, clear_seen);
        session->catalog.hashes = log;
    }
    return session->catalog.hashes;
}

static bool catch_up(struct hash_log *log, uint64_t now)
{
    if (now <= log->follower.start || log->seen->len >= HASHES_MAX_COUNT)
        return true;
    if (log->session->following.follower)
        return false;
    log->follower.wanted = WILL_HASH;
    bool has_arrived = session_retrace(log->session, &log->follower, NULL);
    has_arrived &= link_commit(log->session->link, NULL);
    if (has_arrived)
        log->follower.start = now;
    drop_from(log, log->follower.start);
    return has_arrived;
}

bool session_hashed_keys(struct session *session, const uint8_t *contract, const uint8_t *map_id,
                         GPtrArray *keys)
{
    struct hash_log *log = log_of(session);
    uint64_t now = session_stop(session)->count;
    bool is_complete = catch_up(log, now);
    g_autoptr(GBytes) wanted = g_bytes_new_static(contract, WIDE_SIZE);
    g_autoptr(GHashTable) listed = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    for (guint i = 0; i < log->seen->len; i++) {
        const struct seen_hash *seen = &g_array_index(log->seen, struct seen_hash, i);
        size_t size = 0;
        const uint8_t *input = seen->input ? g_bytes_get_data(seen->input, &size) : NULL;
        if (size > WIDE_SIZE && seen->moment < now &&
            memcmp(input + size - WIDE_SIZE, map_id, WIDE_SIZE) == 0 && seen->contract &&
            g_bytes_equal(seen->contract, wanted) && g_hash_table_add(listed, seen->input))
            g_ptr_array_add(keys, g_bytes_new_from_bytes(seen->input, 0, size - WIDE_SIZE));
    }
    return is_complete &&
           (log->seen->len < HASHES_MAX_COUNT ||
            now <= g_array_index(log->seen, struct seen_hash, log->seen->len - 1).moment);
}
