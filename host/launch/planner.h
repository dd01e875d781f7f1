// A plan while it is being made. Private to host/launch.
#pragma once

#include "common/json.h"
#include "common/tx/chain.h"
#include "host/launch/launch.h"
#include "host/model/model.h"
#include "host/object/identify.h"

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

bool planner_check_script(const struct tx *tx, GError **error);

// Adds a run with a copy of the inputs, whose files must last as long as the plan.
void planner_add_transaction(struct planner *planner, enum launch_run_kind kind,
                             const struct b256 *id, const struct launch_inputs *inputs);

// Each adds the runs for one kind of `program`. Paths are absolute.
bool plan_project(struct planner *planner, const char *path, GError **error);
bool plan_object(struct planner *planner, const char *path, GError **error);
bool plan_transaction_file(struct planner *planner, const char *path, GError **error);
bool plan_transaction_id(struct planner *planner, const struct b256 *id, GError **error);

// The run's transaction, with the jump to its test if it has one. The caller drops the reference.
GBytes *plan_transaction_bytes(const struct launch_run *run);

// Takes the replay. `url` is that of a node of its chain, or NULL.
bool plan_replay(struct planner *planner, struct replay *replay, const char *url, GError **error);

// Its transaction and its world, under the likelier rules. The files live in the arena.
struct launch_inputs plan_replay_inputs(struct arena *arena, const struct replay *replay);

// These run `fuel-sim run` with no debugger and `fuel-sim apply`, and parse what it prints.
const struct json *simulator_run(const struct launch_inputs *inputs,
                                 const struct launch_context *context, struct arena *arena,
                                 GError **error);
const struct json *simulator_apply(const struct launch_inputs *inputs,
                                   const struct launch_context *context, struct arena *arena,
                                   GError **error);
