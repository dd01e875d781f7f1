// Runs with no debugger, by which a plan finds out what a transaction needs and what code it meets.
// Private to host/launch.
#pragma once

#include "host/abi/abi.h"
#include "host/launch/stage.h"

// Code that ran in a contract's call.
struct met_code {
    struct b256 contract; // that was called, and whose storage it uses
    struct b256 holder;   // whose code it is: behind a proxy, the target
    GBytes *bytes;
    const struct model *model; // or NULL
    const struct abi *abi;     // or NULL
};

static inline struct met_code *met_at(const GArray *met, guint index)
{
    return &g_array_index(met, struct met_code, index);
}

// Whether it has the name among its bytes, as it must to answer that method.
bool met_code_holds(const struct met_code *met, const char *method);

// Whether they differ in their configurables at most.
bool met_code_is_same_program(const struct met_code *one, const struct met_code *other);

// A transaction for the script, with gas, a coin of the sender's, and the stage's own contracts.
// Its caller destroys `tx`.
struct draft trial_draft(struct stage *stage, GBytes *script, GBytes *data,
                         const struct b256 *sender);

// Tries the draft, and amends it until it lacks no contract, coin or output. Returns the files of
// its run, which live as long as the plan. `*met_ret` gets what trial_meet gives.
// `outcome_ret` may be NULL, and gets what launch_run.foreseen is to be.
struct launch_inputs *trial_complete(struct stage *stage, const struct draft *draft,
                                     GArray **met_ret, const struct json **outcome_ret,
                                     GError **error);

// An array of struct met_code, in the order in which the run meets them. It lives as long as the
// plan, which gains their models.
GArray *trial_meet(struct planner *planner, const struct launch_inputs *inputs, GError **error);

// Returns the files of a transaction's run with the user's changes, with a note if it needs state
// that is not known. `tx` gains the contracts and outputs that only those changes make it lack.
struct launch_inputs *trial_fit(struct stage *stage, struct tx *tx,
                                const struct launch_inputs *unchanged, GError **error);

// The code that answers for a contract: its own, and then what it loads. A proxy may choose that by
// the method, which can be NULL.
GArray *trial_probe(struct stage *stage, const struct b256 *contract, const char *method,
                    GError **error);

// Gives the holder other code, which is that of `met->model`.
void trial_replace_code(struct stage *stage, struct met_code *met, GBytes *code);

// The stage's past and then a copy of `tx`, for launch_inputs.hint. NULL if it has no node. With no
// `tx` it only keeps the past, for stage_of_run.
const struct fork_hint *trial_hint(const struct stage *stage, const struct tx *tx);

// The owner of the coin of `forc test`, who is the sender unless the user names another.
struct b256 trial_usual_sender(void);
