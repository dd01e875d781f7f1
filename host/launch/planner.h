// A plan while it is being made. Private to host/launch.
#pragma once

#include "common/json.h"
#include "common/tx/chain.h"
#include "host/build/build.h"
#include "host/launch/launch.h"
#include "host/model/model.h"
#include "host/object/identify.h"
#include "host/value/id_names.h"

struct call_request;
struct node;
struct stage;

struct planner {
    struct launch_plan plan;
    struct arena *arena; // owns all that the plan points to
    GArray *runs;
    GPtrArray *models;
    GArray *abis;
    GHashTable *loaded; // the path of an object, to its model
    bool has_doubted_gas;
    bool searches_below; // for the projects of an SDK's suite
    bool borrows_finder;
    bool has_drafted; // a transaction that had no coins, so the sender is no change to it

    struct build_request how;        // the profile and the member that the user chose
    const char *node;                // the URL of the one that programs and calls run on, or NULL
    struct launch_inputs fork;       // its chain, once a stage has needed that
    GPtrArray *given_packs;          // of the request's state, once that has been read
    struct launch_file given_state;  // its one pack
    struct id_names *names;          // those that the user may write for ids
    GHashTable *code_models;         // the bytes of code that a trial has met, to its model or NULL
    const struct model *call_script; // once a call has needed it
    bool has_more_calls;             // so an override may yet meet its contract

    // The first lasts only as long as launch_prepare, and the second as the work in hand.
    const struct launch_request *request;
    const struct launch_context *context;
};

// Each gives what it returns to the plan. The reference to `bytes`, which may be NULL, is taken.
GBytes *planner_keep(struct planner *planner, GBytes *bytes);
GBytes *planner_read(struct planner *planner, const char *path, GError **error);
const struct model *planner_keep_model(struct planner *planner, struct model *model);
const struct model *planner_load_model(struct planner *planner, const char *path, GError **error);

// Gives `plan` copies of the models, ABIs and names so far, which later calls leave as they are.
void planner_publish(struct planner *planner, struct launch_plan *plan);

struct node *planner_connect(const struct planner *planner, const char *url, GError **error);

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
bool plan_recording(struct planner *planner, const char *path, GError **error);
bool plan_transaction_id(struct planner *planner, const struct b256 *id, GError **error);

bool plan_calls(struct planner *planner, GError **error);

// Gives a script or a test the inputs, outputs and coins that it turns out to need.
bool plan_draft(struct planner *planner, struct launch_run *run, GError **error);

// Makes the request's changes to a run. `sender` is to own its coins, or is NULL.
bool plan_changed(struct planner *planner, struct launch_run *run, const char *sender,
                  GError **error);

// Both build the contract whose package is in that folder. The second deploys those that it depends
// on too.
const struct model *plan_build_contract(struct planner *planner, const char *directory,
                                        GError **error);
bool plan_deploy_package(struct stage *stage, const char *directory, struct b256 *id_ret,
                         GError **error);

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

// The same for a run, and for a process whose host has detached.
const struct json *simulator_try(const struct launch_run *run, const struct launch_context *context,
                                 struct arena *arena, GError **error);
const struct json *simulator_outcome(struct launch_process *process,
                                     const struct launch_context *context, struct arena *arena,
                                     GError **error);
