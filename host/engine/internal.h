// What the parts of the engine share. Front ends use the other headers of this folder.
#pragma once

#include <inttypes.h>

#include "host/engine/breakpoint.h"
#include "host/engine/examine.h"
#include "host/value/value.h"

// The engine's own traps. Those of breakpoints have the breakpoint's id.
enum trap_id {
    TRAP_NEW_CODE = 0x40000000,
    TRAP_FAILURE,
    TRAP_CALL,
    TRAP_LOG,
    TRAP_BEFORE_LOG,
    TRAP_STEP,
    TRAP_FRAME_LEFT,               // the function in which a step began returned, or was called
    TRAP_WATCH_FRAME = 0x50000000, // plus the id of a watchpoint on a variable
    TRAP_WATCH_INPUT = 0x60000000, // the same, for what its expression reads on the way
    // These two come last, since runs that heed only them set the others aside by their ids.
    TRAP_FOLLOW = 0x70000000, // plus a bit of enum happening
    TRAP_PAST = 0x7f000000,
};

// The code and the objects that the session knows.
struct catalog {
    GPtrArray *codes;             // struct code
    GPtrArray *models;            // struct model
    GArray *abis;                 // struct given_abi
    struct object_source *source; // or NULL
    const uint8_t *tested_contract;
    struct id_names *names;
    guint named_codes;       // so many of `codes` have been given their names
    struct hash_log *hashes; // NULL until a map's keys are first asked for
};

// What has been read since the program last moved.
struct snapshot {
    struct arena *arena;
    GHashTable *pages;         // address to GBytes
    GHashTable *slots;         // a contract's id and a key to GBytes, or to NULL if it is not set
    GHashTable *values;        // frame to struct value_context
    const struct stack *stack; // NULL until unwound
};

// How far the traps of a step reach.
enum step_reach {
    REACH_PARTICULAR, // to the frames that it began in
    REACH_FUNCTION,   // to the statements and the doors of the present function
    REACH_ALL_CODE,   // to every statement
};

// The motion under way.
struct step {
    struct motion motion;
    uint64_t count;          // where an instruction step or a crossing ends, or 0
    const struct code *code; // of the frame that it began in, or NULL
    uint32_t scope;          // of that frame; for `finish`, both are its caller's
    uint32_t call;           // for `finish`, an instruction of the call that is to return
    uint32_t line;           // which `next` must leave and `until` must pass, or 0
    enum step_reach reach;
    uint64_t crossing_cost; // so far
    bool by_instruction;
    bool enters_calls;
    bool has_returned; // from the function that it began in
    bool began_at_end;
    bool is_skipping; // on the way out of a skipped call
};

// A reason to stop at the present instruction.
struct arrival {
    enum stop_reason reason;
    unsigned breakpoint;
    uint32_t scope; // the frame to show on top, or MODEL_NONE for the innermost
    const char *text;
    bool has_finished; // `scope` is that of the call at step.call
};

// What the stack says of the log that the next instruction makes.
struct log_origin {
    const struct model_file *file; // of the user's call, or NULL
    uint32_t line;
    bool is_operand; // of a failing assertion, whose explanation will show it
};

struct logs {
    struct log_origin next;
    bool are_trapped; // the agent has TRAP_BEFORE_LOG
    unsigned stops;   // at that trap, in this motion
};

// A predicate fails after its `main` has returned. The user is stopped earlier, at the statement
// that decided it, and so is not stopped again on the way from there.
struct refusal {
    const struct failure *failure; // NULL unless one has been shown
    uint64_t count;                // the moment at which it fails
    bool is_here;                  // the session stands at that statement
};

// See follow.h.
struct following {
    struct follower *follower; // or NULL
    unsigned armed;            // the happenings that the agent has traps for
    guint codes;               // so many of the catalog's have the traps on their instructions
    uint64_t moment;           // the latest that the follower was told of
};

enum edit_kind {
    EDIT_VARIABLE,
    EDIT_MEMORY,
    EDIT_SLOT,
    EDIT_PC, // after which any assignment may have been passed over
};

// The user has changed something.
struct edit {
    enum edit_kind kind;
    uint64_t count;
    const struct variable *variable; // or NULL
    uint64_t fp;
    bool was_in_memory;
    struct link_range memory;
    struct b256 contract, key;
};

struct session {
    struct link *link;
    struct arena *arena;
    enum session_state state;
    struct session_settings settings;
    struct session_settings armed; // as the agent's traps have them
    struct catalog catalog;

    struct link_event *stop; // the latest; NULL before the first
    struct snapshot snapshot;
    uint32_t top_scope; // inlined calls below it have not begun yet; MODEL_NONE hides none
    // An instruction that has just run, whose frames are shown in place of those at $pc, or
    // MODEL_NONE. After `finish` it is the call, for its callers may have no instruction left.
    uint32_t finished;
    uint32_t breakpoint_line; // of the one on a line that made this stop, or 0
    bool in_library;          // the user chose to stop in library code, so it is not folded
    GArray *deferred;         // struct arrival: breakpoints in the hidden calls, outermost first

    struct past *past;
    GArray *edits; // struct edit, by count

    struct step step;
    struct skips *skips;
    bool pause_wanted; // until a pause is reported, or the front end takes the wish back
    bool is_busy;

    GPtrArray *breakpoints; // struct trigger, in the order of their ids
    unsigned last_breakpoint;

    GQueue events;       // struct event, not yet taken
    struct event *taken; // the one that the front end holds
    GString *printed;    // an unfinished line from `__dbg`
    struct logs logs;
    struct following following;

    failure_explainer *explain;
    const struct failure *failure; // the latest, kept to describe the end
    struct refusal refusal;
    const struct outcome *outcome;
    GPtrArray *seen_outcomes;
};

// state.c

// Queues a copy, with its text made safe for a terminal.
void session_emit(struct session *session, const struct event *event);
void session_note(struct session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool session_check_stopped(const struct session *session, GError **error);
bool session_supports(const struct session *session, enum fueldbg_trigger trigger);

// run.c

// Takes over a LINK_STOP event, and either reports it or lets the program go on.
bool run_handle_stop(struct session *session, struct link_event *event, GError **error);
// Reports that a detour has ended at the start of a statement of that scope, and stays there.
void run_report_jump(struct session *session, uint32_t scope, const char *text);

// catalog.c

void catalog_init(struct session *session, const struct session_options *options);
void catalog_clear(struct catalog *catalog);
enum landmark { LANDMARK_NONE, LANDMARK_WRITE, LANDMARK_HASH, LANDMARK_LOG, LANDMARK_LOAD };
enum landmark landmark_of(uint8_t opcode);
const GArray *find_landmarks(struct arena *arena, const uint8_t *bytes, size_t size);
// False outside the code, or for a word that is no instruction.
bool code_instruction(const struct code *code, uint32_t offset, struct instruction *ret);
// NULL if the code has no object, or in its data.
const struct model_row *code_row(const struct code *code, uint32_t offset);

// new_code.c

// Reads the code that is new at this stop, finds its objects, and arms breakpoints in it.
bool catalog_learn(struct session *session, bool *learned_ret, GError **error);
// Has the agent stop in any code but that which is known, before its first instruction.
void catalog_trap_new_code(struct session *session);

// stack.c

// NULL, with an error, if there is no such frame.
const struct frame *session_frame(struct session *session, size_t index, GError **error);
// At least the frames up to the innermost of the user's, at a cost that outer ones do not add to.
// It serves session_frame for those. The program must be stopped.
const struct stack *stack_innermost(struct session *session);
// A frame of another moment, if that call is on the stack now.
bool session_find_frame(struct session *session, const struct frame *earlier, size_t *index_ret);
// The frame that called the compiled function in which frame `index` lies, or NULL.
const struct frame *stack_real_caller(const struct stack *stack, size_t index);

// snapshot.c

void snapshot_reset(struct snapshot *snapshot);
void snapshot_reset_but_slots(struct snapshot *snapshot);
void snapshot_clear(struct snapshot *snapshot);
// Has memory and storage read again, after a write.
void snapshot_forget_contents(struct snapshot *snapshot);
// Has the stack built again, for a change in which frames are hidden or folded.
void snapshot_forget_frames(struct snapshot *snapshot);

// inspect.c

struct value_site session_value_site(struct session *session, const struct model *model,
                                     uint32_t offset, uint32_t scope);
// It can be used for as long as the arena lives.
struct value_frame session_value_frame(struct session *session, const struct frame *frame,
                                       struct arena *arena);
// The same for a frame of the stack, which has been unwound, with what its caller passed.
struct value_frame session_stacked_values(struct session *session, size_t index,
                                          struct arena *arena);

// passed.c

// Both fail for a place that depends on a register which is not known, or on a caller.
bool session_place_address(struct session *session, const struct registers *registers,
                           const struct location *location, uint64_t *address_ret);
// The place is that of a struct piece.
bool session_read_place(struct session *session, const struct registers *registers,
                        const struct location *place, uint8_t *bytes_ret);

// recall.c

// As `recall` of struct value_target.
bool session_recall(struct session *session, const struct frame *frame,
                    const struct value_frame *values, const struct variable *variable,
                    uint8_t *bytes_ret);

// edits.c

// For a write of the register with that number, or with 0 of the range of memory.
void edits_note_write(struct session *session, unsigned number, struct link_range memory);
void edits_note_slot(struct session *session, const uint8_t *contract, const uint8_t *key);
// Whether the user has changed that place at one of those moments, or between them.
bool edits_hold(const struct session *session, const struct edit *place, uint64_t first,
                uint64_t last);
// Whether what the location gives from the moment `since` is no longer the variable's value.
bool edits_have_changed(const struct session *session, const struct frame *frame,
                        const struct variable *variable, const struct location *location,
                        uint64_t since);

// step.c

// Sets the traps of session->step.motion. `*arrived_ret` tells that the program need not run,
// and `*arrival_ret` then says how it stands.
bool step_begin(struct session *session, bool *arrived_ret, struct arrival *arrival_ret,
                GError **error);
// At a stop: whether the motion is complete. If not, its traps are brought up to date.
bool step_has_arrived(struct session *session, bool learned_code, struct arrival *arrival_ret);

// crossing.c
struct floor_plan;
// Plans how a step into calls leaves the function at that offset, which is where the program
// stands. Either it gives the function and adds the ranges that are to be trapped, or it gives NULL
// and has the program go by one instruction. False if the step must trap all code instead.
bool crossing_plan(struct session *session, const struct code *code, uint32_t offset,
                   const struct floor_plan **function_ret, GArray *doors);

// skip.c

struct skips *skips_create(struct arena *arena);
// The frames that are on the stack now are not skipped in this step.
void skips_begin_step(struct session *session);
bool skips_cover(const struct session *session, const struct code *code, uint32_t scope);

// trap.c

// Queues a trap on instructions of `code`. With a frame, it does not fire in contracts that it
// calls.
void trap_instructions(struct session *session, uint32_t id, const struct code *code,
                       const struct link_range *ranges, size_t count, const struct frame *frame);
// Queues a trap that fires when the frame's callee returns to it or, backwards, at its call.
void trap_at_call(struct session *session, uint32_t id, const struct frame *caller, bool backwards);
bool stop_hit(const struct link_stop *stop, uint32_t id);

// detour.c

struct detour;

// For one who moves the program itself. Takes over the stop, which is NULL if there was none.
void detour_arrive(struct detour *detour, struct link_event *there);

typedef void moment_visitor(struct session *session, void *user);

// Calls `visit` with the session as it is that many instructions on, and comes back. False if there
// is no such moment, or if the target cannot go back.
bool future_visit(struct session *session, uint64_t distance, moment_visitor *visit, void *user);

// The registers as they were when the frame last came to one of those instructions.
bool past_registers(struct session *session, const struct frame *frame,
                    const struct link_range *ranges, size_t count,
                    uint64_t registers_ret[REG_COUNT]);

// returned.c

// Where `finish` has arrived: `Value returned = 5`, or NULL if the call has no value. It lives
// until the program moves.
const char *returned_describe(struct session *session);

// lost_return.c

enum call_certainty {
    CALL_NONE, // the function is the outermost of its code
    CALL_KNOWN,
    CALL_IN_FUNCTION, // it is one of several in the function that holds this one
    CALL_UNKNOWN,
};

// The address of the call that led to a frame whose rule is FRAME_RETURN_LOST.
enum call_certainty find_lost_call(struct session *session, const struct frame *callee,
                                   const struct registers *caller, uint64_t *address_ret);

// logs.c

void logs_meet_code(struct session *session, const struct code *code);
// The traps that find a log's line are of use only going forward.
void logs_set_traps(struct session *session, bool wanted);
void logs_note_stop(struct session *session);
void logs_add_receipt(struct session *session, const struct receipt *receipt);
void logs_add_printed(struct session *session, GBytes *text);
void logs_flush(struct session *session);

// follow.c

bool follow_note_stop(struct session *session, GError **error);
void follow_add_receipt(struct session *session, const struct receipt *receipt);

// facts.c

GArray *facts_create(void);
void facts_add(GArray *facts, const char *name, const char *format, ...) G_GNUC_PRINTF(3, 4);

// receipts.c

// It lives as long as the session.
const struct outcome *outcome_describe(struct session *session);
