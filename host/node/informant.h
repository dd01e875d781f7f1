// Answers fuel-sim's questions about state that a replay's block did not read, or about any state
// of a fork. The answers go into the replay, so each is fetched once, and is saved with it.
#pragma once

#include "host/node/fork.h"

struct informant;

// `url` is that of a node of the replay's chain, or NULL. The replay must outlive the informant.
struct informant *informant_create(struct replay *replay, const char *url,
                                   const struct launch_context *context);
void informant_destroy(struct informant *informant);

// For the world of fork_open. `timeout_seconds` is for each dry run of a hint, or 0.
void informant_take_hints(struct informant *informant, enum fork_history history,
                          unsigned timeout_seconds);

// Gives a new reference to what the chain holds there, or NULL for nothing. `key` is no block's.
bool informant_tell(struct informant *informant, const struct state_key *key, GBytes **value_ret,
                    GError **error);

// While this is on, whatever is asked for is recorded as absent. No fuel-sim may be running.
void informant_assume_absent(struct informant *informant, bool assumes);

// Whether the node has added anything to the replay. No fuel-sim may be running.
bool informant_has_learned(const struct informant *informant);

// The code that has been asked for, as packs to lie under a run's own state. An answer with all its
// bytes in hex would cost each fuel-sim more than its run. Drop them with g_ptr_array_unref.
GPtrArray *informant_pack_codes(struct informant *informant);

// Serves one fuel-sim on a thread, since the caller's may be waiting for that very fuel-sim. The
// socket stays the caller's, and must outlive the result. The hint may be NULL. It is tried once,
// at the first question that has no answer yet.
struct informant_line *informant_serve(struct informant *informant, int socket,
                                       const struct fork_hint *hint);
void informant_hang_up(struct informant_line *line);
