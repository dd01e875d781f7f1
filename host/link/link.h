// The host's end of the wire protocol: blocking calls on the caller's loop, and a queue of events.
//
// A link belongs to one thread. A call that waits runs the loop until its reply comes or a time
// limit passes, so it must not be made from a callback of that loop; link_pause may be. Once the
// connection is lost, every call fails with the reason. fueldbg.proto defines the terms.
#pragma once

#include <uv.h>

#include "common/error.h"
#include "common/tx/receipt.h"
#include "fueldbg/protocol.h"

struct link;

// Connects to HOST:PORT and logs in. With a NULL token it uses $FUELDBG_TOKEN, or else the file
// that an agent on this machine left (common/token.h). The program stops, and the first event says
// where.
struct link *link_connect(uv_loop_t *loop, const char *address, const char *token, GError **error);

// Hangs up, which lets the program run on. Runs the loop to close its handles.
void link_destroy(struct link *link);

// The same, but first waits until the agent has let go. The link must still be destroyed.
bool link_detach(struct link *link, GError **error);

// What the interpreter offers. A request for anything else fails with a message that says so.
const struct fueldbg_features *link_features(const struct link *link);

// How often a call has waited for the agent.
uint64_t link_round_trips(const struct link *link);

// Traps. They may change while the program runs.
//
// A breakpoint is one trap per piece of code, or per copy if the conditions differ, under one id.
// A step is a trap on every place where it may end, with a frame rule for its condition
// (link_expression_at_most); the program runs at full speed in between. To learn of each new piece
// of code before it runs, keep a FUELDBG_ON_ENTER trap whose keys are the ids known so far.

struct link_range {
    uint32_t start;
    uint32_t end; // exclusive
};

// A field that is left zero does not narrow the trap, but a watchpoint must say what it watches.
struct link_trap {
    uint32_t id; // not 0
    enum fueldbg_trigger trigger;
    uint32_t skip;       // hits of this id to pass over, going forward
    const uint8_t *code; // the id of the code, or of the contract whose slots are watched
    const uint8_t *keys; // key_count * 32 bytes: slots to watch, or code to leave out on entry
    size_t key_count;
    const struct link_range *ranges; // offsets in the code, or addresses; in any order
    size_t range_count;
    struct fueldbg_bytes condition; // from link_expression_bytes
};

// These two only queue a request, and copy what they need.
void link_set_trap(struct link *link, const struct link_trap *trap);
// Removes every trap with this id, and its count of hits; 0 removes all.
void link_clear_traps(struct link *link, uint32_t id);

// Sends what is queued in one round trip, and fails if any of it was refused.
bool link_commit(struct link *link, GError **error);
// The same only if a trap may be refused. Otherwise they go with the next request.
bool link_confirm_traps(struct link *link, GError **error);

// Running

struct link_resume {
    enum fueldbg_motion motion;
    // Forward: also stop at this count, unless it is 0. Backward: go no further back than this.
    // Seek: go exactly there.
    uint64_t count;
    uint32_t mute; // 1 << trigger for each kind of report that is not wanted
    bool profile;
    bool spares_mappings; // those of the last stop are not sent again; needs a trap on entries
    uint32_t least_trap;  // those with a lower id neither fire nor count hits
};

// Commits, and sets the stopped program going unless a trap was refused. One LINK_STOP event will
// follow. No trap fires for the moment that it leaves. Going backward, a watchpoint stops before
// the instruction that writes; going forward, after it.
bool link_resume(struct link *link, const struct link_resume *resume, GError **error);

// Asks for a stop without waiting. It does nothing if the program has stopped already.
void link_pause(struct link *link);

// Events

struct link_hit {
    uint32_t id;
    uint32_t hits; // of this id since it was set, skipped ones included
    bool faulted;  // the condition could not be evaluated
};

struct link_stop {
    enum fueldbg_reason reason;
    enum fueldbg_phase phase;
    uint64_t count;        // instructions run so far
    uint32_t receipts;     // made so far; each can be read by its number
    uint32_t panic_reason; // when the phase is FUELDBG_PANICKING
    uint64_t registers[FUELDBG_REGISTER_COUNT];
    GArray *hits;       // struct link_hit, one for each id
    GArray *mappings;   // struct fueldbg_mapping: all code in memory, outermost first
    guint old_mappings; // so many of those, at least, are as at the last stop
};

enum link_event_kind {
    LINK_STOP,
    LINK_ENTERED,
    LINK_RECEIPT, // a run over the same stretch reports the same numbers again
    LINK_PRINTED,
    LINK_LOST, // the last event
};

struct link_event {
    enum link_event_kind kind;
    struct link_stop stop;          // LINK_STOP
    struct fueldbg_mapping mapping; // LINK_ENTERED
    uint32_t index;                 // LINK_RECEIPT
    struct receipt receipt;         // LINK_RECEIPT
    GBytes *text;                   // LINK_PRINTED
    GError *error;                  // LINK_LOST
};

// The oldest event, which the caller then owns, or NULL. Events arrive while the loop runs, so
// take them all before blocking in uv_run.
struct link_event *link_take_event(struct link *link);

// Runs the loop until there is an event. Never NULL: a lost link gives LINK_LOST each time.
struct link_event *link_wait_event(struct link *link);

void link_event_destroy(struct link_event *event);

// The mapping that holds an address, or NULL.
const struct fueldbg_mapping *link_stop_mapping_at(const struct link_stop *stop, uint64_t address);

// Reading and writing

// Reads `count` things in one round trip. results[i] is the caller's, and is NULL where nothing is
// there: memory that is not wholly allocated, an unset slot, unknown code.
bool link_read_batch(struct link *link, const struct fueldbg_access *accesses, size_t count,
                     GBytes **results, GError **error);

// Only queues the read. The next call that waits sets `*result`, as above, whatever its size is.
void link_read_later(struct link *link, const struct fueldbg_access *access, GBytes **result);

// Reads one thing, and fails if it is not there.
GBytes *link_read(struct link *link, const struct fueldbg_access *access, GError **error);

// Appends receipts [first, first + count) to an array from receipt_array_create, in one round trip.
bool link_read_receipts(struct link *link, uint32_t first, uint32_t count, GArray *receipts,
                        GError **error);

// Writes memory, a whole slot, or whole big-endian registers, while the program is stopped. What
// lay in the future is forgotten, and the write is repeated whenever this moment is passed.
bool link_write(struct link *link, const struct fueldbg_access *access, const void *data,
                size_t size, GError **error);
bool link_write_register(struct link *link, unsigned index, uint64_t value, GError **error);

// Profiles: set `profile` in every resume, and read the counts at any stop.

struct link_profile_site {
    uint32_t context; // index into contexts
    uint32_t code;    // index into codes; or UINT32_MAX, with an address for the offset
    uint32_t offset;
    uint32_t more; // so many instructions after it have the same figures
    uint64_t count;
    uint64_t gas;   // its own, without that of the code it calls
    uint64_t taken; // how often a conditional jump jumped
};

struct link_profile_call {
    uint32_t contract, code; // indices into codes: its own, and that which it loaded last, if any
    uint64_t gas;            // with that of the calls under it
    bool has_returned;
    const char *method; // NULL if the caller named none
};

struct link_profile {
    GArray *codes; // struct fueldbg_mapping, with only kind and id set
    // struct link_profile_site, without figures: the JAL or CALL that made each context, which lies
    // in an earlier one. Context 0 is the outermost and has no site.
    GArray *contexts;
    GArray *samples; // struct link_profile_site: each instruction that ran, in each context
    GArray *calls;   // struct link_profile_call: those of contracts, in order
    GStringChunk *methods;
};

struct link_profile *link_read_profile(struct link *link, GError **error);
// From the bytes of FUELDBG_SPACE_PROFILE.
struct link_profile *link_profile_decode(const uint8_t *bytes, size_t size, GError **error);
void link_profile_destroy(struct link_profile *profile);

AUTOPTR(link_event, link_event_destroy)
AUTOPTR(link_profile, link_profile_destroy)

// For g_autoptr(link_ptr): the name `link` belongs to a function of libc.
typedef struct link link_ptr;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(link_ptr, link_destroy)
