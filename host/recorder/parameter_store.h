// The consensus parameters that nodes have told. Telling them costs a node more than all other
// questions of a short test, and a suite starts the same chain again and again.
// Any thread may use a store.
#pragma once

#include "host/node/replay.h"

// A version of the consensus parameters.
struct node_parameters {
    uint64_t version, executor;
    GBytes *text;
    uint64_t chain_id;
    const struct vm_release *rules[REPLAY_MAX_RULES]; // as in a replay
};

struct node_parameters *node_parameters_copy(const struct node_parameters *parameters);
void node_parameters_destroy(void *parameters);

struct parameter_store;

struct parameter_store *parameter_store_create(void);
void parameter_store_destroy(struct parameter_store *store);

// A copy of what was added under the key, or NULL.
struct node_parameters *parameter_store_find(struct parameter_store *store, const char *key);

void parameter_store_add(struct parameter_store *store, const char *key,
                         const struct node_parameters *parameters);
