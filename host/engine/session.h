// A debugging session: one program on one agent. It runs the program and reports what happens.
//
//     session = session_attach(loop, &options, error);       the first event is a stop
//     ...breakpoint.h, stack.h, inspect.h...
//     session_resume(session, &motion, error);               returns at once
//     while ((event = session_wait_event(session)))          output, then a stop or the end
//
// A session belongs to the thread that runs its loop. Calls block by running that loop, so a
// callback on it may call nothing here but session_interrupt.
#pragma once

#include <stdint.h>
#include <uv.h>

#include "common/error.h"
#include "common/tx/b256.h"
#include "host/abi/abi.h"
#include "host/model/model.h"
#include "host/object/identify.h"

struct failure;
struct id_names;
struct session;

// The models, ABIs and source must outlive the session. The rest is copied.
struct session_options {
    const char *address; // HOST:PORT
    const char *token;   // NULL for the one that an agent on this machine left in its file
    const struct model *const *models;
    size_t model_count;
    const struct given_abi *abis;
    size_t abi_count;
    struct object_source *source; // for code that no model matches, or NULL
    // The id of the one whose storage a test's own frames show, or NULL.
    const uint8_t *tested_contract;
    const struct id_names *names; // the ids that have names from the start, or NULL
};

// Says why the stopped program is failing, with a result that lives in the arena. The engine only
// controls the run: this is failure_explain, of host/failure.
typedef const struct failure *failure_explainer(struct session *session, struct arena *arena);

struct session *session_attach(uv_loop_t *loop, const struct session_options *options,
                               failure_explainer *explain, GError **error);
// Closes the connection, upon which the program runs on.
void session_destroy(struct session *session);
AUTOPTR(session, session_destroy)

// Lets the program run on alone. No event follows.
bool session_detach(struct session *session, GError **error);

enum session_state {
    SESSION_STOPPED,
    SESSION_RUNNING,
    SESSION_ENDED, // there is no stack, but the program can still run backwards
    SESSION_CLOSED,
};

enum session_state session_state(const struct session *session);

// Whether the target can run backwards.
bool session_can_reverse(const struct session *session);

// May be changed at any time, with effect from the next resume.
struct session_settings {
    bool stop_on_failure; // at a revert or a VM panic; on at first
    bool stop_on_call;    // at each contract call
    bool stop_on_log;
    bool library_depth; // steps enter the standard library and generated code
    bool profile;       // the target counts what runs, and logs are not reported
};

struct session_settings *session_settings(struct session *session);

enum motion_kind {
    MOTION_CONTINUE,
    MOTION_STEP,   // to the next statement, into calls
    MOTION_NEXT,   // to the next statement of `frame` or of a caller
    MOTION_UNTIL,  // the same, but only to a later line, which leaves a loop; not backwards
    MOTION_FINISH, // out of `frame`; backwards, to its call
    MOTION_STEP_INSTRUCTION,
    MOTION_NEXT_INSTRUCTION, // over a call
    MOTION_RESTART,          // back to before the first instruction
};

struct motion {
    enum motion_kind kind;
    bool backwards;
    size_t frame; // an index into session_stack; a folded frame stands for its caller
};

// Starts the program moving. A stop, the end or the loss of the connection follows as an event.
bool session_resume(struct session *session, const struct motion *motion, GError **error);

// Goes back to the start, and forgets how the program has ended. Its code stays known.
bool session_begin_again(struct session *session, GError **error);

// Asks the program to stop: now, or as soon as it is resumed. Safe in a callback on the loop.
void session_interrupt(struct session *session);
// Takes back an interrupt that has led to no pause, and tells whether there was one. It leaves that
// of a running program.
bool session_take_interrupt(struct session *session);

enum event_kind {
    EVENT_STOPPED,
    EVENT_ENDED,
    EVENT_OUTPUT,
    EVENT_BREAKPOINT_CHANGED, // `breakpoint` found its code
    EVENT_LOST,               // `text` says how the connection ended
};

enum stop_reason {
    STOP_ENTRY, // where the program stood when the session began
    STOP_STEP,  // after `finish`, `text` gives the value returned
    STOP_BREAKPOINT,
    STOP_WATCHPOINT, // `text` gives the old and the new value
    STOP_PAUSE,
    STOP_FAILURE, // see session_failure
    STOP_CALL,
    STOP_LOG,
    STOP_HISTORY_START, // going backwards reached the first instruction
};

enum output_kind {
    OUTPUT_LOG,       // a decoded log
    OUTPUT_DEBUG,     // a line from `__dbg`
    OUTPUT_LOG_POINT, // the message of a breakpoint
    OUTPUT_NOTE,      // from the debugger: code with no object, say
};

struct event {
    enum event_kind kind;
    enum stop_reason reason; // EVENT_STOPPED
    enum output_kind output; // EVENT_OUTPUT
    unsigned breakpoint;     // the id of the one that was hit or changed, or 0
    const char *text;        // safe for a terminal; one line but for a watchpoint's; may be NULL
    // Where the user's code made the output, if that is known.
    const struct model_file *file;
    uint32_t line;
};

// Each event is valid until the next is taken.
// Handles what the agent has sent so far, and returns NULL if that makes no event. Call it until
// it does before each wait on the loop, also after any other call on the session.
const struct event *session_poll_event(struct session *session);
// Whether the last poll left work undone to give others a turn. Poll again instead of waiting.
bool session_is_busy(const struct session *session);
// Runs the loop until there is an event. NULL if there is none and the program is not running.
const struct event *session_wait_event(struct session *session);

struct outcome {
    bool failed;          // it reverted or panicked, or a predicate refused
    uint64_t revert_code; // 0 after a VM panic, as for `forc test`
    uint64_t gas_used;
    bool is_unsupported;           // as for a failure
    bool is_foreseen;              // at the failing instruction, where the gas is not known yet
    const char *text;              // `returned 17366`, `failed: assert failed`
    const struct failure *failure; // NULL if it did not fail, or the target does not stop there
};

// How often the session has waited for the agent.
uint64_t session_round_trips(const struct session *session);

// How the program ended. NULL if the session has never seen it end.
const struct outcome *session_outcome(const struct session *session);
// Each end and each failure that the session has reported, oldest first. NULL past the last.
const struct outcome *session_seen_outcome(const struct session *session, size_t index);

// Why the program is about to fail.
struct failure {
    const char *id;      // `FAILED_ASSERT_EQ_SIGNAL`, `ArithmeticOverflow`, `panic`, `revert`
    const char *summary; // one line: `assert_eq failed: 590 is not equal to 0`
    const char *detail;  // more lines, or NULL
    const char *place;   // `src/main.sw:69`, in the user's code; or NULL
    bool is_vm_panic;
    bool is_unsupported; // the chain lacks the instruction, or its price
    uint64_t revert_code;
};

// NULL unless the program is stopped at a failure.
const struct failure *session_failure(const struct session *session);
