// The table of traps: keeping it, matching what instructions do against it, and counting hits.
#include "agent/state.h"

_Static_assert(sizeof(struct trap) + _Alignof(struct trap) <= FUELDBG_TRAP_OVERHEAD, "as promised");

// Safe for overlap when `to` lies before `from`.
static uint8_t *copy_down(uint8_t *to, const uint8_t *from, size_t size)
{
    // Most traps stay where they are when a later one is cleared.
    for (size_t i = 0; to != from && i < size; i++)
        to[i] = from[i];
    return to + size;
}

static size_t list_for_offset(uint32_t offset)
{
    return FUELDBG_TRIGGER_COUNT + offset / 4 % OFFSET_LISTS;
}

static size_t list_for_trap(const struct trap *trap)
{
    if (trap->trigger != FUELDBG_ON_INSTRUCTION || trap->views.ranges.size != 8)
        return trap->trigger;
    uint32_t start = fueldbg_trap_bound(&trap->views, 0);
    return fueldbg_trap_bound(&trap->views, 1) == (start | 3) + 1 ? list_for_offset(start)
                                                                  : trap->trigger;
}

static void spring(struct fueldbg_agent *agent, struct trap *trap)
{
    trap->sprung = true;
    trap->next_sprung = agent->sprung;
    agent->sprung = trap;
}

// Adds a trap, which may be one that lies further on in the table itself. There must be room.
static void append(struct fueldbg_agent *agent, const struct trap *source)
{
    struct trap *trap = agent->traps_end;
    uint8_t *bytes = copy_down((uint8_t *)trap, (const uint8_t *)source, sizeof(*trap));
    // The views are all that their struct holds.
    for (size_t at = 0; at < sizeof(trap->views); at += sizeof(struct fueldbg_bytes)) {
        struct fueldbg_bytes *view = (struct fueldbg_bytes *)((uint8_t *)&trap->views + at);
        const uint8_t *from = view->data;
        view->data = bytes;
        bytes = copy_down(bytes, from, view->size);
    }
    struct trap **list = &agent->lists[list_for_trap(trap)];
    trap->next = *list;
    *list = trap;
    if (trap->sprung)
        spring(agent, trap);
    agent->traps_end = trap_after(trap);
}

static bool is_well_formed(const fueldbg_Trap *trap)
{
    if (trap->trigger == fueldbg_Trigger_MEMORY_CHANGE && trap->ranges.size == 0)
        return false;
    if (trap->trigger == fueldbg_Trigger_SLOT_CHANGE && !(trap->code.size && trap->keys.size))
        return false;
    return trap->id != 0 && (trap->code.size == 0 || trap->code.size == FUELDBG_ID_SIZE) &&
           trap->keys.size % FUELDBG_ID_SIZE == 0 && trap->ranges.size % 8 == 0;
}

enum fueldbg_status fueldbg__set_trap(struct fueldbg_agent *agent, const fueldbg_Trap *request)
{
    uint32_t trigger = request->trigger;
    if (trigger >= FUELDBG_TRIGGER_COUNT || !(agent->config.features.triggers >> trigger & 1))
        return FUELDBG_UNSUPPORTED;
    if (!is_well_formed(request))
        return FUELDBG_INVALID;
    size_t size = sizeof(struct trap) + request->code.size + request->keys.size +
                  request->ranges.size + request->condition.size;
    size += -size % _Alignof(struct trap);
    if (size > (size_t)(agent->request - (uint8_t *)agent->traps_end))
        return FUELDBG_FULL;
    append(agent, &(struct trap){
                      .views = {request->code, request->keys, request->ranges, request->condition},
                      .size = (uint32_t)size,
                      .id = request->id,
                      .skip = request->skip,
                      .trigger = (uint8_t)request->trigger,
                  });
    agent->trap_edits++;
    return FUELDBG_OK;
}

void fueldbg__clear_traps(struct fueldbg_agent *agent, uint32_t id)
{
    struct trap *next = first_trap(agent), *end = agent->traps_end;
    agent->traps_end = next;
    agent->sprung = NULL;
    memset(agent->lists, 0, sizeof(agent->lists));
    while (id != 0 && next < end) {
        const struct trap *trap = next;
        next = trap_after(next);
        if (trap->id != id)
            append(agent, trap);
    }
    agent->trap_edits++;
}

const struct fueldbg_trap *fueldbg_agent_next_trap(const struct fueldbg_agent *agent,
                                                   uint32_t trigger,
                                                   const struct fueldbg_trap *previous)
{
    if (agent->activity == SEEKING)
        return NULL;
    struct trap *trap =
        previous ? trap_after((struct trap *)((uint8_t *)previous - offsetof(struct trap, views)))
                 : (struct trap *)agent->traps;
    while (trap < agent->traps_end && trap->trigger != trigger)
        trap = trap_after(trap);
    return trap < agent->traps_end ? &trap->views : NULL;
}

static bool contains(const struct fueldbg_bytes *ids, const uint8_t *id)
{
    for (size_t at = 0; id && at < ids->size; at += FUELDBG_ID_SIZE) {
        if (memcmp(ids->data + at, id, FUELDBG_ID_SIZE) == 0)
            return true;
    }
    return false;
}

static bool overlaps(const struct fueldbg_trap *trap, uint32_t start, uint32_t size)
{
    size_t count = trap->ranges.size / 4;
    size_t passed = 0; // ends as the number of bounds that are at most `start`
    for (size_t high = count; passed < high;) {
        size_t middle = (passed + high) / 2;
        if (fueldbg_trap_bound(trap, middle) <= start)
            passed = middle + 1;
        else
            high = middle;
    }
    return passed % 2 == 1 || (passed < count && fueldbg_trap_bound(trap, passed) - start < size);
}

bool fueldbg__spring(struct fueldbg_agent *agent, uint32_t trigger, const uint8_t *code,
                     const uint8_t *key, uint32_t start, uint32_t size)
{
    if (agent->activity < SEARCHING)
        return false;
    struct trap *next_list =
        trigger == FUELDBG_ON_INSTRUCTION ? agent->lists[list_for_offset(start)] : NULL;
    for (struct trap *trap = agent->lists[trigger]; trap || next_list; trap = trap->next) {
        if (!trap) {
            trap = next_list;
            next_list = NULL;
        }
        const struct fueldbg_trap *views = &trap->views;
        // On entry, the keys are the code to leave out.
        if (!trap->sprung && (!views->ranges.size || overlaps(views, start, size)) &&
            (!views->code.size || contains(&views->code, code)) &&
            (!views->keys.size || contains(&views->keys, key) != (trigger == FUELDBG_ON_ENTER)))
            spring(agent, trap);
    }
    return agent->sprung != NULL;
}

static struct trap *first_with_id(struct fueldbg_agent *agent, uint32_t id)
{
    struct trap *trap = first_trap(agent);
    while (trap->id != id)
        trap = trap_after(trap);
    return trap;
}

static void weigh(struct fueldbg_agent *agent, struct trap *trap)
{
    uint64_t tick = agent->tick;
    bool searching = agent->activity == SEARCHING;
    if (searching) {
        // Going back, the place to stop for a change is before the instruction that made it.
        if (trap->trigger == FUELDBG_ON_MEMORY_CHANGE || trap->trigger == FUELDBG_ON_SLOT_CHANGE)
            tick = (tick & ~UINT64_C(1)) - 2;
        if (tick < agent->floor || tick >= agent->origin)
            return;
    }
    enum condition_result verdict = fueldbg__evaluate(agent, &trap->views.condition);
    if (verdict == VERDICT_FALSE)
        return;
    // A search counts no hits, and may meet many.
    struct trap *first = searching ? trap : first_with_id(agent, trap->id);
    if (!searching && first->hit_tick != tick)
        first->hits++;
    first->hit_tick = tick;
    first->faulted = verdict == VERDICT_FAULT;
    first->stops = searching || first->faulted || first->hits > first->skip;
    if (first->stops && tick >= agent->found + 1) // NO_TICK wraps to 0
        agent->found = tick;
}

void fueldbg__weigh_traps(struct fueldbg_agent *agent)
{
    for (; agent->sprung; agent->sprung = agent->sprung->next_sprung) {
        agent->sprung->sprung = false;
        if (agent->sprung->id >= agent->least_trap)
            weigh(agent, agent->sprung);
    }
}
