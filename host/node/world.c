#include "host/node/world.h"

#include <inttypes.h>

#include "host/node/block_reply.h"
#include "host/node/graphql.h"
#include "host/node/parameters.h"

// N of the first fuel-core 0.N with `storageReadReplay`, and with `dryRunRecordStorageReads`.
enum { FIRST_WITH_BLOCK_READS = 42, FIRST_WITH_DRY_RUN_READS = 43 };

// A node refuses a query with more than ten root fields.
enum { BLOCKS_PER_QUERY = 10 };

#define EXECUTOR "stateTransitionBytecodeVersion"

static uint64_t minor_of(const char *version)
{
    char *rest = NULL;
    bool is_past_zero = g_ascii_strtoull(version, &rest, 10) > 0;
    return is_past_zero ? UINT64_MAX : g_ascii_strtoull(rest + (*rest == '.'), NULL, 10);
}

static bool read_executor(const struct json *block, uint64_t *version_ret)
{
    return graphql_u64(json_get(block, "header"), EXECUTOR, version_ret, NULL);
}

bool world_read_facts(struct node *node, const struct json *data, struct node_facts *facts,
                      GError **error)
{
    const struct json *info = json_get(data, "nodeInfo");
    const char *version = json_string(json_get(info, "nodeVersion"));
    if (!version)
        return error_fail(error, "%s does not say its version, as fuel-core would",
                          node_name(node));
    uint64_t first = 0, latest = 0;
    *facts = (struct node_facts){
        .release = vm_release_of_node(version),
        .checks_coins = json_is_true(json_get(info, "utxoValidation")),
        .version = version,
        .records_blocks = minor_of(version) >= FIRST_WITH_BLOCK_READS,
        .records_dry_runs = minor_of(version) >= FIRST_WITH_DRY_RUN_READS,
        .never_upgraded = read_executor(json_get(data, "genesis"), &first) &&
                          read_executor(block_reply_latest(data), &latest) && first == latest,
    };
    return true;
}

bool world_greet(struct node *node, bool for_dry_run, const struct launch_context *context,
                 struct node_facts *facts, GError **error)
{
    launch_report(context, LAUNCH_PROGRESS, "Connecting to %s", node_name(node));
    const struct json *data = node_query(node, error, WORLD_FACTS("header{" EXECUTOR "}", ""));
    if (!data || !world_read_facts(node, data, facts, error))
        return false;
    const char *version = facts->version;
    unsigned needed = for_dry_run ? FIRST_WITH_DRY_RUN_READS : FIRST_WITH_BLOCK_READS;
    if (minor_of(version) < needed)
        return error_fail(error,
                          "%s is fuel-core %s, an unsupported version: it is too old to tell what "
                          "%s read. Use a node of the same chain that runs 0.%u or later",
                          node_name(node), node_quote(node, version),
                          for_dry_run ? "a dry run" : "a block", needed);
    if (minor_of(version) > vm_release_latest()->first_node)
        launch_report(
            context, LAUNCH_NOTE,
            "%s is fuel-core %s, newer than the supported version 0.%u: its VM may differ",
            node_name(node), node_quote(node, version), vm_release_latest()->first_node);
    return true;
}

// A block names its executor, and on a public chain that decides. A test node is told to take the
// one of its genesis for its own, however old the number, and its API does not show that.
static void choose_rules(const struct node_facts *facts, uint64_t executor, unsigned gas_version,
                         struct replay *replay)
{
    const struct vm_release *named = vm_release_of_transition(executor) ?: vm_release_oldest();
    bool has_two = named != facts->release && named->gas_version >= gas_version;
    bool prefers_named = has_two && !facts->never_upgraded;
    replay->rules[0] = prefers_named ? named : facts->release;
    replay->rules[1] = prefers_named ? facts->release : has_two ? named : NULL;
}

bool world_fetch_parameters(struct node *node, const struct node_facts *facts, uint64_t version,
                            const struct json *header, struct replay *replay, GError **error)
{
    uint64_t executor = 0;
    return graphql_u64(header, EXECUTOR, &executor, error) &&
           world_fetch_rules(node, facts, version, executor, replay, error);
}

bool world_fetch_rules(struct node *node, const struct node_facts *facts, uint64_t version,
                       uint64_t executor, struct replay *replay, GError **error)
{
    g_autofree char *selection = parameters_selection(facts->release);
    const struct json *data =
        node_query(node, error, "consensusParameters(version:%" PRIu64 "){%s}", version, selection);
    g_bytes_unref(replay->chain);
    replay->chain =
        data ? parameters_to_chain_config(json_get(data, "consensusParameters"), error) : NULL;
    if (!replay->chain)
        return false;
    struct chain_config chain;
    if (!replay_read_chain(replay, &chain, error))
        return false;
    choose_rules(facts, executor, chain.gas_version, replay);
    return true;
}

static bool fetch_some_headers(struct node *node, const uint64_t *heights, size_t count,
                               GArray *history, GError **error)
{
    g_autoptr(GString) selection = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(selection, " b%zu:block(height:\"%" PRIu64 "\"){id header{time}}", i,
                               heights[i]);
    const struct json *data = node_query(node, error, "%s", selection->str);
    for (size_t i = 0; data && i < count; i++) {
        g_autofree char *alias = g_strdup_printf("b%zu", i);
        const struct json *block = json_get(data, alias);
        struct block_header header = {.height = heights[i]};
        if (!graphql_u64(json_get(block, "header"), "time", &header.time, error) ||
            !graphql_b256(block, "id", &header.id, error))
            return false;
        g_array_append_val(history, header);
    }
    return data != NULL;
}

bool world_fetch_headers(struct node *node, const uint64_t *heights, size_t count,
                         struct block_context *block, GError **error)
{
    for (size_t i = 0; i < count; i += BLOCKS_PER_QUERY) {
        if (!fetch_some_headers(node, heights + i, MIN(count - i, BLOCKS_PER_QUERY), block->history,
                                error))
            return false;
    }
    return true;
}

bool world_take_reads(struct node *node, const struct json *list, struct reads *reads,
                      struct replay *replay, GError **error)
{
    if (json_get(list, "pageInfo"))
        return error_fail(error,
                          "the node sent its storage reads in pages, which fueldbg cannot follow");
    if (!list || list->type != JSON_ARRAY)
        return error_fail(error, "the node's reply has no storage reads");
    const GArray *heights = reads->heights;
    if (heights->len > WORLD_MAX_OLD_BLOCKS)
        return error_fail(error, "the block reads the headers of %u others, past the limit of %d",
                          heights->len, WORLD_MAX_OLD_BLOCKS);
    chain_state_destroy(replay->state);
    replay->state = g_steal_pointer(&reads->state);
    block_context_clear(&replay->block);
    replay->block.history = g_array_new(false, false, sizeof(struct block_header));
    return world_fetch_headers(node, (const uint64_t *)heights->data, heights->len, &replay->block,
                               error);
}

bool world_follow_block(struct node *node, const struct node_facts *facts, const struct json *block,
                        struct replay *replay, uint64_t *version_ret, GError **error)
{
    const struct json *header = json_get(block, "header");
    if (!block_reply_read_context(block, &replay->block, error) ||
        !graphql_u64(header, "consensusParametersVersion", version_ret, error))
        return false;
    node_require_height(node, replay->block.height);
    return world_fetch_parameters(node, facts, *version_ret, header, replay, error);
}

bool world_ask_height(struct node *node, uint64_t *ret, GError **error)
{
    const struct json *data = node_query(node, error, "chain{latestBlock{height}}");
    return data && graphql_u64(block_reply_latest(data), "height", ret, error);
}
