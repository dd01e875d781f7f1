// What is told of the GraphQL exchanges between programs and their Fuel nodes.
#pragma once

#include <stdbool.h>

#include "common/error.h"

struct traffic_request {
    GBytes *body;         // JSON: `query`, and perhaps `variables` and `operationName`
    bool is_subscription; // it is answered by a stream of events
};

// All but `prepare` and `settle` must be quick. They run on any thread, but one at a time, and in
// the order in which the programs saw things: a reply is told before any request that follows from
// it.
struct traffic_listener {
    // A node that takes the port of an earlier one is a new node. `url` is for questions of one's
    // own, which are not told. Returns the `node` of the calls below.
    void *(*node_found)(void *user, const char *url);
    // After the end of its last exchange.
    void (*node_gone)(void *node);

    // A request that the node has not got yet. Returns the `exchange` of the calls below, or NULL
    // to hear no more of it.
    void *(*request)(void *node, const struct traffic_request *request);
    // The request is held back until this returns, while the program and its node run on. So it may
    // block, and ask the node. It runs beside all other calls, also those for its own node. A
    // request that has been held for too long is sent anyway. `test` is NULL if it is not known.
    void (*prepare)(void *exchange, const char *test);
    // The body of the reply, whatever its status, or the `data` of one event. After `prepare`.
    // If it returns true, that is held back from the program, and `settle` is called.
    bool (*reply)(void *exchange, GBytes *json);
    // Blocks as `prepare` does. The exchange's later calls wait for it.
    void (*settle)(void *exchange);
    // The last call, also if no reply came. A program that has the event it wants may leave its
    // stream unread, which then ends only with the node.
    void (*exchange_ended)(void *exchange);

    void *user;
};
