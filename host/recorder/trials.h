// Tells which runs on a node are one call of the test. Before an SDK sends a transaction, it has
// the node run it to find its gas, coins, inputs and outputs; nothing marks those runs as trials.
#pragma once

#include "host/recorder/attempt.h"

struct test_call {
    uint64_t entry; // 0 until its first run is written
    bool was_explained, was_inspected;

    // Of its latest run.
    bool is_rough;     // an SDK would go on from there even if it failed: see trials_place
    bool lacks_sender; // it is rough, and comes from the address of zeros
};

struct trials;

struct trials *trials_create(void);
void trials_destroy(struct trials *trials);

// The call of which this is the next run, or a new one. It lasts until the next is placed.
// `height` is that of the block after which it ran.
// A run is rough if it lacks the sender's coins, or failed for want of an input or an output.
struct test_call *trials_place(struct trials *trials, const struct attempt *attempt,
                               enum recorded_end end, uint64_t height);
