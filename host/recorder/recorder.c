#include "host/recorder/recorder.h"

#include "host/recorder/follower.h"
#include "host/recorder/live.h"
#include "host/recorder/query.h"
#include "host/recorder/summary.h"

struct recorder {
    struct recorder_options options;
    struct launch_context context;
    struct launch_context quiet; // for the nodes' clients
    struct launch_plan *sources;
    struct journal *journal;
    struct parameter_store *parameters;
    struct live *live;
    GThreadPool *workers; // of followers that may have work
};

// A node, as the traffic knows it.
struct peer {
    struct recorder *recorder;
    struct node_follower *follower;
};

enum interest {
    INTEREST_TRANSACTION,
    INTEREST_STATUS, // of a transaction that may have reached a block
    INTEREST_BLOCKS, // that the program has the node make
};

// A root field of a request.
struct topic {
    enum interest interest;
    char *key;
    struct attempt *attempt; // or NULL
    bool is_due;             // for `settle`
};

struct heard_exchange {
    struct peer *peer;
    GArray *topics;
};

static void work(void *follower, G_GNUC_UNUSED void *user)
{
    follower_work(follower);
    follower_unref(follower);
}

// With a debugger, a call is run while its reply is held back, and so never by a worker.
static void wake(struct peer *peer)
{
    if (!peer->recorder->options.inspect)
        g_thread_pool_push(peer->recorder->workers, follower_ref(peer->follower), NULL);
}

static void *on_node_found(void *user, const char *url)
{
    struct recorder *recorder = user;
    struct node_source *source = source_create(url, recorder->parameters, &recorder->quiet);
    struct peer peer = {recorder,
                        follower_create(source, recorder->journal, live_observer(recorder->live))};
    return g_memdup2(&peer, sizeof peer);
}

static void on_node_gone(void *node)
{
    struct peer *peer = node;
    follower_part(peer->follower);
    g_thread_pool_push(peer->recorder->workers, peer->follower, NULL);
    g_free(peer);
}

static void clear_topic(void *pointer)
{
    struct topic *topic = pointer;
    g_free(topic->key);
    attempt_unref(topic->attempt);
}

static bool read_topic(const struct query_field *field, struct topic *ret)
{
    g_autoptr(attempt) attempt = attempt_create(field->name, field->arguments);
    if (attempt && (attempt->kind != RECORDED_ESTIMATED || tx_has_predicate(attempt->tx)))
        *ret = (struct topic){INTEREST_TRANSACTION, .attempt = g_steal_pointer(&attempt)};
    else if (g_str_equal(field->name, "statusChange") || g_str_equal(field->name, "transaction"))
        *ret = (struct topic){.interest = INTEREST_STATUS};
    else if (g_str_equal(field->name, "produceBlocks"))
        *ret = (struct topic){.interest = INTEREST_BLOCKS};
    else
        return false;
    ret->key = g_strdup(field->key);
    return true;
}

static void *on_request(void *node, const struct traffic_request *request)
{
    g_autoptr(arena) scratch = arena_create();
    GArray *fields = query_read(scratch, request->body);
    g_autoptr(GArray) topics = g_array_new(false, false, sizeof(struct topic));
    g_array_set_clear_func(topics, clear_topic);
    for (guint i = 0; i < fields->len; i++) {
        struct topic topic;
        if (read_topic(&g_array_index(fields, struct query_field, i), &topic))
            g_array_append_val(topics, topic);
    }
    if (topics->len == 0)
        return NULL;
    struct heard_exchange exchange = {node, g_steal_pointer(&topics)};
    return g_memdup2(&exchange, sizeof exchange);
}

static struct topic *topic_at(const struct heard_exchange *exchange, guint index)
{
    return &g_array_index(exchange->topics, struct topic, index);
}

static void on_prepare(void *pointer, const char *test)
{
    struct heard_exchange *exchange = pointer;
    for (guint i = 0; i < exchange->topics->len; i++) {
        struct topic *topic = topic_at(exchange, i);
        for (struct attempt *each = topic->attempt; each; each = each->next)
            each->test = g_strdup(test);
        if (topic->attempt)
            follower_prepare(exchange->peer->follower, topic->attempt);
        else if (topic->interest == INTEREST_BLOCKS)
            follower_greet(exchange->peer->follower);
    }
}

static bool hear(struct peer *peer, const struct topic *topic, const struct json *value,
                 const char *error)
{
    if (topic->interest == INTEREST_BLOCKS)
        return !json_is_absent(value);
    if (topic->interest == INTEREST_STATUS)
        return attempt_status_is_final(json_get(value, "status") ?: value) &&
               follower_awaits_block(peer->follower);
    return follower_hear(peer->follower, topic->attempt, value, error) ||
           peer->recorder->options.inspect;
}

static bool on_reply(void *pointer, GBytes *json)
{
    struct heard_exchange *exchange = pointer;
    g_autoptr(arena) scratch = arena_create();
    const struct json *reply = replay_parse_text(scratch, json, NULL);
    const char *error = json_string(json_get(json_at(json_get(reply, "errors"), 0), "message"));
    bool holds = false;
    for (guint i = 0; i < exchange->topics->len; i++) {
        struct topic *topic = topic_at(exchange, i);
        topic->is_due =
            hear(exchange->peer, topic, json_get(json_get(reply, "data"), topic->key), error);
        holds |= topic->is_due;
    }
    if (!holds)
        wake(exchange->peer);
    return holds;
}

static void on_settle(void *pointer)
{
    struct heard_exchange *exchange = pointer;
    struct peer *peer = exchange->peer;
    for (guint i = 0; i < exchange->topics->len; i++) {
        const struct topic *topic = topic_at(exchange, i);
        if (topic->is_due && topic->interest == INTEREST_BLOCKS)
            follower_fetch_produced(peer->follower);
        else if (topic->is_due)
            follower_settle(peer->follower, topic->attempt);
    }
    if (peer->recorder->options.inspect)
        follower_work(peer->follower);
    wake(peer);
}

static void on_exchange_ended(void *pointer)
{
    struct heard_exchange *exchange = pointer;
    for (guint i = 0; i < exchange->topics->len; i++) {
        if (topic_at(exchange, i)->attempt)
            follower_hear_end(exchange->peer->follower, topic_at(exchange, i)->attempt);
    }
    g_array_unref(exchange->topics);
    g_free(exchange);
}

struct traffic_listener recorder_listener(struct recorder *recorder)
{
    return (struct traffic_listener){
        .node_found = on_node_found,
        .node_gone = on_node_gone,
        .request = on_request,
        .prepare = on_prepare,
        .reply = on_reply,
        .settle = on_settle,
        .exchange_ended = on_exchange_ended,
        .user = recorder,
    };
}

struct recorder *recorder_create(const struct recorder_options *options,
                                 const struct launch_context *context, GError **error)
{
    g_autoptr(recorder) recorder = g_new(struct recorder, 1);
    *recorder = (struct recorder){
        *options,
        *context,
        .quiet = {.directory = context->directory, .environment = context->environment},
        .parameters = parameter_store_create(),
    };
    recorder->sources = live_prepare_sources(options, context, error);
    recorder->journal = recorder->sources ? journal_create(options->path, context, error) : NULL;
    if (!recorder->journal)
        return NULL;
    recorder->live = live_create(&recorder->options, recorder->journal, &recorder->context);
    recorder->workers = g_thread_pool_new(work, NULL, (int)g_get_num_processors(), false, NULL);
    return g_steal_pointer(&recorder);
}

static void finish_work(struct recorder *recorder)
{
    if (!recorder->workers)
        return;
    g_thread_pool_free(g_steal_pointer(&recorder->workers), false, true);
    g_clear_pointer(&recorder->live, live_destroy);
}

void recorder_destroy(struct recorder *recorder)
{
    if (!recorder)
        return;
    finish_work(recorder);
    journal_destroy(recorder->journal);
    parameter_store_destroy(recorder->parameters);
    launch_plan_destroy(recorder->sources);
    g_free(recorder);
}

bool recorder_finish(struct recorder *recorder, bool has_succeeded, FILE *out, GError **error)
{
    finish_work(recorder);
    g_autoptr(recording) recording = NULL;
    bool is_whole = journal_end(recorder->journal, &recording, error);
    g_autoptr(GString) text = g_string_new(NULL);
    bool ok = recording && summary_append(text, recording, recorder->sources, !has_succeeded,
                                          &recorder->context, is_whole ? error : NULL);
    (void)fputs(text->str, out);
    return ok && is_whole;
}
