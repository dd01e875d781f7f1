// Connections: the greeting, the framing of requests, and who the host is.
#include "agent/state.h"

_Static_assert(sizeof(struct fueldbg_agent) <= FUELDBG_AGENT_STATE_SIZE, "the header's promise");

enum { MAX_LENGTH_BITS = 28 };

struct fueldbg_agent *fueldbg_agent_init(void *memory, size_t size,
                                         const struct fueldbg_config *config)
{
    struct fueldbg_agent *agent = memory;
    if (size <= sizeof(*agent) || size - sizeof(*agent) <= config->max_request ||
        config->token.size - 1 >= FUELDBG_MAX_TOKEN_SIZE)
        return NULL;
    memset(agent, 0, sizeof(*agent));
    memcpy(&agent->config, config, sizeof(*config));
    agent->activity = config->wait_for_host ? STOPPED : UNATTENDED;
    agent->traps_end = first_trap(agent);
    agent->request = (uint8_t *)memory + size - config->max_request;
    return agent;
}

void fueldbg_agent_connect(struct fueldbg_agent *agent, struct fueldbg_peer *peer, void *connection)
{
    memset(peer, 0, sizeof(*peer));
    peer->connection = connection;
    const struct fueldbg_features *features = &agent->config.features;
    fueldbg_Event event;
    event.which_body = fueldbg_Event_hello_tag;
    event.body.hello = (fueldbg_Hello){
        .version = FUELDBG_PROTOCOL_VERSION,
        .max_request = agent->config.max_request,
        .trap_memory = (uint32_t)(agent->request - agent->traps),
        .triggers = features->triggers,
        .readable = features->readable,
        .writable = features->writable,
        .rewinds = features->rewinds,
    };
    fueldbg__send(agent, peer, &event);
}

void fueldbg_agent_disconnect(struct fueldbg_agent *agent, const struct fueldbg_peer *peer)
{
    if (peer != agent->host)
        return;
    agent->host = NULL;
    agent->activity = UNATTENDED;
    agent->must_rewind = false;
    agent->new_from = 0;
    fueldbg__clear_traps(agent, 0);
}

const struct fueldbg_peer *fueldbg_agent_host(const struct fueldbg_agent *agent)
{
    return agent->host;
}

// Takes the same time wherever the two differ.
static bool tokens_match(const struct fueldbg_bytes *given, const struct fueldbg_bytes *token)
{
    if (given->size != token->size)
        return false;
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < token->size; i++)
        difference |= given->data[i] ^ token->data[i];
    return difference == 0;
}

static enum fueldbg_status log_in(struct fueldbg_agent *agent, struct fueldbg_peer *peer,
                                  const fueldbg_Request *request)
{
    if (request->which_body != fueldbg_Request_login_tag ||
        !tokens_match(&request->body.login.token, &agent->config.token))
        return FUELDBG_DENIED;
    if (agent->host)
        return FUELDBG_BUSY;
    agent->host = peer;
    agent->activity = ADVANCING;
    agent->found = NO_TICK;
    agent->pausing = true;
    return FUELDBG_OK;
}

// Says whether the connection lives on.
static bool reply(const struct fueldbg_agent *agent, const struct fueldbg_peer *peer,
                  enum fueldbg_status status, const struct fueldbg_bytes *data)
{
    fueldbg_Event event;
    event.which_body = fueldbg_Event_reply_tag;
    event.body.reply = (fueldbg_Reply){.status = (fueldbg_Status)status};
    if (status == FUELDBG_OK || status == FUELDBG_UNKNOWN)
        event.body.reply.data = *data;
    fueldbg__send(agent, peer, &event);
    return peer == agent->host && status != FUELDBG_MALFORMED;
}

static bool answer(struct fueldbg_agent *agent, struct fueldbg_peer *peer, const uint8_t *body)
{
    fueldbg_Request request;
    struct fueldbg_bytes data = {0};
    enum fueldbg_status status = FUELDBG_OK;
    if (!fueldbg_wire_decode(body, peer->length, fueldbg_Request_fields, &request))
        status = FUELDBG_MALFORMED;
    else if (peer != agent->host)
        status = log_in(agent, peer, &request);
    else if (request.which_body == fueldbg_Request_detach_tag)
        fueldbg_agent_disconnect(agent, peer);
    else
        status = fueldbg__serve(agent, &request, &data);
    return reply(agent, peer, status, &data);
}

static bool receive_byte(struct fueldbg_agent *agent, struct fueldbg_peer *peer, uint8_t byte)
{
    // A stranger has a buffer of its own, so it cannot disturb a request of the host.
    bool is_host = peer == agent->host;
    uint8_t *body = is_host ? agent->request : peer->login;
    uint32_t capacity = is_host ? agent->config.max_request : sizeof(peer->login);

    bool lives = true;
    if (peer->in_body) {
        if (peer->received < capacity)
            body[peer->received] = byte;
        peer->received++;
    } else {
        if (peer->length_bits == MAX_LENGTH_BITS)
            return reply(agent, peer, FUELDBG_MALFORMED, NULL);
        peer->length |= (uint32_t)(byte & 0x7f) << peer->length_bits;
        peer->length_bits += 7;
        peer->in_body = byte < 0x80;
        if (peer->in_body && peer->length > capacity)
            lives = reply(agent, peer, FUELDBG_TOO_LARGE, NULL);
    }
    if (peer->in_body && peer->received == peer->length) {
        if (peer->length <= capacity)
            lives = answer(agent, peer, body);
        peer->length = peer->received = peer->length_bits = 0;
        peer->in_body = false;
    }
    return lives;
}

bool fueldbg_agent_receive(struct fueldbg_agent *agent, struct fueldbg_peer *peer,
                           const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if (!receive_byte(agent, peer, data[i]))
            return false;
    }
    return true;
}
