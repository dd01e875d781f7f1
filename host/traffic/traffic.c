#include "host/traffic/traffic.h"

#include "common/lock.h"
#include "host/traffic/events.h"
#include "host/traffic/message.h"
#include "host/traffic/sentinel.h"

// Hasura, which indexers use, has the same path as a node. These fields are a node's alone.
static const char FUEL_QUERY[] =
    "\\b(nodeInfo|consensusParameters)(\\s|\\\\n)*\\{|"
    "\\b(submit|submitAndAwait|submitAndAwaitStatus|dryRun|dryRunRecordStorageReads|"
    "estimatePredicates|assembleTx|produceBlocks)(\\s|\\\\n)*\\((\\s|\\\\n)*"
    "(txs?|blockHorizon|blocksToProduce|startTimestamp)\\b";

struct traffic {
    struct traffic_listener listener;
    GMutex lock;
    GRegex *fuel_query;
    GHashTable *nodes; // struct known_node by its URL
    size_t node_count;
};

struct known_node {
    struct traffic *traffic;
    void *handle;              // the listener's
    struct sentinel *sentinel; // or NULL
    GQueue exchanges;          // those whose end the listener is yet to hear of
    bool is_gone;
};

struct exchange {
    struct traffic *traffic;
    struct known_node *node; // NULL once the listener has heard of its end
    GList link;              // in the node's queue
    void *handle;            // the listener's
    bool is_prepared;
    bool is_held; // the listener is yet to return from `prepare` or `settle`
    bool is_released;
    struct message *reply;
    struct events *events;
    GQueue untold; // GBytes
};

static void free_node_if_done(struct known_node *node)
{
    if (!node->is_gone || node->exchanges.length > 0)
        return;
    node->traffic->listener.node_gone(node->handle);
    sentinel_destroy(node->sentinel);
    g_free(node);
}

// Returns whether the listener wants to hold one.
static bool tell_replies(struct exchange *exchange)
{
    while (!exchange->is_held && exchange->untold.length > 0) {
        g_autoptr(GBytes) json = g_queue_pop_head(&exchange->untold);
        if (exchange->node && exchange->traffic->listener.reply(exchange->handle, json))
            return exchange->is_held = true;
    }
    return false;
}

static void end_if_due(struct exchange *exchange, bool must_end)
{
    struct known_node *node = exchange->node;
    if (exchange->is_held)
        return;
    if (node &&
        (must_end || exchange->is_released || exchange->reply->is_complete || node->is_gone)) {
        exchange->traffic->listener.exchange_ended(exchange->handle);
        g_queue_unlink(&node->exchanges, &exchange->link);
        exchange->node = NULL;
        free_node_if_done(node);
    }
    if (exchange->is_released) {
        message_destroy(exchange->reply);
        events_destroy(exchange->events);
        g_free(exchange);
    }
}

static void end_node(void *user)
{
    struct known_node *node = user;
    for (GList *link = node->exchanges.head, *next; link; link = next) {
        next = link->next;
        end_if_due(link->data, true);
    }
    node->is_gone = true;
    free_node_if_done(node);
}

struct traffic *traffic_create(const struct traffic_listener *listener)
{
    struct traffic *traffic = g_new0(struct traffic, 1);
    traffic->listener = *listener;
    g_mutex_init(&traffic->lock);
    traffic->fuel_query = g_regex_new(FUEL_QUERY, G_REGEX_RAW, 0, NULL);
    traffic->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, end_node);
    return traffic;
}

void traffic_destroy(struct traffic *traffic)
{
    if (!traffic)
        return;
    g_hash_table_unref(traffic->nodes);
    g_regex_unref(traffic->fuel_query);
    g_mutex_clear(&traffic->lock);
    g_free(traffic);
}

size_t traffic_node_count(struct traffic *traffic)
{
    LOCK(&traffic->lock);
    return traffic->node_count;
}

static gboolean has_ended(G_GNUC_UNUSED void *url, void *user, G_GNUC_UNUSED void *nothing)
{
    struct known_node *node = user;
    return node->sentinel && sentinel_saw_end(node->sentinel);
}

static struct known_node *find_node(struct traffic *traffic, const char *url,
                                    const struct sockaddr_storage *address, GBytes *body)
{
    struct known_node *node = g_hash_table_lookup(traffic->nodes, url);
    if (node && !has_ended(NULL, node, NULL))
        return node;
    g_hash_table_foreach_remove(traffic->nodes, has_ended, NULL);
    size_t size;
    const char *text = g_bytes_get_data(body, &size);
    if (size == 0 || !g_regex_match_full(traffic->fuel_query, text, (gssize)size, 0, 0, NULL, NULL))
        return NULL;
    node = g_new0(struct known_node, 1);
    node->traffic = traffic;
    node->sentinel = address ? sentinel_create(address) : NULL;
    node->handle = traffic->listener.node_found(traffic->listener.user, url);
    g_hash_table_insert(traffic->nodes, g_strdup(url), node);
    traffic->node_count++;
    return node;
}

struct exchange *exchange_begin(struct traffic *traffic, const char *url,
                                const struct sockaddr_storage *address,
                                const struct traffic_request *request)
{
    LOCK(&traffic->lock);
    struct known_node *node = find_node(traffic, url, address, request->body);
    void *handle = node ? traffic->listener.request(node->handle, request) : NULL;
    if (!handle)
        return NULL;
    struct exchange *exchange = g_new(struct exchange, 1);
    *exchange = (struct exchange){
        .traffic = traffic,
        .node = node,
        .link.data = exchange,
        .handle = handle,
        .is_held = true,
        .reply = message_create(HTTP_RESPONSE),
    };
    g_queue_push_tail_link(&node->exchanges, &exchange->link);
    return exchange;
}

static void collect_replies(struct exchange *exchange)
{
    struct message *reply = exchange->reply;
    if (g_str_has_prefix(message_header(reply, "content-type") ?: "", "text/event-stream")) {
        exchange->events = exchange->events ?: events_create();
        events_feed(exchange->events, (char *)reply->body->data, reply->body->len,
                    &exchange->untold);
        g_byte_array_set_size(reply->body, 0);
    } else if (reply->is_complete) {
        g_queue_push_tail(&exchange->untold, message_take_body(reply));
    }
}

enum exchange_need exchange_take(struct exchange *exchange, const void *data, size_t size)
{
    LOCK(&exchange->traffic->lock);
    struct message *reply = exchange->reply;
    if (reply->is_complete || message_feed(reply, data, size) < 0)
        return EXCHANGE_NEEDS_NOTHING;
    collect_replies(exchange);
    if (tell_replies(exchange))
        return EXCHANGE_NEEDS_HOLD;
    return reply->is_complete || size == 0 ? EXCHANGE_NEEDS_NOTHING : EXCHANGE_NEEDS_MORE;
}

void exchange_hold(struct exchange *exchange, const char *test)
{
    struct traffic *traffic = exchange->traffic;
    for (bool goes_on = true; goes_on;) {
        if (exchange->is_prepared)
            traffic->listener.settle(exchange->handle);
        else
            traffic->listener.prepare(exchange->handle, test);
        LOCK(&traffic->lock);
        exchange->is_prepared = true;
        exchange->is_held = false;
        goes_on = tell_replies(exchange);
        end_if_due(exchange, false);
    }
}

void exchange_release(struct exchange *exchange)
{
    LOCK(&exchange->traffic->lock);
    exchange->is_released = true;
    end_if_due(exchange, true);
}
