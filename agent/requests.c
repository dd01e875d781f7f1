// The host's requests: checks each, and hands it to the part that does the work.
#include "agent/state.h"

static enum fueldbg_status access_space(struct fueldbg_agent *agent, const fueldbg_Access *request,
                                        bool writing, struct fueldbg_bytes *data_ret)
{
    enum {
        NEED_KEY = 1 << FUELDBG_SPACE_STORAGE | 1 << FUELDBG_SPACE_BALANCE,
        NEED_ID = NEED_KEY | 1 << FUELDBG_SPACE_CODE,
    };
    const struct fueldbg_config *config = &agent->config;
    struct fueldbg_access access = {request->space, request->address, request->length,
                                    request->id.data, request->key.data};
    if (!has_bit(writing ? config->features.writable : config->features.readable, access.space))
        return FUELDBG_UNSUPPORTED;
    if (request->id.size != (has_bit(NEED_ID, access.space) ? FUELDBG_ID_SIZE : 0) ||
        request->key.size != (has_bit(NEED_KEY, access.space) ? FUELDBG_ID_SIZE : 0))
        return FUELDBG_INVALID;
    if (!writing)
        return config->callbacks.read(config->vm, &access, data_ret);
    if (agent->activity != STOPPED)
        return FUELDBG_RUNNING;
    return config->callbacks.write(config->vm, &access, &request->data);
}

enum fueldbg_status fueldbg__serve(struct fueldbg_agent *agent, const fueldbg_Request *request,
                                   struct fueldbg_bytes *data_ret)
{
    switch (request->which_body) {
    case fueldbg_Request_set_trap_tag:
        return fueldbg__set_trap(agent, &request->body.set_trap);
    case fueldbg_Request_clear_traps_tag:
        fueldbg__clear_traps(agent, request->body.clear_traps);
        return FUELDBG_OK;
    case fueldbg_Request_resume_tag:
        return fueldbg__resume(agent, &request->body.resume);
    case fueldbg_Request_pause_tag:
        agent->pausing = true;
        return FUELDBG_OK;
    case fueldbg_Request_read_tag:
        return access_space(agent, &request->body.read, false, data_ret);
    case fueldbg_Request_write_tag:
        return access_space(agent, &request->body.write, true, data_ret);
    default:
        return FUELDBG_UNSUPPORTED;
    }
}
