// A VM with the agent inside. It knows nothing of the transport.
#pragma once

#include "firmware-sim/vm/vm.h"
#include "fueldbg/agent.h"

enum {
    TARGET_REQUEST_LIMIT = 4 << 20,
    TARGET_REQUESTS_OF_TRAPS = 4, // traps have the memory of this many of the largest requests
};

struct target;

struct target_options {
    const char *token;
    void (*send)(void *connection, const uint8_t *data, size_t size); // the agent's callback
    uint32_t request_limit;
    bool wait_for_host;
};

// `vm` and the token must outlive the target.
struct target *target_create(struct vm *vm, const struct target_options *options, GError **error);
void target_destroy(struct target *target);
AUTOPTR(target, target_destroy)

struct fueldbg_agent *target_agent(const struct target *target);

enum target_state {
    TARGET_RUNNING,
    TARGET_WAITING, // for input
    TARGET_DONE,    // the program is over, and no host is left
};

// Arms the traps of a target that has been told to run forward, as target_advance() would first.
void target_prepare(struct target *target);

// Does what the agent orders for about a millisecond at most, so that input is not kept waiting.
enum target_state target_advance(struct target *target);
