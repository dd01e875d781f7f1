// The chain that a run is to meet, while it is being set up: from files, from a node, or as an
// earlier run left it. Private to host/launch.
#pragma once

#include "common/tx/block.h"
#include "common/tx/state.h"
#include "common/tx/tx.h"
#include "host/launch/draft.h"
#include "host/launch/planner.h"

struct stage {
    struct planner *planner;
    struct launch_inputs inputs; // but for the state and the block
    struct chain_config chain;
    struct block_context block;
    // With a node it is partial, and holds only what is ours. The informant has the rest.
    struct chain_state *state;
    const struct fork_hint *past; // what has been done to a node's state, or NULL
    GArray *contracts;            // struct b256: those of the state that have code
    GPtrArray *models;            // of the code that was put there; lives as long as the plan
    bool is_quiet;                // its trials give no notes, since the user will not debug them
};

// Starts from the request's node, or from its state and chain.
struct stage *stage_create(struct planner *planner, GError **error);

// The stage of a run: before it, or with its outcome from fuel-sim, after it.
struct stage *stage_of_run(struct planner *planner, const struct launch_run *run,
                           const struct json *outcome, GError **error);

struct stage *stage_copy(const struct stage *stage, GError **error);

void stage_destroy(struct stage *stage);
AUTOPTR(stage, stage_destroy)

// Has the chain run what was compiled for that release. A node's keeps its own rules.
void stage_suit_compiler(struct stage *stage, const struct vm_release *release);

// `slots` holds struct tx_storage_slot. A contract that the chain has keeps its storage.
bool stage_deploy(struct stage *stage, const struct model *contract, const GArray *slots,
                  const struct b256 *salt, struct b256 *id_ret, GError **error);

// Gives a new reference to what is there, or NULL for nothing.
bool stage_read(struct stage *stage, const struct state_key *key, GBytes **value_ret,
                GError **error);
bool stage_read_inputs(const struct launch_inputs *inputs, const struct state_key *key,
                       GBytes **value_ret, GError **error);

// A transaction with only the script. Its caller destroys `tx`.
struct draft stage_begin_draft(struct stage *stage, GBytes *script, const struct b256 *sender);

// Tells outcomes apart by what they do to a stage.
struct b256 stage_hash_changes(const struct json *outcome);

// The files of a run of `tx`, which live in the arena. With no `tx`, they lack that one.
struct launch_inputs *stage_inputs(const struct stage *stage, const struct tx *tx,
                                   struct arena *arena);

// Puts another transaction in such files.
void stage_replace_transaction(struct launch_inputs *inputs, const struct tx *tx,
                               struct arena *arena);

// The models, up to a NULL, for launch_run.contracts.
const struct model *const *stage_models(const struct stage *stage);

// Sets the files of the state and the block, which live in the arena. Takes the packs.
void stage_write_world(struct launch_inputs *inputs, GPtrArray *packs,
                       const struct block_context *block, struct arena *arena);
