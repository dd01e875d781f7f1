// Answers fuel-sim's questions about state that a replay's block did not read. The answers go into
// the replay, so each is fetched once, and is saved with it.
#pragma once

#include "host/node/replay.h"
#include "host/system/context.h"

struct informant;

// `url` is that of a node of the replay's chain, or NULL. The replay must outlive the informant.
struct informant *informant_create(struct replay *replay, const char *url,
                                   const struct launch_context *context);
void informant_destroy(struct informant *informant);

// While this is on, whatever is asked for is recorded as absent. No fuel-sim may be running.
void informant_assume_absent(struct informant *informant, bool assumes);

// Whether the node has added anything to the replay. No fuel-sim may be running.
bool informant_has_learned(const struct informant *informant);

// Serves one fuel-sim on a thread, since the caller's may be waiting for that very fuel-sim. The
// socket stays the caller's, and must outlive the result.
struct informant_line *informant_serve(struct informant *informant, int socket);
void informant_hang_up(struct informant_line *line);
