#include "host/engine/hashes.h"

#include "common/vm_memory.h"
#include "host/engine/follow.h"
#include "host/engine/internal.h"

struct seen_hash {
    uint64_t moment;
    struct b256 contract;
    GBytes *input;
};

struct hash_log {
    struct follower follower; // its `start` is the moment up to which `seen` is complete
    struct session *session;
    GArray *seen; // struct seen_hash, in order; the input is NULL if it cannot be a key
};

GBytes *session_next_preimage(struct session *session)
{
    const uint64_t *registers = session_stop(session)->registers;
    struct instruction next;
    if (!session_next_instruction(session, &next) || next.opcode != OP_S256)
        return NULL;
    uint64_t size = registers[next.c];
    g_autoptr(GBytes) bytes = size >= sizeof(struct b256) && size <= HASHES_MAX_SIZE
                                  ? session_read_from(session, registers[next.b], size)
                                  : NULL;
    return bytes && g_bytes_get_size(bytes) == size ? g_steal_pointer(&bytes) : NULL;
}

static void clear_seen(void *seen)
{
    g_clear_pointer(&((struct seen_hash *)seen)->input, g_bytes_unref);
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

static bool note_hash(struct follower *follower, unsigned happenings, GError **error G_GNUC_UNUSED)
{
    struct hash_log *log = (struct hash_log *)follower;
    const struct link_stop *stop = session_stop(log->session);
    struct seen_hash seen = {stop->count, .input = session_next_preimage(log->session)};
    uint64_t fp = stop->registers[REG_FP];
    if (seen.input && fp)
        session_read_memory(log->session, fp + CALL_FRAME_CONTRACT, &seen.contract,
                            sizeof seen.contract);
    if (seen.input || happenings & WILL_HASH)
        g_array_append_val(log->seen, seen);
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
    g_autoptr(GHashTable) listed = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    for (guint i = 0; i < log->seen->len; i++) {
        const struct seen_hash *seen = &g_array_index(log->seen, struct seen_hash, i);
        size_t size = 0;
        const uint8_t *input = seen->input ? g_bytes_get_data(seen->input, &size) : NULL;
        if (size > WIDE_SIZE && seen->moment < now &&
            memcmp(input + size - WIDE_SIZE, map_id, WIDE_SIZE) == 0 &&
            memcmp(&seen->contract, contract, WIDE_SIZE) == 0 &&
            g_hash_table_add(listed, seen->input))
            g_ptr_array_add(keys, g_bytes_new_from_bytes(seen->input, 0, size - WIDE_SIZE));
    }
    return is_complete &&
           (log->seen->len < HASHES_MAX_COUNT ||
            now <= g_array_index(log->seen, struct seen_hash, log->seen->len - 1).moment);
}
