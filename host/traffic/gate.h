// What the proxy passes on, so that it gives no one more than the node would.
#pragma once

#include "host/node/endpoint.h"
#include "host/traffic/message.h"

struct gate_verdict {
    enum http_status status; // OK if it may pass
    const char *refusal;
    char *url; // where it goes; the caller frees it
    bool is_graphql, is_subscription;
};

// `is_private`: the proxy listens on loopback.
struct gate_verdict gate_judge(const struct endpoint *node, bool is_private,
                               const struct message *request);

// The request's headers, less those that concern one connection alone. Free them with g_strfreev.
char **gate_headers(const struct message *request);
