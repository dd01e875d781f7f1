// The debug agent, for embedding in an interpreter of the Fuel VM. docs/embedding.md is the guide.
//
// The agent is freestanding: it has no heap, no globals and no I/O. The embedder owns the loop, the
// memory and the connections, and makes all calls on one agent from one thread at a time:
//
//     for (;;) {
//         struct fueldbg_order order;
//         fueldbg_agent_decide(agent, &moment, &order);
//         switch (order.action) {
//         case FUELDBG_WAIT:   block for input, and pass it to fueldbg_agent_receive
//         case FUELDBG_REWIND: restore a state whose count is at most order.count
//         case FUELDBG_RUN:    run one instruction or more, or leave if the program is over
//         }
//     }
//
// The agent trusts the embedder, and nothing that arrives on a connection.
#pragma once

#include <stdbool.h>

#include "fueldbg/protocol.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    // The agent's own state takes at most this much of the memory that it is given.
    FUELDBG_AGENT_STATE_SIZE = 576,
};

struct fueldbg_agent;

// No callback may call the agent.
struct fueldbg_callbacks {
    // Queues bytes for a connection. They come in small pieces: flush before waiting or running.
    void (*send)(void *connection, const uint8_t *data, size_t size);
    // Points `data` at bytes that stay valid until the next read, and returns an enum
    // fueldbg_status. Only readable spaces are asked for, and an id or key is NULL if unneeded.
    // The address and length are the host's, so check them.
    uint32_t (*read)(void *vm, const struct fueldbg_access *access, struct fueldbg_bytes *data);
    // The same for writable spaces, and may be NULL if there are none. An embedder that rewinds
    // must repeat the write whenever it passes this moment again.
    uint32_t (*write)(void *vm, const struct fueldbg_access *access,
                      const struct fueldbg_bytes *data);
    // The pieces of code now in memory, outermost first; NULL past the last.
    const struct fueldbg_mapping *(*mapping)(void *vm, uint32_t index);
};

struct fueldbg_config {
    struct fueldbg_callbacks callbacks;
    void *vm;
    struct fueldbg_features features; // registers and memory must be readable
    struct fueldbg_bytes token;       // 1 to FUELDBG_MAX_TOKEN_SIZE bytes; outlives the agent
    uint32_t max_request;             // bytes set aside for one request
    uint32_t wait_for_host;           // 1 holds the program until a first host has attached
};

// Makes an agent in `memory`, which is aligned for uint64_t and need not be zeroed. What its state
// and config->max_request leave of `size` holds traps. Returns NULL if that is nothing, or if the
// token has a bad size. There is nothing to destroy.
struct fueldbg_agent *fueldbg_agent_init(void *memory, size_t size,
                                         const struct fueldbg_config *config);

// Connections

// One connection. Any number may be open, and the first that gives the token becomes the host.
// The fields are the agent's.
struct fueldbg_peer {
    void *connection;
    uint32_t length;
    uint32_t received;
    uint8_t length_bits;
    bool in_body;
    uint8_t login[FUELDBG_MAX_TOKEN_SIZE + 14];
};

// Greets a new connection. `peer` stays in place until fueldbg_agent_disconnect.
void fueldbg_agent_connect(struct fueldbg_agent *agent, struct fueldbg_peer *peer,
                           void *connection);

// Takes input, split anywhere, and answers it. Call it only between instructions, and then decide
// again. On false, flush the connection, close it and call fueldbg_agent_disconnect.
bool fueldbg_agent_receive(struct fueldbg_agent *agent, struct fueldbg_peer *peer,
                           const uint8_t *data, size_t size);

// If this was the host, all its traps go and the program runs on.
void fueldbg_agent_disconnect(struct fueldbg_agent *agent, const struct fueldbg_peer *peer);

// The peer that is attached, or NULL.
const struct fueldbg_peer *fueldbg_agent_host(const struct fueldbg_agent *agent);

// The loop

// Where the program stands, between two instructions. An instruction that fails has two moments
// with one count: FUELDBG_READY, and then FUELDBG_REVERTING or FUELDBG_PANICKING.
struct fueldbg_moment {
    uint64_t count;        // instructions run so far
    const uint8_t *code;   // the id of the code that holds $pc, or NULL if none does
    uint32_t offset;       // of $pc in that code
    uint32_t phase;        // enum fueldbg_phase
    uint32_t panic_reason; // when panicking
    uint32_t receipts;     // made so far
};

enum fueldbg_action {
    FUELDBG_RUN,
    FUELDBG_WAIT,
    FUELDBG_REWIND,
};

struct fueldbg_order {
    // For a run, the count at which to decide again at the latest. For a rewind, the count to go
    // back to at least: any earlier state will do, and a later one says that history ends there.
    uint64_t count;
    uint32_t action; // enum fueldbg_action
    // Changes when fueldbg_agent_next_trap would tell something else. It is odd during a seek, when
    // no trap is in force, and is then back at the number before unless the traps have changed.
    uint32_t trap_version;
    uint32_t reports; // a bit for each trigger that the host wants to hear of, trap or no trap
    bool profile;     // count this run in the profile
    bool replay;      // this run only serves to reach or search the past
};

// Says what to do at this moment, and tells the host if the program stops here. Deciding more
// often than needed, or twice at one moment, does no harm. It is needed at the start, after input
// or a rewind, at order.count, before an instruction with a trap on it, after one for which a
// function below returned true, and whenever the phase changes.
void fueldbg_agent_decide(struct fueldbg_agent *agent, const struct fueldbg_moment *moment,
                          struct fueldbg_order *order);

// What instructions do. Each returns true if the agent must decide before the next instruction.

// Something in this range, or in this slot, differs from what was there before the instruction.
bool fueldbg_agent_changed_memory(struct fueldbg_agent *agent, uint32_t address, uint32_t size);
bool fueldbg_agent_changed_slot(struct fueldbg_agent *agent, const uint8_t *contract,
                                const uint8_t *key);
// A script or predicate begins, a contract is called, or LDC has loaded code.
bool fueldbg_agent_entered(struct fueldbg_agent *agent, const struct fueldbg_mapping *mapping);
// `trigger` is one of FUELDBG_ON_CALL to FUELDBG_ON_OTHER_RECEIPT. The receipt must be readable.
bool fueldbg_agent_made_receipt(struct fueldbg_agent *agent, uint32_t trigger, uint32_t index);
void fueldbg_agent_printed(struct fueldbg_agent *agent, const uint8_t *text, size_t size);

// Running at full speed. An embedder that decides before every instruction and tells of every
// change needs none of this. A fast one marks the places that have traps, and calls only there.

// An empty field does not narrow the trap.
struct fueldbg_trap {
    struct fueldbg_bytes code;
    struct fueldbg_bytes keys;
    struct fueldbg_bytes ranges; // see fueldbg_trap_bound
    struct fueldbg_bytes condition;
};

// Walks the traps of one trigger that are in force, from `previous` = NULL until it returns NULL.
// They are valid until the next input.
const struct fueldbg_trap *fueldbg_agent_next_trap(const struct fueldbg_agent *agent,
                                                   uint32_t trigger,
                                                   const struct fueldbg_trap *previous);

// A trap has ranges.size / 4 bounds. Even ones start a range, and odd ones end it.
static inline uint32_t fueldbg_trap_bound(const struct fueldbg_trap *trap, size_t index)
{
    const uint8_t *bytes = trap->ranges.data + 4 * index;
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

#ifdef __cplusplus
}
#endif
