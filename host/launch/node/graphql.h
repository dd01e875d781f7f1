// Queries to a fuel-core node. No message holds more of its URL than the scheme, host and port.
#pragma once

#include "common/json.h"
#include "common/tx/b256.h"
#include "host/launch/system/context.h"

struct node;

// A URL with no path gets /v1/graphql. A timeout of 0 is the default. Nothing is sent yet.
struct node *node_create(const char *url, unsigned timeout_seconds,
                         const struct launch_context *context, GError **error);
void node_destroy(struct node *node);
AUTOPTR(node, node_destroy)

// `the node at https://host:4000`
const char *node_name(const struct node *node);

// Sends `query { SELECTION }`, and so cannot change anything. The `data` lasts as long as the node.
const struct json *node_query(struct node *node, GError **error, const char *selection, ...)
    G_GNUC_PRINTF(3, 4);

// The message of the GraphQL error with which the last query failed, or "".
const char *node_refusal(const struct node *node);

// Text from the node, made fit for a message: short, on one line, and without credentials.
const char *node_quote(struct node *node, const char *text);

// The node writes numbers in strings, and bytes in hex. An error names the key.
bool graphql_u64(const struct json *object, const char *key, uint64_t *value, GError **error);
bool graphql_b256(const struct json *object, const char *key, struct b256 *value, GError **error);
GBytes *graphql_bytes(const struct json *object, const char *key, GError **error);
