// Posting JSON over HTTP. libcurl is loaded on first use, since it would triple every command's
// time to start.
#pragma once

#include "common/error.h"
#include "host/launch/system/context.h"

enum { HTTP_MAX_REPLY_SIZE = 128 << 20 };

struct http;

// Keeps its connection between requests. `url` and `context` must outlive it.
struct http *http_create(const char *url, unsigned timeout_seconds,
                         const struct launch_context *context, GError **error);
void http_destroy(struct http *http);
AUTOPTR(http, http_destroy)

// Returns the status, and appends the reply whatever that is. Returns 0 if there is no whole reply,
// with a message that reads on from the server's name and holds no part of the URL.
long http_post(struct http *http, const char *json, GString *reply, GError **error);
