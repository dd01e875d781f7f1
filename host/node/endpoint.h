// A node's URL, and the parts of it that no message may show.
#pragma once

#include "common/arena.h"

#define ENDPOINT_USUAL_PATH "/v1/graphql"

struct endpoint {
    const char *origin;                  // the scheme, host and port
    const char *queries, *subscriptions; // whole URLs
    GPtrArray *secrets;                  // what may be credentials, which a server may echo
};

// A URL with no path gets the usual one. The members live in the arena.
bool endpoint_init(struct endpoint *endpoint, const char *url, struct arena *arena, GError **error);

// Text from the node, made fit for a message: short, on one line, and without credentials.
char *endpoint_quote(const struct endpoint *endpoint, const char *original);
