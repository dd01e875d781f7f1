// The daemon: one loop that accepts clients and watches packages, and a thread for each client, so
// that a build or a slow editor holds up no other.
#pragma once

#include "common/error.h"

enum { DAEMON_CLIENT_LIMIT = 1024 };

struct daemon_listener;

// Takes the user's one place for a daemon. Clients can connect from then on.
struct daemon_listener *daemon_listen(GError **error);
// Removes the socket and the token, and gives the place up.
void daemon_listener_destroy(struct daemon_listener *listener);
AUTOPTR(daemon_listener, daemon_listener_destroy)

// Watches the packages, and serves until a signal or a client says to stop. `log` gets whole lines.
bool daemon_serve(struct daemon_listener *listener, const GPtrArray *packages,
                  void (*log)(const char *line), GError **error);
