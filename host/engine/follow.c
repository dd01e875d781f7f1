#include "host/engine/follow.h"

#include "host/engine/detour.h"
#include "host/engine/internal.h"

static const struct {
    enum happening happening;
    enum fueldbg_trigger trigger;
} plain_traps[] = {
    {HAS_ENTERED, FUELDBG_ON_ENTER},   {HAS_CALLED, FUELDBG_ON_CALL},
    {HAS_RETURNED, FUELDBG_ON_RETURN}, {WILL_REVERT, FUELDBG_ON_REVERT},
    {WILL_PANIC, FUELDBG_ON_PANIC},
};

uint64_t instruction_slots_written(struct instruction instruction, const uint64_t *registers)
{
    switch (instruction.opcode) {
    case OP_SWWQ:
        return registers[instruction.d];
    case OP_SCWQ:
        return registers[instruction.c];
    case OP_SCLR:
        return registers[instruction.b];
    default:
        return 1;
    }
}

static void trap_ranges(struct session *session, const struct code *code, enum happening happening,
                        const GArray *ranges)
{
    if (session->following.armed & happening)
        trap_instructions(session, TRAP_FOLLOW + happening, code,
                          (const struct link_range *)ranges->data, ranges->len, NULL);
}

static void trap_storage(struct session *session, const struct code *code)
{
    g_autoptr(GArray) writes = ranges_create(), written = ranges_create(), hashes = ranges_create();
    for (guint i = 0; i < code->landmarks->len; i++) {
        uint32_t at = g_array_index(code->landmarks, uint32_t, i);
        if (landmark_of(code->bytes[at]) == LANDMARK_WRITE) {
            ranges_add(writes, at);
            ranges_add(written, at + INSTRUCTION_SIZE);
        } else if (landmark_of(code->bytes[at]) == LANDMARK_HASH &&
                   (code->model || session->catalog.abis->len > 0)) {
            // An ABI may come with the storage of another build, whose keys then have names too.
            ranges_add(hashes, at);
        }
    }
    trap_ranges(session, code, WILL_WRITE, writes);
    trap_ranges(session, code, HAS_WRITTEN, written);
    if (writes->len > 0 || !(session->following.armed & WILL_WRITE))
        trap_ranges(session, code, WILL_HASH, hashes);
}

// Brings the agent's traps in line with the follower's wishes and with the known code.
static void set_traps(struct session *session)
{
    struct following *following = &session->following;
    unsigned wanted = following->follower ? following->follower->wanted : 0;
    for (unsigned bit = 1; bit <= following->armed; bit <<= 1) {
        if (following->armed & ~wanted & bit)
            link_clear_traps(session->link, TRAP_FOLLOW + bit);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(plain_traps); i++) {
        struct link_trap trap = {TRAP_FOLLOW + plain_traps[i].happening,
                                 .trigger = plain_traps[i].trigger};
        if (wanted & ~following->armed & plain_traps[i].happening)
            link_set_trap(session->link, &trap);
    }
    following->armed = wanted;
    const GPtrArray *codes = session->catalog.codes;
    for (; wanted & (WILL_WRITE | WILL_HASH) && following->codes < codes->len; following->codes++)
        trap_storage(session, codes->pdata[following->codes]);
}

static bool tell(struct session *session, unsigned happenings, GError **error)
{
    struct follower *follower = session->following.follower;
    bool succeeded = follower->on_stop(follower, happenings, error);
    set_traps(session);
    return succeeded;
}

bool session_follow(struct session *session, struct follower *follower, GError **error)
{
    if (session->following.follower)
        session_finish_reads(session); // which that one may still await
    session->following = (struct following){follower, .armed = session->following.armed};
    set_traps(session);
    return !follower || tell(session, HAS_ENTERED, error);
}

bool follow_note_stop(struct session *session, GError **error)
{
    const struct link_stop *stop = session_stop(session);
    struct following *following = &session->following;
    // A false predicate is shown at an earlier statement, from which it runs again.
    uint64_t moment = 2 * stop->count + (stop->phase != FUELDBG_READY);
    if (!following->follower || (moment <= following->moment && stop->phase < FUELDBG_SUCCEEDED))
        return true;
    following->moment = moment;
    unsigned happenings = 0;
    for (unsigned bit = 1; bit <= following->armed; bit <<= 1)
        happenings |= stop_hit(stop, TRAP_FOLLOW + bit) ? bit : 0;
    return tell(session, happenings, error);
}

void follow_add_receipt(struct session *session, const struct receipt *receipt)
{
    struct follower *follower = session->following.follower;
    if (follower && follower->wanted && follower->on_receipt)
        follower->on_receipt(follower, receipt);
}

static bool travel(struct session *session, struct detour *detour, enum fueldbg_motion motion,
                   uint64_t count, GError **error)
{
    struct link_resume resume = {
        .motion = motion, .count = count, .mute = 1 << FUELDBG_ON_ENTER, .least_trap = TRAP_FOLLOW};
    if (!link_resume(session->link, &resume, error))
        return false;
    for (;;) {
        g_autoptr(link_event) event = link_wait_event(session->link);
        if (event->kind == LINK_LOST)
            return error_fail(error, "%s", event->error->message);
        if (event->kind == LINK_RECEIPT)
            follow_add_receipt(session, &event->receipt);
        if (event->kind == LINK_STOP) {
            detour_arrive(detour, g_steal_pointer(&event));
            return true;
        }
    }
}

bool session_retrace(struct session *session, struct follower *follower, GError **error)
{
    enum session_state state = session->state;
    if (state != SESSION_ENDED && !session_check_stopped(session, error))
        return false;
    uint64_t goal = session_stop(session)->count + (state == SESSION_ENDED);
    g_autoptr(detour) detour = detour_begin(session);
    if (!detour)
        return error_fail(error, "this target cannot run backwards");
    session->state = SESSION_STOPPED;
    bool succeeded = travel(session, detour, FUELDBG_SEEK, follower->start, error) &&
                     session_follow(session, follower, error);
    while (succeeded && session_stop(session)->count < goal &&
           session_stop(session)->phase < FUELDBG_SUCCEEDED)
        succeeded = (!session->pause_wanted || error_fail(error, "interrupted")) &&
                    travel(session, detour, FUELDBG_FORWARD, goal, error) &&
                    follow_note_stop(session, error);
    session_follow(session, NULL, NULL);
    session->state = state;
    return succeeded;
}

static bool read_no_memory(void *data G_GNUC_UNUSED, uint64_t address G_GNUC_UNUSED,
                           size_t size G_GNUC_UNUSED, uint8_t *bytes G_GNUC_UNUSED, GError **error)
{
    return error_fail(error, "a pointer in storage means nothing later");
}

struct value_context *session_storage_values(struct session *session, const struct code *code,
                                             const struct b256 *contract)
{
    struct frame frame = {.position.file = MODEL_NONE,
                          .scope = MODEL_NONE,
                          .code = code,
                          .in_contract = true,
                          .contract = *contract};
    struct arena *arena = session->snapshot.arena;
    struct value_frame values = session_value_frame(session, &frame, arena);
    values.target = (struct value_target){.data = values.target.data,
                                          .read_memory = read_no_memory,
                                          .read_slot = values.target.read_slot};
    return arena_adopt(arena, value_context_create(&values), (GDestroyNotify)value_context_destroy);
}
