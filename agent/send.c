// Frames a message, and hands it to the embedder.
#include <pb_encode.h>

#include "agent/state.h"

struct outlet {
    const struct fueldbg_agent *agent;
    void *connection;
};

static bool pass_on(pb_ostream_t *stream, const uint8_t *data, size_t size)
{
    const struct outlet *outlet = stream->state;
    outlet->agent->config.callbacks.send(outlet->connection, data, size);
    return true;
}

void fueldbg__send(const struct fueldbg_agent *agent, const struct fueldbg_peer *peer,
                   const fueldbg_Event *event)
{
    struct outlet outlet = {agent, peer->connection};
    pb_ostream_t stream = {.callback = pass_on, .state = &outlet, .max_size = SIZE_MAX};
    // Only the stream could fail, and this one cannot.
    (void)pb_encode_ex(&stream, fueldbg_Event_fields, event, PB_ENCODE_DELIMITED);
}
