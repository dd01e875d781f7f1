#include "host/recorder/source.h"

#include <inttypes.h>

#include "common/text.h"
#include "host/node/block_reply.h"
#include "host/node/graphql.h"
#include "host/node/receipts.h"
#include "host/node/state_query.h"

#define BLOCK_SELECTION "id " BLOCK_REPLY_HEADER " transactions{id " BLOCK_REPLY_MINT "}"

enum {
    BLOCKS_PER_QUERY = 8, // more would pass a node's limit on the complexity of a query
    TIMEOUT_SECONDS = 30,
    PATIENCE_SECONDS = 2,
    QUERIES_PER_CLIENT = 64, // a client keeps all its replies
    MAX_READ_TRIES = 3,
};

struct node_source {
    char *url;
    struct parameter_store *store;
    const struct launch_context *context;
    struct node *client;
    unsigned uses;
    struct node_facts facts;
    char *origin; // see describe_origin
    GPtrArray *parameters;
};

struct node_source *source_create(const char *url, struct parameter_store *store,
                                  const struct launch_context *context)
{
    struct node_source source = {g_strdup(url), store, context,
                                 .parameters =
                                     g_ptr_array_new_with_free_func(node_parameters_destroy)};
    return g_memdup2(&source, sizeof source);
}

void source_destroy(struct node_source *source)
{
    node_destroy(source->client);
    g_ptr_array_unref(source->parameters);
    g_free(source->origin);
    g_free(source->url);
    g_free(source);
}

// Earlier replies may be gone afterwards.
static struct node *client(struct node_source *source, GError **error)
{
    if (source->uses++ % QUERIES_PER_CLIENT == 0)
        g_clear_pointer(&source->client, node_destroy);
    struct node_options options = {source->url, TIMEOUT_SECONDS, PATIENCE_SECONDS};
    return source->client = source->client ?: node_create(&options, source->context, error);
}

static struct node_parameters *ask_parameters(struct node_source *source, uint64_t version,
                                              uint64_t executor, GError **error)
{
    g_autoptr(replay) fetched = replay_create();
    struct chain_config chain;
    if (!world_fetch_rules(source->client, &source->facts, version, executor, fetched, error) ||
        !replay_read_chain(fetched, &chain, error) ||
        !chain_config_set_release(&chain, fetched->rules[0], error))
        return NULL;
    return node_parameters_copy(&(struct node_parameters){
        version, executor, fetched->chain, chain.chain_id, {fetched->rules[0], fetched->rules[1]}});
}

static const struct node_parameters *find_parameters(struct node_source *source, uint64_t version,
                                                     uint64_t executor, GError **error)
{
    for (guint i = source->parameters->len; i-- > 0;) {
        const struct node_parameters *known = source->parameters->pdata[i];
        if (known->version == version && known->executor == executor)
            return known;
    }
    // Later versions come from upgrades, in which chains of one origin may differ.
    g_autofree char *key = source->origin && version == 0
                               ? g_strdup_printf("%" PRIu64 " %s", executor, source->origin)
                               : NULL;
    struct node_parameters *found = key ? parameter_store_find(source->store, key) : NULL;
    if (!found) {
        found = ask_parameters(source, version, executor, error);
        if (!found)
            return NULL;
        if (key)
            parameter_store_add(source->store, key, found);
    }
    g_ptr_array_add(source->parameters, found);
    return found;
}

void node_block_destroy(struct node_block *block)
{
    if (!block)
        return;
    g_array_unref(block->ids);
    g_ptr_array_unref(block->attempts);
    g_free(block);
}

static struct node_block *read_block(struct node_source *source, const struct json *told,
                                     GError **error)
{
    g_autoptr(node_block) block = g_new0(struct node_block, 1);
    block->ids = g_array_new(false, false, sizeof(struct b256));
    block->attempts = g_ptr_array_new_with_free_func((GDestroyNotify)attempt_unref);
    const struct json *header = json_get(told, "header");
    uint64_t version = 0, executor = 0;
    if (!block_reply_read_context(told, &block->context, error) ||
        !graphql_b256(told, "id", &block->id, error) ||
        !graphql_u64(header, "consensusParametersVersion", &version, error) ||
        !graphql_u64(header, "stateTransitionBytecodeVersion", &executor, error))
        return NULL;
    JSON_FOR_EACH (transaction, json_get(told, "transactions")) {
        struct b256 id;
        if (!graphql_b256(transaction, "id", &id, error))
            return NULL;
        if (!json_is_true(json_get(transaction, "isMint")))
            g_array_append_val(block->ids, id);
    }
    block->parameters = block->next_parameters = find_parameters(source, version, executor, error);
    return block->parameters ? g_steal_pointer(&block) : NULL;
}

struct node_block *source_latest_block(struct node_source *source, GError **error)
{
    struct node *node = client(source, error);
    const struct json *data =
        node ? node_query(node, error, "chain{latestBlock{" BLOCK_SELECTION "}}") : NULL;
    return data ? read_block(source, block_reply_latest(data), error) : NULL;
}

// The same for nodes with the same first parameters and choice of rules; NULL if it is not known.
// The hash in the first block covers the whole configuration that the chain began with.
static char *describe_origin(const struct json *greeting, const struct node_facts *facts)
{
    const struct json *seal = json_get(json_get(greeting, "genesis"), "consensus");
    const char *hash = json_string(json_get(seal, "chainConfigHash"));
    return hash ? g_strdup_printf("%d %s %s", facts->never_upgraded, hash, facts->version) : NULL;
}

struct node_block *source_greet(struct node_source *source, struct node_facts *facts,
                                GError **error)
{
    struct node *node = client(source, error);
    const struct json *data =
        node
            ? node_query(node, error,
                         WORLD_FACTS(BLOCK_SELECTION, " consensus{...on Genesis{chainConfigHash}}"))
            : NULL;
    if (!data || !world_read_facts(node, data, &source->facts, error))
        return NULL;
    if (!source->facts.release)
        return error_null(error, "fuel-core %s is older than all that fueldbg knows",
                          node_quote(node, source->facts.version));
    g_free(source->origin);
    source->origin = describe_origin(data, &source->facts);
    source->facts.version = NULL;
    *facts = source->facts;
    return read_block(source, block_reply_latest(data), error);
}

GPtrArray *source_blocks(struct node_source *source, uint64_t height, bool *has_more_ret,
                         GError **error)
{
    struct node *node = client(source, error);
    g_autofree char *after = height ? g_strdup_printf("after:\"%" PRIu64 "\"", height - 1) : NULL;
    const struct json *data =
        node ? node_query(node, error,
                          "blocks(first:%d %s){pageInfo{hasNextPage} nodes{" BLOCK_SELECTION "}}",
                          BLOCKS_PER_QUERY, after ?: "")
             : NULL;
    if (!data)
        return NULL;
    const struct json *page = json_get(data, "blocks");
    g_autoptr(GPtrArray) blocks =
        g_ptr_array_new_with_free_func((GDestroyNotify)node_block_destroy);
    JSON_FOR_EACH (told, json_get(page, "nodes")) {
        struct node_block *block = read_block(source, told, error);
        if (!block)
            return NULL;
        g_ptr_array_add(blocks, block);
        if (block->context.height < height)
            return error_null(error, "%s lists its blocks out of order", node_name(node));
        height = block->context.height + 1;
    }
    *has_more_ret =
        blocks->len > 0 && json_is_true(json_get(json_get(page, "pageInfo"), "hasNextPage"));
    return g_steal_pointer(&blocks);
}

// A dry run takes the newest parameters, which no block has used yet.
static void follow_upgrade(struct node_source *source, struct node_block *block)
{
    const struct node_parameters *old = block->next_parameters;
    block->next_parameters = find_parameters(source, old->version + 1, old->executor, NULL) ?: old;
}

GPtrArray *source_transactions(struct node_source *source, struct node_block *block, GError **error)
{
    struct node *node = client(source, error);
    g_autofree char *selection = block_reply_selection();
    const struct json *data = node ? node_query(node, error, "block(height:\"%" PRIu64 "\"){%s}",
                                                block->context.height, selection)
                                   : NULL;
    if (!data)
        return NULL;
    const struct json *listed = json_get(json_get(data, "block"), "transactions");
    g_autoptr(GPtrArray) attempts = g_ptr_array_new_with_free_func((GDestroyNotify)attempt_unref);
    for (guint i = 0; i < block->ids->len; i++) {
        g_autoptr(GBytes) bytes = graphql_bytes(json_at(listed, i), "rawPayload", error);
        struct tx *tx = bytes ? tx_decode(tx_bytes_data(bytes), tx_bytes_size(bytes), error) : NULL;
        if (!tx)
            return NULL;
        struct attempt *attempt = attempt_create_foreign(tx);
        attempt->id = g_array_index(block->ids, struct b256, i);
        attempt_read_answer(attempt, json_get(json_at(listed, i), "status"), NULL);
        g_ptr_array_add(attempts, attempt);
        if (tx->kind == TX_UPGRADE)
            follow_upgrade(source, block);
    }
    return g_steal_pointer(&attempts);
}

void lesson_destroy(struct lesson *lesson)
{
    if (!lesson)
        return;
    chain_state_destroy(lesson->state);
    g_free(lesson);
}

static struct lesson *ask_reads(struct node *node, const char *selection, GError **error)
{
    g_autoptr(reads) found = NULL;
    if (!node_query_reads(node, selection, &found, error))
        return NULL;
    struct lesson *lesson = g_new0(struct lesson, 1);
    lesson->state = g_steal_pointer(&found->state);
    return lesson;
}

struct lesson *source_block_reads(struct node_source *source, uint64_t height, GError **error)
{
    if (!source->facts.records_blocks)
        return error_null(error, "this node has no query for it");
    struct node *node = client(source, error);
    g_autofree char *selection =
        g_strdup_printf("storageReadReplay(height:\"%" PRIu64 "\"){" READS_SELECTION "}", height);
    struct lesson *lesson = node ? ask_reads(node, selection, error) : NULL;
    if (lesson)
        lesson->height = height - 1;
    return lesson;
}

static struct lesson *ask_dry_run(struct node *node, const struct tx *tx, GError **error)
{
    g_autoptr(GBytes) bytes = tx_encode(tx, NULL);
    g_autofree char *payload = text_hex(tx_bytes_data(bytes), tx_bytes_size(bytes));
    g_autofree char *selection =
        g_strdup_printf("dryRunRecordStorageReads(txs:[\"0x%s\"] utxoValidation:false "
                        "gasPrice:\"0\"){storageReads{" READS_SELECTION "}}",
                        payload);
    return ask_reads(node, selection, error);
}

static struct lesson *ask_value(struct node *node, const struct state_key *key, GError **error)
{
    g_autoptr(lesson) lesson = g_new0(struct lesson, 1);
    lesson->state = chain_state_create();
    chain_state_make_partial(lesson->state);
    return state_query_current(node, lesson->state, key, error) ? g_steal_pointer(&lesson) : NULL;
}

// The answer holds for a block only if the node had no other while it was asked.
struct lesson *source_latest_state(struct node_source *source, const struct state_key *key,
                                   const struct tx *tx, GError **error)
{
    struct node *node = client(source, error);
    if (!node)
        return NULL;
    if (key->kind == STATE_CODE || key->kind == STATE_BLOB)
        return ask_value(node, key, error);
    if (key->kind == STATE_SLOT && !source->facts.records_dry_runs)
        return error_null(error, "a node before fuel-core 0.43 has no query for it");
    uint64_t before = 0;
    if (!world_ask_height(node, &before, error))
        return NULL;
    for (int i = 0; i < MAX_READ_TRIES; i++) {
        g_autoptr(lesson) lesson = source->facts.records_dry_runs ? ask_dry_run(node, tx, error)
                                                                  : ask_value(node, key, error);
        if (!lesson || !world_ask_height(node, &lesson->height, error))
            return NULL;
        if (lesson->height == before)
            return g_steal_pointer(&lesson);
        before = lesson->height;
    }
    return error_null(error, "the node makes blocks faster than it can be asked");
}

bool source_header(struct node_source *source, uint64_t height, struct block_header *ret,
                   GError **error)
{
    struct node *node = client(source, error);
    g_autoptr(GArray) history = g_array_new(false, false, sizeof(struct block_header));
    if (!node ||
        !world_fetch_headers(node, &height, 1, &(struct block_context){.history = history}, error))
        return false;
    *ret = g_array_index(history, struct block_header, 0);
    return true;
}
