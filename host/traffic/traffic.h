// Sorts exchanges by their nodes, and tells a listener of them. Any thread may call.
#pragma once

#include <sys/socket.h>

#include "host/traffic/listener.h"

struct traffic;

struct traffic *traffic_create(const struct traffic_listener *listener);
// Ends each node. All exchanges must have been released.
void traffic_destroy(struct traffic *traffic);
AUTOPTR(traffic, traffic_destroy)

// How many nodes there have been.
size_t traffic_node_count(struct traffic *traffic);

struct exchange;

// `address` is that of a node on this machine, or NULL. Returns NULL if the server is not known to
// be a Fuel node, or if the listener does not care. Otherwise exchange_hold must follow.
struct exchange *exchange_begin(struct traffic *traffic, const char *url,
                                const struct sockaddr_storage *address,
                                const struct traffic_request *request);

enum exchange_need {
    EXCHANGE_NEEDS_NOTHING, // the reply is complete, or is no HTTP
    EXCHANGE_NEEDS_MORE,
    EXCHANGE_NEEDS_HOLD, // exchange_hold must follow, before the program gets these bytes
};

// The next bytes from the node, or none at the end of the connection.
enum exchange_need exchange_take(struct exchange *exchange, const void *data, size_t size);

// Blocks for as long as the listener needs. `test` matters only for the request, and may be NULL.
// The other calls may come meanwhile.
void exchange_hold(struct exchange *exchange, const char *test);

// The last call, but for an exchange_hold that is due.
void exchange_release(struct exchange *exchange);
