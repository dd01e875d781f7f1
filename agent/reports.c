// What the embedder tells the agent about a running program, and what the agent tells the host.
#include "agent/state.h"

static void send_mapping(const struct fueldbg_agent *agent, pb_size_t tag,
                         const struct fueldbg_mapping *mapping)
{
    fueldbg_Event event;
    event.which_body = tag;
    // `entered` is the same member of the union.
    event.body.mapping = (fueldbg_Mapping){
        .kind = (fueldbg_CodeKind)mapping->kind,
        .id = {mapping->id, FUELDBG_ID_SIZE},
        .address = mapping->address,
        .offset = mapping->offset,
        .size = mapping->size,
    };
    fueldbg__send(agent, agent->host, &event);
}

static void read_into(const struct fueldbg_agent *agent, uint32_t space, uint32_t address,
                      struct fueldbg_bytes *data)
{
    struct fueldbg_access access = {space, address, 8 * FUELDBG_REGISTER_COUNT, NULL, NULL};
    if (agent->config.callbacks.read(agent->config.vm, &access, data) != FUELDBG_OK)
        data->size = 0;
}

void fueldbg__report_stop(struct fueldbg_agent *agent, const struct fueldbg_moment *moment,
                          enum fueldbg_reason reason)
{
    agent->activity = STOPPED;
    fueldbg_Event event;
    event.which_body = fueldbg_Event_hit_tag;
    for (struct trap *trap = first_trap(agent); trap < agent->traps_end; trap = trap_after(trap)) {
        if (trap->stops && trap->hit_tick == agent->tick) {
            event.body.hit = (fueldbg_Hit){trap->id, trap->hits, trap->faulted};
            fueldbg__send(agent, agent->host, &event);
        }
    }
    const struct fueldbg_mapping *mapping;
    uint32_t count = 0;
    for (; (mapping = agent->config.callbacks.mapping(agent->config.vm, count)); count++) {
        if (mapping->address >= agent->new_from)
            send_mapping(agent, fueldbg_Event_mapping_tag, mapping);
    }

    event.which_body = fueldbg_Event_stop_tag;
    fueldbg_Stop *stop = &event.body.stop;
    stop->reason = (fueldbg_Reason)reason;
    stop->phase = (fueldbg_Phase)moment->phase;
    stop->count = moment->count;
    stop->receipts = moment->receipts;
    stop->mappings = count;
    stop->panic_reason = moment->panic_reason;
    read_into(agent, FUELDBG_SPACE_REGISTERS, 0, &stop->registers);
    fueldbg__send(agent, agent->host, &event);
}

static bool is_wanted(const struct fueldbg_agent *agent, uint32_t trigger)
{
    return agent->activity == ADVANCING && !(agent->mute >> trigger & 1);
}

bool fueldbg_agent_changed_memory(struct fueldbg_agent *agent, uint32_t address, uint32_t size)
{
    return fueldbg__spring(agent, FUELDBG_ON_MEMORY_CHANGE, NULL, NULL, address, size);
}

bool fueldbg_agent_changed_slot(struct fueldbg_agent *agent, const uint8_t *contract,
                                const uint8_t *key)
{
    return fueldbg__spring(agent, FUELDBG_ON_SLOT_CHANGE, contract, key, 0, 0);
}

bool fueldbg_agent_entered(struct fueldbg_agent *agent, const struct fueldbg_mapping *mapping)
{
    if (mapping->address < agent->new_from)
        agent->new_from = mapping->address;
    if (is_wanted(agent, FUELDBG_ON_ENTER))
        send_mapping(agent, fueldbg_Event_entered_tag, mapping);
    return fueldbg__spring(agent, FUELDBG_ON_ENTER, mapping->id, mapping->id, 0, 0);
}

bool fueldbg_agent_made_receipt(struct fueldbg_agent *agent, uint32_t trigger, uint32_t index)
{
    if (is_wanted(agent, trigger)) {
        fueldbg_Event event;
        event.which_body = fueldbg_Event_receipt_tag;
        event.body.receipt.index = index;
        read_into(agent, FUELDBG_SPACE_RECEIPT, index, &event.body.receipt.encoded);
        fueldbg__send(agent, agent->host, &event);
    }
    return fueldbg__spring(agent, trigger, NULL, NULL, 0, 0);
}

void fueldbg_agent_printed(struct fueldbg_agent *agent, const uint8_t *text, size_t size)
{
    if (is_wanted(agent, FUELDBG_ON_LOG)) {
        fueldbg_Event event;
        event.which_body = fueldbg_Event_printed_tag;
        event.body.printed.text = (struct fueldbg_bytes){text, size};
        fueldbg__send(agent, agent->host, &event);
    }
}
