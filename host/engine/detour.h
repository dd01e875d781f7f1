// A look at earlier moments, for what the present does not hold.
//
// On a detour the session's stack, memory and values are those of the moment that it has come to.
// What was read before it began stays valid. The user's breakpoints count no hits on the way.
#pragma once

#include "host/engine/stack.h"
#include "host/link/link.h"

struct detour;

// NULL if the target cannot go back, or if that would lose its profile.
struct detour *detour_begin(struct session *session);
// Comes back to where it began.
void detour_end(struct detour *detour);
AUTOPTR(detour, detour_end)

// Ends it where it has come to, which becomes the present. What was read before is no longer valid.
void detour_stay(struct detour *detour);

enum detour_result {
    DETOUR_ARRIVED,
    DETOUR_NEVER, // in all of the run, or of the stretch that was asked for
    DETOUR_GAVE_UP,
};

// To the last time that one of those instructions came next, in the frame's code, and not in a
// contract that the frame calls.
enum detour_result detour_back_to(struct detour *detour, const struct frame *frame,
                                  const struct link_range *ranges, size_t count);

// The same, but no further than the moment `floor`, where it stays if they have not run since.
enum detour_result detour_back_since(struct detour *detour, const struct frame *frame,
                                     const struct link_range *ranges, size_t count, uint64_t floor);

// To the start of the last statement of the user's that ran in the frame's code.
enum detour_result detour_back_to_statement(struct detour *detour, const struct frame *frame);

// To the last moment at which one of the traps fires that the caller has queued as TRAP_PAST. It
// clears them.
enum detour_result detour_back_to_trap(struct detour *detour);

// To the last instruction that changed the slot.
enum detour_result detour_back_to_change(struct detour *detour, const struct b256 *contract,
                                         const struct b256 *slot);
