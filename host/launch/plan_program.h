// The runs of one compiled program, in the transaction that forc test would use. Private to
// host/launch.
#pragma once

#include "common/tx/chain.h"
#include "common/tx/state.h"
#include "host/launch/planner.h"

// The chain that a program runs on.
struct world {
    struct launch_inputs given; // the user's files
    struct chain_config chain;
    struct chain_state *state;
    GArray *contracts; // struct b256: those that the transaction may call
    GPtrArray *models; // of those that world_deploy was given
};

// Starts from the state and chain of the request.
struct world *world_create(struct planner *planner, GError **error);
void world_destroy(struct world *world);
AUTOPTR(world, world_destroy)

// `slots` holds struct tx_storage_slot. Returns its id. A contract that the user's state has keeps
// its storage.
struct b256 world_deploy(struct world *world, const struct model *contract, const GArray *slots,
                         const struct b256 *salt);

// Adds a run for each of the model's tests. `contract` is the one under test, or NULL.
void plan_tests(struct planner *planner, const struct model *model, struct world *world,
                const struct b256 *contract);

// Adds a run for the `main` of a script or predicate.
bool plan_main(struct planner *planner, const struct model *model, struct world *world,
               GError **error);

// Drops the tests that the request, or the source `file` unless that is NULL, does not select.
bool plan_select_tests(struct planner *planner, const char *file, GError **error);
