// Posting JSON over HTTP. libcurl is loaded on first use, since it would triple every command's
// time to start.
#pragma once

#include <stdint.h>

#include "common/error.h"
#include "host/system/context.h"

enum { HTTP_MAX_REPLY_SIZE = 128 << 20 }; // of a reply that is kept whole

struct http;

// Keeps its connection between requests. `context` must outlive it.
struct http *http_create(unsigned timeout_seconds, const struct launch_context *context,
                         GError **error);
void http_destroy(struct http *http);
AUTOPTR(http, http_destroy)

// Gets the reply piece by piece, whatever its status.
struct http_receiver {
    bool (*take)(void *user, const char *data, size_t size); // false: it wants no more
    void *user;
    uint64_t limit;           // in bytes
    unsigned timeout_seconds; // 0 for the client's
};

struct http_result {
    long status;          // 0 if there is no whole reply
    bool was_cut;         // the server hung up too early
    unsigned retry_after; // the seconds that it asks to be left alone
};

// With no status, the message reads on from the server's name and holds no part of the URL.
struct http_result http_post(struct http *http, const char *url, const char *json,
                             const struct http_receiver *receiver, GError **error);

// Another program's request, to be passed on.
struct http_forwarded {
    const char *method, *url;
    const char *const *headers; // `Name: value`, up to a NULL
    GBytes *body;
    bool is_old; // HTTP/1.0
};

// The receiver gets the reply as the server wrote it, head and chunks too, however long it takes.
// Use the client for nothing else.
bool http_forward(struct http *http, const struct http_forwarded *request,
                  const struct http_receiver *receiver, GError **error);
