// Has a node run an unsent transaction on its latest state, and gathers what a replay of that
// needs.
#pragma once

#include "common/tx/tx.h"
#include "host/node/world.h"

struct dry_run {
    struct node *node;
    const struct launch_context *context;
    struct replay *replay;

    // Set by dry_run_begin.
    struct node_facts facts;
    uint64_t parameters_version;
};

// Gives the replay the chain and the gas price, by which a transaction can be completed.
bool dry_run_begin(struct dry_run *run, GError **error);

// Gives it the rest. It can be called again with another transaction.
bool dry_run_fetch(struct dry_run *run, const struct tx *tx, GError **error);
