// Lets other code see what a program does as it runs: its calls, receipts and storage writes. The
// stops that this takes are not the user's, and make no event.
#pragma once

#include "host/engine/examine.h"

enum happening {
    HAS_ENTERED = 1 << 0, // or loaded code: that of the stop's last mapping
    HAS_CALLED = 1 << 1,
    HAS_RETURNED = 1 << 2,
    WILL_WRITE = 1 << 3, // to storage
    HAS_WRITTEN = 1 << 4,
    WILL_HASH = 1 << 5, // in code that has an object; with WILL_WRITE, only if that can write
    WILL_REVERT = 1 << 6,
    WILL_PANIC = 1 << 7,
};

struct follower {
    unsigned wanted; // bits of enum happening; it may drop some on the way
    void (*on_receipt)(struct follower *follower, const struct receipt *receipt); // or NULL
    // The first stop counts as HAS_ENTERED. There may be stops at which nothing has happened.
    bool (*on_stop)(struct follower *follower, unsigned happenings, GError **error);
    uint64_t start; // the moment from which session_retrace shows it the run
};

// For a session at its first instruction that will only go forward. NULL ends the following.
bool session_follow(struct session *session, struct follower *follower, GError **error);

// Shows the follower the run up to the present, and leaves the session as it was.
bool session_retrace(struct session *session, struct follower *follower, GError **error);

// While a follower stops at every write, the slots that have been read are kept from stop to stop.
// So after each write it must have those forgotten that it may have changed; NULL stands for all.
void session_forget_slots(struct session *session, const struct b256 *contract,
                          const struct b256 *keys, size_t count);

// Has one round trip bring them all, for session_read_slot.
void session_prefetch_slots(struct session *session, const struct b256 *contract,
                            const struct b256 *keys, size_t count);

// The storage of a contract, as that code declares it. Valid until the program moves.
struct value_context *session_storage_values(struct session *session, const struct code *code,
                                             const struct b256 *contract);

// How many slots the instruction writes, from the key that its first register points at.
uint64_t instruction_slots_written(struct instruction instruction, const uint64_t *registers);
