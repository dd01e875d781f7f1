// Turns the traffic between programs and their nodes into a recording: it follows each node's
// chain, runs each transaction in fuel-sim, and compares the result with the node's.
#pragma once

#include <stdio.h>

#include "host/launch/launch.h"
#include "host/traffic/listener.h"

// The callbacks may be NULL. They run on any thread, but one at a time.
struct recorder_options {
    const char *path;           // NULL for a new file in the cache
    const char *const *objects; // more debug objects or projects, up to a NULL; or NULL

    // Gets the report of each failed call as it happens, in whole lines.
    void (*explain)(void *user, const char *text);
    // Gets each call that was reproduced, as a plan of one run, while the node's reply is held
    // back. After it returns true, the other runs that the SDK makes of that call are not offered.
    bool (*inspect)(void *user, const struct launch_plan *plan, const char *test);
    void *user;
};

struct recorder;

// What the options and the context point to must outlive it.
struct recorder *recorder_create(const struct recorder_options *options,
                                 const struct launch_context *context, GError **error);
void recorder_destroy(struct recorder *recorder);
AUTOPTR(recorder, recorder_destroy)

struct traffic_listener recorder_listener(struct recorder *recorder);

// Call it when the traffic has ended. Completes the file, and prints its failures: a line for each
// distinct one if the command succeeded, and otherwise in full, the latest first.
bool recorder_finish(struct recorder *recorder, bool has_succeeded, FILE *out, GError **error);
