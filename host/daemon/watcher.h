// Watches packages, and converts each new build on libuv's pool of threads.
// Everything here belongs to the thread that runs the loop.
#pragma once

#include <uv.h>

#include "common/json_writer.h"
#include "host/system/context.h"

enum { WATCHER_PACKAGE_LIMIT = 1024 };

struct watcher;

// `log` gets a line for each conversion.
struct watcher *watcher_create(uv_loop_t *loop, void (*log)(const char *line));
// Drops every package, and cancels their conversions. Run the loop out before the destroy.
void watcher_stop(struct watcher *watcher);
void watcher_destroy(struct watcher *watcher);

// Starts to watch a package, and converts the builds that it has. The client's directory and
// environment decide which forc runs, and replace those that were given before.
bool watcher_add(struct watcher *watcher, const char *package, const struct launch_context *client,
                 GError **error);
// Drops the packages at or below the folder, and returns how many there were.
size_t watcher_remove(struct watcher *watcher, const char *folder);

// Starts at once the conversions that are waiting for forc to finish writing.
void watcher_hurry(struct watcher *watcher);
bool watcher_is_idle(const struct watcher *watcher);

// Writes `packages`, for the daemon's status.
void watcher_describe(const struct watcher *watcher, struct json_writer *json);
