// A run as data. The text, the JSON, the page and the tables by method are all made from it.
//
// A record needs no session, but points into its plan and the plan's models.
#pragma once

#include "common/arena.h"
#include "common/tx/receipt.h"
#include "host/run/verdict.h"
#include "host/value/slot_owner.h"

enum {
    RUN_MAX_ARGUMENT_SIZE = 1 << 16, // bytes read of one call's arguments
    RUN_MAX_DEPTH = 256,             // of contract calls within calls
    RUN_MAX_SLOTS_PER_WRITE = 256,   // recorded for one instruction
    RUN_MAX_HASHES = 20000,          // remembered, to tell the keys of map entries
    RUN_VARIABLE_TEXT_LIMIT = 400,   // of each variable in a list; `print` shows more
};

// What a record holds beside the verdict, the output and the failure. Each costs stops of the VM.
enum run_detail {
    RUN_CALLS = 1 << 0,     // the tree of calls, with methods, coins and gas; the balances
    RUN_VALUES = 1 << 1,    // with RUN_CALLS: arguments, results and logs
    RUN_VARIABLES = 1 << 2, // those of all the failure's frames, not only of the user's innermost
    RUN_PROFILE = 1 << 3,   // counts for each instruction. A reason then cannot use the past
    RUN_SITES = 1 << 4,     // with RUN_CALLS: the line that made each call
    RUN_STORAGE = 1 << 5,   // with RUN_VALUES: the changes to it
    RUN_TRACE = RUN_CALLS | RUN_VALUES | RUN_STORAGE,
    RUN_IN_FULL = RUN_TRACE | RUN_VARIABLES | RUN_SITES,
};

// Each has its name. Like all values here, they belong to the record's `values`.
struct run_values {
    struct value *const *items;
    size_t count;
};

struct run_position {
    const struct model *model;
    const struct model_file *file; // NULL if the position is not known
    const char *label;             // the file's short path, told apart from its namesakes
    uint32_t line, column;
};

// A log, a line from `__dbg`, or a note of the debugger's.
struct run_output {
    enum output_kind kind;
    const char *text;
    struct run_position position;
};

// A frame as `backtrace` shows it.
struct run_frame {
    const char *function; // NULL if it is not known
    struct run_position position;
    const char *code; // the name of its code, or NULL
    uint32_t offset;  // of its instruction in that code
    struct run_values parameters;
    struct run_values variables; // parameters and locals; see RUN_VARIABLES
};

struct run_failure {
    struct failure reason;
    const struct run_frame *frames; // innermost first, without folded ones; there is at least one
    size_t frame_count;
    const char *instruction; // of the first frame, or NULL
};

struct run_stored {
    struct value *value; // NULL for a raw slot that is unset or not recorded
    const char *text;    // in full, which serves to compare two
    bool is_cut;         // the value is too long for that
};

struct run_storage_change {
    struct b256 contract;
    struct b256 slot;               // the first that changed
    const char *field;              // `storage.balances[7]`; NULL if it is not known
    const struct slot_owner *owner; // the same in parts, or NULL
    bool is_raw;                    // the values are the slot's bytes, not the field's value
    struct run_stored before, after;
};

enum run_holder { HOLDER_CONTRACT, HOLDER_ADDRESS, HOLDER_INPUTS };

struct run_balance_change {
    enum run_holder holder; // the inputs are the transaction's own coins, and have no id
    struct b256 id, asset;
    const char *gain; // in decimal, with a minus for a loss; it may not fit a word
    bool has_balance; // only a contract's can be known
    uint64_t before, after;
};

enum run_event_kind {
    RUN_EVENT_CALL,
    RUN_EVENT_LOG,
    RUN_EVENT_COINS, // a transfer, mint, burn or message
    RUN_EVENT_STORAGE,
    RUN_EVENT_LOAD, // of other code, as by a proxy
    RUN_EVENT_NOTE, // a limit was met
};

// Something that a call did.
struct run_event {
    enum run_event_kind kind;
    const struct run_call *call;              // RUN_EVENT_CALL
    const struct receipt *receipt;            // RUN_EVENT_LOG and RUN_EVENT_COINS; without its data
    struct value *value;                      // RUN_EVENT_LOG
    bool is_raw;                              // no ABI gives that log's type
    const struct run_storage_change *storage; // RUN_EVENT_STORAGE
    const struct run_code *code;              // RUN_EVENT_LOAD
    const char *text;                         // RUN_EVENT_NOTE
};

struct run_code {
    struct b256 id;
    enum fueldbg_code_kind kind;
    const char *name;          // its package's, or else `script`, `contract 0x12ab34cd`
    const struct model *model; // or NULL
};

enum run_call_kind { CALL_SCRIPT, CALL_PREDICATE, CALL_CONTRACT };

enum run_call_end {
    CALL_OPEN, // it had not ended where the record does
    CALL_RETURNED,
    CALL_FAILED,      // in its own code
    CALL_INTERRUPTED, // a call under it failed
};

struct run_call {
    enum run_call_kind kind;
    struct b256 contract;
    const struct model *model; // of the code that answered: behind a proxy, the target's; or NULL
    const char *method;        // NULL if the caller named none; `main` for the other kinds
    struct value *arguments;   // a field for each; NULL if no ABI explains them
    uint64_t coins;
    struct b256 asset;
    uint64_t gas;             // with that of the calls under it; 0 for a predicate
    struct run_position site; // of the call in the user's code, with RUN_SITES
    GArray *events;           // struct run_event, in order
    enum run_call_end end;
    struct value *result; // NULL for `()`, or unless it returned
    const char *reason;   // with CALL_FAILED: `reverted: require failed: ... (at main.sw:69)`
};

static inline const struct run_event *run_call_event(const struct run_call *call, guint index)
{
    return &g_array_index(call->events, struct run_event, index);
}

// `script`, `predicate` or `call`
const char *run_call_kind_name(const struct run_call *call);

struct run_record {
    struct arena *arena;
    struct value_context *values;
    struct id_names *names;       // which its values print with, too
    const struct launch_run *run; // may be NULL, as if attached
    unsigned details;
    double seconds;
    struct verdict verdict; // has the gas and the revert code
    const char *outcome;    // `returned 17366`, `failed: ...`; NULL before the end

    GArray *output; // struct run_output; with RUN_PROFILE, only notes
    // struct run_failure, oldest first, also one that a test expects. Only where predicates do not
    // decide whether the script runs is there more than one.
    GPtrArray *failures;
    GPtrArray *codes; // struct run_code: all that ran

    GPtrArray *roots;       // struct run_call: the predicates, then the script
    GArray *storage;        // struct run_storage_change: net
    GArray *balances;       // struct run_balance_change: net
    bool is_undone;         // it failed, so there are no net changes
    bool is_cut;            // the tree met a limit, so they are not known
    struct b256 base_asset; // with RUN_CALLS

    struct run_record *unchanged; // of launch_run.unchanged, after run_compare; or NULL

    struct link_profile *profile; // its codes are among `codes`
};

struct run_record *run_record_create(const struct launch_run *run, unsigned details);
void run_record_destroy(struct run_record *record);
AUTOPTR(run_record, run_record_destroy)

// The last, or NULL.
const struct run_failure *run_record_failure(const struct run_record *record);

// NULL if it has not begun.
const struct run_call *run_record_script(const struct run_record *record);

// The first that the script made, which for a LAUNCH_RUN_CALL is the user's. NULL if there is none.
const struct run_call *run_record_first_call(const struct run_record *record);

// The asset that a call, transfer, mint, burn or message moves.
struct b256 run_record_asset(const struct run_record *record, const struct receipt *receipt);

// NULL if no code of that id ran.
const struct run_code *run_record_code(const struct run_record *record, const void *id);

// The models of the code that ran. The caller frees the array.
GPtrArray *run_record_models(const struct run_record *record);
