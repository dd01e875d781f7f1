// From what the user named to a listening agent and the objects of its code.
//
//     plan = launch_prepare(&request, &context, error);                 builds, loads or fetches
//     for each run of the plan:
//         process = launch_start(&plan->runs[i], &context, error);      fuel-sim waits for a host
//         ...attach to process->address with ->token, giving the session plan->models...
//         launch_process_destroy(process);
//
// Both calls block. A run may be started any number of times, also from several threads.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"
#include "host/system/context.h"

struct build;
struct changes;
struct finder;
struct fork_hint;
struct given_abi;
struct id_names;
struct json;
struct launch_call;
struct launch_plan;
struct model;
struct informant;
struct recording;
struct replay;
struct tx;
struct vm_release;

enum launch_goal {
    LAUNCH_PROGRAM,     // a script's or predicate's `main`, or a transaction
    LAUNCH_TESTS,       // unit tests
    LAUNCH_TRANSACTION, // a transaction alone
    LAUNCH_TESTS_OR_TRANSACTION,
    // Tests if one is named, the .sw file has some or there is no `main`; else the program.
    LAUNCH_ANY,
    LAUNCH_ANY_TO_COUNT, // the same, but the tests of a workspace's contracts come before a script
    LAUNCH_SOURCES,      // no run: only the objects, the ABIs and the finder
};

// Takes the tests of a workspace one member at a time, each as soon as it is converted. They are
// then not in the plan that launch_prepare returns.
struct launch_parts {
    bool (*take)(void *user, struct launch_plan *part, GError **error); // comes to own the part
    void *user;
    size_t run_count; // of the parts so far

    // Private: the part that is being planned.
    const struct build *build;
    const char *directory;
    bool has_doubted_gas;
};

// Zero means the default. Lists end with NULL, and may be NULL.
struct launch_request {
    enum launch_goal goal;

    // A package or workspace (its folder, a folder below it, its Forc.toml or a .sw file), a debug
    // object, a transaction file (JSON, hex or bytes), a saved replay, a recording or, with `node`,
    // a transaction id. NULL is ".". A .sw file selects the tests in that file, if it has any.
    const char *program;
    const char *package; // one member of a workspace
    bool release;
    const char *profile; // the name of a build profile, in place of `release`

    const char *test;   // the exact name of one test: `NAME` or `PACKAGE::NAME`
    const char *filter; // keeps the tests whose name contains this
    struct launch_parts *parts;

    // Of a recording, from 1; 0 is its last failure, or for LAUNCH_TESTS_OR_TRANSACTION all of it.
    uint64_t entry;
    bool wants_recording; // with no `program`, it is then the latest

    const char *const *arguments; // of `main`, as Sway values
    const char *state;            // a fuel-core state_config.json
    const char *chain;            // a fuel-core chain_config.json

    const char *node;           // a node's URL, which supplies state, chain and block
    unsigned node_timeout;      // seconds allowed for each request to it
    const char *block;          // the height of its block that a program or a call is to follow
    const char *sender;         // the address that owns the coins
    const char *const *objects; // more debug objects, or projects to build for theirs
    const char *const *abis;    // `CONTRACT_ID:FILE`, or `FILE` for the script

    const struct changes *changes; // to a transaction or a script; see changes.h
    // struct call_request. With any, these are the runs, and `program` is only the package.
    // They must last as long as the plan.
    const GPtrArray *calls;
};

enum launch_run_kind {
    LAUNCH_RUN_TEST,
    LAUNCH_RUN_SCRIPT,
    LAUNCH_RUN_PREDICATE, // as the one input of a transaction with an empty script
    LAUNCH_RUN_TRANSACTION,
    LAUNCH_RUN_REPLAY, // a transaction for which a node gave receipts; see replay.h
    LAUNCH_RUN_CALL,   // of one method, by a script of our own
};

enum launch_predicates {
    LAUNCH_PREDICATES_DECIDE, // whether the script runs
    LAUNCH_PREDICATES_ADVISE, // they run, and then the script does in any case
    LAUNCH_PREDICATES_SKIP,
};

// Bytes that lie in a file too, so that no run has to copy them.
struct launch_file {
    GBytes *content;
    int fd;
};

// The files for `fuel-sim run`. All but `tx` may be NULL.
struct launch_inputs {
    GBytes *tx;
    GPtrArray *state;                      // see state_pack.h
    const struct launch_file *given_state; // the pack of the user's, which may be among those
    GBytes *chain;
    GBytes *block;
    GBytes *earlier; // the transactions to apply first, in hex, one a line
    bool estimate_predicates;
    const struct vm_release *release; // NULL leaves it to the chain
    uint64_t script_offset;           // in `tx`; only for a run with a `jump`

    // How a node ran it.
    enum launch_predicates predicates;
    uint64_t forced; // so many transactions, from the first on, pay no gas
    bool any_contract;
    uint64_t ecal_error_pc;
    struct informant *informant; // tells what the state lacks

    const struct fork_hint *hint; // for the informant
    uint64_t gas;                 // in place of the script's limit, or 0
    bool any_size;                // the chain's limits on the size of code are lifted
    bool lists_code;              // in the outcome
};

// One execution. That of a transaction needs only a kind, a name and inputs, and can be made by
// anyone, to run with the objects of any plan.
struct launch_run {
    enum launch_run_kind kind;
    const char *name;          // of the test; else of the package, or the transaction's id
    const char *package;       // NULL for a transaction
    const struct model *model; // of the script or predicate; NULL for a transaction
    const struct model *const *contracts; // of those that the plan deploys for it, up to a NULL

    // Tests only.
    const char *file; // where it is written
    uint32_t line;
    const uint8_t *contract; // the id of the contract under test, or NULL; of a call, its callee
    uint32_t entry;          // the address of the test's first instruction
    // Where a jump to there replaces an instruction, as in the tests of older compilers; or 0.
    uint32_t jump;
    bool should_revert;
    bool has_revert_code;
    uint64_t revert_code;

    const struct launch_inputs *inputs;

    const char *changes; // what the user has made different, a line for each; or NULL
    const struct launch_run *unchanged; // the run that this one is to be compared with, or NULL

    // Private.
    const struct launch_call *call;
    const struct json *foreseen; // fuel-sim's outcome if the user changes nothing, or NULL
};

// It owns all that it points to, the models too: free it after the sessions that use them.
struct launch_plan {
    // In forc's order. None only if there are no tests, or the filter left none.
    const struct launch_run *runs;
    size_t run_count;
    size_t filtered_count; // tests left out by the name, filter or file

    const struct model *const *models; // of all code that the runs are known to meet
    size_t model_count;
    const struct given_abi *abis;
    size_t abi_count;
    struct finder *finder;        // for other code
    const struct id_names *names; // of the contracts that it deploys, and of the base asset

    const char *root;            // the folder of the package or workspace, or NULL
    const struct replay *replay; // for a LAUNCH_RUN_REPLAY, else NULL

    // In place of runs, for the whole of a recording; else NULL.
    const struct recording *recording;
    const GPtrArray *entries; // struct recorded_run: those to count, in the order of the file
};

// What the context points to must outlive the plan.
struct launch_plan *launch_prepare(const struct launch_request *request,
                                   const struct launch_context *context, GError **error);
// The plan of one replay, which it takes. It shares the objects, ABIs and finder of `sources`,
// which must outlive it.
struct launch_plan *launch_prepare_replay(struct replay *replay, const struct launch_plan *sources,
                                          const struct launch_context *context, GError **error);
void launch_plan_destroy(struct launch_plan *plan);
AUTOPTR(launch_plan, launch_plan_destroy)

// The models, ABIs and names for a run: the plan's own, or those that a call has added to.
const struct launch_plan *launch_run_sources(const struct launch_plan *plan,
                                             const struct launch_run *run);

// The plan's models, less those that have the same code as one of the run's own, from another
// package. A call's contract comes first. The caller frees the array.
GPtrArray *launch_run_models(const struct launch_plan *plan, const struct launch_run *run);

// A copy, for the caller to destroy.
struct tx *launch_run_transaction(const struct launch_run *run, GError **error);

struct launch_outcome {
    bool reverted;        // or panicked, or a predicate refused
    uint64_t revert_code; // 0 after a panic
    uint64_t gas_used;    // the script's; the first predicate's in a LAUNCH_RUN_PREDICATE
    bool is_unsupported;  // the chain lacks the instruction that panicked, or its price
};

// A fuel-sim, stopped before its first instruction. It never outlives this process, and Ctrl-C does
// not reach it.
struct launch_process {
    const char *address; // HOST:PORT
    const char *token;
};

struct launch_process *launch_start(const struct launch_run *run,
                                    const struct launch_context *context, GError **error);

// Waits for the program to end, as it does once its host has detached.
bool launch_process_outcome(struct launch_process *process, const struct launch_context *context,
                            struct launch_outcome *outcome, GError **error);

// A call, in the words of call_request_read, on the state that `previous` leaves if the user
// changes nothing in it. It is not among the plan's runs, but lives as long. Only one thread may
// add calls.
const struct launch_run *launch_add_call(const struct launch_plan *plan,
                                         const struct launch_run *previous, const char *line,
                                         const struct launch_context *context, GError **error);

// The call `next`, on the state that `previous` has really left in a process that has been
// detached.
const struct launch_run *launch_follow(const struct launch_plan *plan,
                                       const struct launch_run *next,
                                       const struct launch_run *previous,
                                       struct launch_process *process,
                                       const struct launch_context *context, GError **error);

// Kills it if it still runs, and reaps it.
void launch_process_destroy(struct launch_process *process);
AUTOPTR(launch_process, launch_process_destroy)
