// A plan while it is being made. Private to host/launch.
#pragma once

#include "common/json.h"
#include "common/tx/chain.h"
#include "host/launch/launch.h"
#include "host/model/model.h"
#include "host/object/identify.h"

// The files for `fuel-sim run`. All but `tx` may be NULL.
struct launch_inputs {
    GBytes *tx;
    GBytes *state;
    GBytes *chain;
    GBytes *block;
    GBytes *earlier; // the transactions to apply first, in hex, one a line
    bool estimate_predicates;
    const struct vm_release *release; // NULL leaves it to the chain
    uint64_t script_offset;           // in `tx`; only for a run with a `jump`
};

struct planner {
    struct launch_plan plan;
    struct arena *arena; // owns all that the plan points to
    GArray *runs;
    GPtrArray *models;
    GArray *abis;
    GHashTable *loaded; // the path of an object, to its model
    bool has_doubted_gas;

    // These two last only as long as launch_prepare.
    const struct launch_request *request;
    const struct launch_context *context;
};

// Each gives what it returns to the plan. The reference to `bytes`, which may be NULL, is taken.
GBytes *planner_keep(struct planner *planner, GBytes *bytes);
GBytes *planner_read(struct planner *planner, const char *path, GError **error);
const struct model *planner_keep_model(struct planner *planner, struct model *model);
const struct model *planner_load_model(struct planner *planner, const char *path, GError **error);

// Parses `entry.text`, which must last as long as the plan.
bool planner_add_abi(struct planner *planner, struct given_abi entry, GError **error);

// Sets the state and the chain that the request names, and parses the chain.
bool planner_read_world(struct planner *planner, struct launch_inputs *inputs,
                        struct chain_config *chain, GError **error);

// Each adds the runs for one kind of `program`. Paths are absolute.
bool plan_project(struct planner *planner, const char *path, GError **error);
bool plan_object(struct planner *planner, const char *path, GError **error);
bool plan_transaction_file(struct planner *planner, const char *path, GError **error);
bool plan_transaction_id(struct planner *planner, const struct b256 *id, GError **error);

// The run's transaction, with the jump to its test if it has one. The caller drops the reference.
GBytes *plan_transaction_bytes(const struct launch_run *run);

// Runs fuel-sim with no debugger, and parses its outcome.
const struct json *simulator_run(const struct launch_run *run, const struct launch_context *context,
                                 struct arena *arena, GError **error);
