// Queries to a fuel-core node. No message holds more of its URL than the scheme, host and port.
#pragma once

#include "common/json.h"
#include "host/node/reads.h"
#include "host/system/context.h"

enum { NODE_DEFAULT_TIMEOUT_SECONDS = 40 }; // a node itself gives up after 30, and says so

struct node_options {
    const char *url;
    unsigned timeout_seconds; // for each reply; 0 for the default
    // A query that a busy or lagging node fails is sent again, but not later than this after the
    // first time.
    unsigned patience_seconds;
};

struct node;

// Nothing is sent yet. `context` must outlive it.
struct node *node_create(const struct node_options *options, const struct launch_context *context,
                         GError **error);
void node_destroy(struct node *node);
AUTOPTR(node, node_destroy)

// `the node at https://host:4000`
const char *node_name(const struct node *node);

// One URL may lead to several nodes. From now on, one that lacks this block is waited for.
void node_require_height(struct node *node, uint64_t height);

// Sends `query { SELECTION }`, and so cannot change anything. The `data` lasts as long as the node.
const struct json *node_query(struct node *node, GError **error, const char *selection, ...)
    G_GNUC_PRINTF(3, 4);

// The same for a selection with storage reads, which go to a new `*reads_ret`.
const struct json *node_query_reads(struct node *node, const char *selection,
                                    struct reads **reads_ret, GError **error);

// The `data` of a subscription's first event, or NULL if none comes within a second.
const struct json *node_first_event(struct node *node, const char *selection);

// Whether the last query failed with a GraphQL error that matches, in any case.
bool node_refused_with(const struct node *node, const char *pattern);

// Text from the node, and the GraphQL error of the last query, made fit for a message.
const char *node_quote(struct node *node, const char *text);
const char *node_refusal(struct node *node);

// Starts as zeros.
struct backoff {
    unsigned tries;
    gint64 first_try;
};

// Waits before another try, each time twice as long. False if there should be none.
bool node_wait(struct node *node, struct backoff *backoff);
