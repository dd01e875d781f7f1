// Serves each connection of a listening socket on a thread, where it may block.
#pragma once

#include "common/error.h"

struct server;

// The connection blocks, and is closed afterwards.
typedef void server_handler(void *user, int connection);

// Takes the listener.
struct server *server_start(int listener, server_handler *handle, void *user, GError **error);

// Shuts down the connections, and waits for their handlers.
void server_stop(struct server *server);

// These retry until all is done, and fail at the end of the connection.
bool server_receive(int connection, void *data, size_t size);
bool server_send(int connection, const void *data, size_t size);
