// A VM with the agent inside. It knows nothing of the transport.
#pragma once

#include "firmware-sim/vm/vm.h"
#include "fueldbg/agent.h"

enum {
    TARGET_REQUEST_LIMIT = 4 << 20,
    TARGET_TRAP_MEMORY = 16 << 20,
};

struct target;

// `vm` and `token` must outlive the target. `send` is the agent's callback.
struct target *target_create(struct vm *vm, const char *token, bool wait_for_host,
                             void (*send)(void *connection, const uint8_t *data, size_t size),
                             GError **error);
void target_destroy(struct target *target);
AUTOPTR(target, target_destroy)

struct fueldbg_agent *target_agent(const struct target *target);

enum target_state {
    TARGET_RUNNING,
    TARGET_WAITING, // for input
    TARGET_DONE,    // the program is over, and no host is left
};

// Does what the agent orders for about a millisecond at most, so that input is not kept waiting.
enum target_state target_advance(struct target *target);
