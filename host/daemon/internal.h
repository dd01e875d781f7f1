// What the daemon's loop and its clients' threads share.
#pragma once

#include <stdatomic.h>

#include "host/daemon/server.h"
#include "host/daemon/watcher.h"

struct daemon_listener {
    int lock;
    int socket; // -1 once it takes no more clients
    char *token;
    int last_client; // who asked the daemon to stop, and waits to hear that it has; or -1
};

void daemon_listener_close(struct daemon_listener *listener);

struct daemon {
    struct daemon_listener *listener;
    atomic_uint editor_count;
    atomic_ulong editors_served;

    // The rest is for the loop's thread alone.
    uv_loop_t *loop;
    struct watcher *watcher;
    GHashTable *clients;
    bool is_stopping;
    uv_poll_t arrivals;
    uv_timer_t accept_pause;
    uv_signal_t signals[3];
    uv_async_t wakeup;
    GAsyncQueue *calls;
};

// From a client's thread: runs the function on the loop's, and waits for it.
void daemon_call(struct daemon *daemon, void (*function)(struct daemon *daemon, void *data),
                 void *data);

// On the loop's thread. Clients are hung up on, and the loop ends when the last has left.
void daemon_begin_stop(struct daemon *daemon);

// All that a client's thread does: one request, and its reply.
void daemon_serve_client(struct daemon *daemon, int socket);

enum { DAEMON_LOOKUP_LIMIT = 4096 };

// Answers `lookup` from the store in that folder, for a user in `directory`.
bool daemon_look_up(const char *store, const char *directory, const struct json *request,
                    struct json_writer *reply, GError **error);
