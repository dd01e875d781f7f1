// Asking the daemon, from another process of the same user.
#pragma once

#include "host/daemon/wire.h"
#include "host/system/context.h"

struct daemon_client;

// Connects, and begins a request. Fails if no daemon is running.
struct daemon_client *daemon_client_open(const char *request, GError **error);
void daemon_client_close(struct daemon_client *client);
AUTOPTR(daemon_client, daemon_client_close)

// Takes the request's own members.
struct json_writer *daemon_client_members(struct daemon_client *client);

// Sends the request. The reply lives as long as the client, and one with an `error` is a failure.
const struct json *daemon_client_ask(struct daemon_client *client, int timeout_ms, GError **error);

// Asks the daemon to stop, and waits until it has.
bool daemon_stop(GError **error);

// Has the daemon serve DAP on these streams, and waits for the end, which `*error` may describe.
// Returns false, with the streams untouched and no error, if no daemon takes them.
bool daemon_serve_editor(int input, int output, GError **error);

// Brings into the store the builds that forc has left in the project around the working directory,
// and in those that the daemon watches. With no daemon, this process does the first part.
// A build that cannot be converted is reported to the context.
void daemon_catch_up(const struct launch_context *context);
