#include "host/node/node.h"

#include "common/json_writer.h"
#include "host/node/endpoint.h"
#include "host/node/http.h"

enum { MAX_RETRIES = 5, FIRST_WAIT_MS = 250, NAP_MS = 50 };

struct node {
    struct arena *arena;
    const struct launch_context *context;
    struct endpoint endpoint;
    struct http *http;
    const char *name;
    unsigned patience_seconds;
    uint64_t required_height;
    const char *refusal; // as the node sent it
};

struct node *node_create(const struct node_options *options, const struct launch_context *context,
                         GError **error)
{
    struct arena *arena = arena_create();
    g_autoptr(node) created = ARENA_NEW(arena, struct node, 1);
    *created = (struct node){arena, context, .patience_seconds = options->patience_seconds};
    if (!endpoint_init(&created->endpoint, options->url, arena, error))
        return NULL;
    created->name = arena_printf(arena, "the node at %s", created->endpoint.origin);
    created->http =
        http_create(options->timeout_seconds ?: NODE_DEFAULT_TIMEOUT_SECONDS, context, error);
    return created->http ? g_steal_pointer(&created) : NULL;
}

void node_destroy(struct node *node)
{
    if (!node)
        return;
    http_destroy(node->http);
    arena_destroy(node->arena);
}

const char *node_name(const struct node *node)
{
    return node->name;
}

void node_require_height(struct node *node, uint64_t height)
{
    node->required_height = height;
}

bool node_refused_with(const struct node *node, const char *pattern)
{
    return node->refusal && g_regex_match_simple(pattern, node->refusal, G_REGEX_CASELESS, 0);
}

const char *node_quote(struct node *node, const char *text)
{
    return arena_adopt(node->arena, endpoint_quote(&node->endpoint, text), g_free);
}

const char *node_refusal(struct node *node)
{
    return node_quote(node, node->refusal ?: "");
}

static bool wait_at_least(struct node *node, struct backoff *backoff, unsigned seconds)
{
    gint64 now = g_get_monotonic_time();
    backoff->first_try = backoff->first_try ?: now;
    gint64 end = now + MAX((gint64)FIRST_WAIT_MS << backoff->tries, seconds * INT64_C(1000)) * 1000;
    if (backoff->tries == MAX_RETRIES ||
        end - backoff->first_try > node->patience_seconds * G_TIME_SPAN_SECOND)
        return false;
    backoff->tries++;
    while (!launch_is_cancelled(node->context) && (now = g_get_monotonic_time()) < end)
        g_usleep((gulong)MIN(end - now, NAP_MS * G_TIME_SPAN_MILLISECOND));
    return now >= end;
}

bool node_wait(struct node *node, struct backoff *backoff)
{
    return wait_at_least(node, backoff, 0);
}

static const char *advice_for(long status)
{
    if (status == 401 || status == 403)
        return ": it wants other credentials";
    if (status == 404 || status == 405)
        return ": its API is usually at " ENDPOINT_USUAL_PATH;
    if (status == 408)
        return ": the query took it too long, and a node of your own can be given more time with "
               "--api-request-timeout";
    if (status == 429)
        return ": it limits the rate of requests, so try again later";
    return status / 100 == 3 ? ": it redirects, so give the URL that it leads to" : "";
}

static const struct json *read_reply(struct node *node, long status, const GString *body,
                                     GError **error)
{
    const struct json *reply = json_parse(node->arena, body->str, body->len, NULL);
    const struct json *first_error = json_at(json_get(reply, "errors"), 0);
    if (first_error)
        node->refusal = json_string(json_get(first_error, "message")) ?: "no reason given";
    if (status != 200)
        return error_null(error, "%s answered with HTTP status %ld%s%s%s", node->name, status,
                          advice_for(status), first_error ? ": " : "", node_refusal(node));
    if (first_error)
        return error_null(error, "%s refused a GraphQL query: %s", node->name, node_refusal(node));
    const struct json *data = json_get(reply, "data");
    if (!data || data->type != JSON_OBJECT)
        return error_null(error, "%s sent a reply that is not GraphQL's JSON", node->name);
    return data;
}

static char *write_request(const struct node *node, const char *operation, const char *selection)
{
    GString *request = g_string_new(NULL);
    struct json_writer *writer = json_writer_create(request);
    json_begin_object(writer, NULL);
    json_put_printf(writer, "query", "%s { %s }", operation, selection);
    if (node->required_height) {
        json_begin_object(writer, "extensions");
        json_put_u64(writer, "required_fuel_block_height", node->required_height);
        json_end_object(writer);
    }
    json_end_object(writer);
    json_writer_destroy(writer);
    return g_string_free(request, FALSE);
}

static bool take_whole(void *body, const char *data, size_t size)
{
    g_string_append_len(body, data, (gssize)size);
    return true;
}

static bool take_reads(void *reads, const char *data, size_t size)
{
    return reads_feed(reads, data, size);
}

static const struct json *ask_once(struct node *node, const char *request, struct reads **reads_ret,
                                   struct http_result *result, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(reads) sifted = reads_ret ? reads_create() : NULL;
    struct http_receiver receiver = {take_whole, body, .limit = HTTP_MAX_REPLY_SIZE};
    if (sifted)
        receiver =
            (struct http_receiver){take_reads, sifted, .limit = (uint64_t)READS_MAX_REPLY_MB << 20};
    node->refusal = NULL;
    *result = http_post(node->http, node->endpoint.queries, request, &receiver, error);
    if (!result->status) {
        g_prefix_error(error, "%s ", node->name);
        return NULL;
    }
    if (sifted && !reads_check(sifted, error))
        return NULL;
    const struct json *data = read_reply(node, result->status, sifted ? sifted->rest : body, error);
    if (data && reads_ret)
        *reads_ret = g_steal_pointer(&sifted);
    return data;
}

static bool may_pass(const struct node *node, const struct http_result *result)
{
    return result->was_cut || result->status == 408 || result->status == 429 ||
           result->status / 100 == 5 || node_refused_with(node, "required fuel block height");
}

const struct json *node_query_reads(struct node *node, const char *selection,
                                    struct reads **reads_ret, GError **error)
{
    g_autofree char *request = write_request(node, "query", selection);
    for (struct backoff backoff = {.first_try = g_get_monotonic_time()};;) {
        g_autoptr(GError) failure = NULL;
        struct http_result result;
        const struct json *data = ask_once(node, request, reads_ret, &result, &failure);
        if (data)
            return data;
        if (!may_pass(node, &result))
            return error_null(error, "%s", failure->message);
        if (backoff.tries == 0)
            launch_report(node->context, LAUNCH_PROGRESS, "Waiting, as %s", failure->message);
        if (wait_at_least(node, &backoff, result.retry_after))
            continue;
        if (result.retry_after > 0)
            return error_null(error, "%s (it asks for a wait of %u s)", failure->message,
                              result.retry_after);
        return error_null(error, "%s (tried %u times)", failure->message, backoff.tries + 1);
    }
}

const struct json *node_query(struct node *node, GError **error, const char *selection, ...)
{
    va_list arguments;
    va_start(arguments, selection);
    g_autofree char *fields = g_strdup_vprintf(selection, arguments);
    va_end(arguments);
    return node_query_reads(node, fields, NULL, error);
}

// A server-sent event is a line `data:JSON`.
static const char *find_event(const GString *body, size_t *length_ret)
{
    const char *start = strstr(body->str, "data:");
    const char *end = start ? strchr(start, '\n') : NULL;
    if (!end)
        return NULL;
    start += strlen("data:");
    *length_ret = (size_t)(end - start);
    return start;
}

static bool take_event(void *body, const char *data, size_t size)
{
    return take_whole(body, data, size) && !find_event(body, &(size_t){0});
}

const struct json *node_first_event(struct node *node, const char *selection)
{
    g_autofree char *request = write_request(node, "subscription", selection);
    g_autoptr(GString) body = g_string_new(NULL);
    struct http_receiver receiver = {take_event, body, .limit = 1 << 16, .timeout_seconds = 1};
    http_post(node->http, node->endpoint.subscriptions, request, &receiver, NULL);
    size_t length = 0;
    const char *event = find_event(body, &length);
    return event ? json_get(json_parse(node->arena, event, length, NULL), "data") : NULL;
}
