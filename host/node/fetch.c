#include "host/node/fetch.h"

#include <inttypes.h>

#include "common/text.h"
#include "common/tx/b256_text.h"
#include "host/node/block_reply.h"
#include "host/node/graphql.h"
#include "host/node/world.h"

// What is not found may only be late, but is more often not there at all.
enum { RETRIES_FOR_NOT_FOUND = 3 };

#define AS_UNSENT "`fueldbg replay FILE --node URL` runs its bytes on the latest state"
#define NOT_FOUND "not ?found"

struct fetcher {
    struct node *node;
    const struct launch_context *context;
    struct replay *replay;
    const char *id; // in hex
    struct node_facts facts;
};

static bool waits_again(struct node *node, struct backoff *backoff)
{
    return backoff->tries < RETRIES_FOR_NOT_FOUND && node_wait(node, backoff);
}

// Only a subscription tells of a transaction that has left the pool, and only for some seconds.
static const char *ask_why_dropped(struct fetcher *fetcher)
{
    g_autofree char *selection =
        g_strdup_printf("statusChange(id:\"0x%s\"){...on SqueezedOutStatus{reason}}", fetcher->id);
    const struct json *data = node_first_event(fetcher->node, selection);
    return json_string(json_get(json_get(data, "statusChange"), "reason"));
}

static bool fetch_height(struct fetcher *fetcher, uint64_t *height_ret, GError **error)
{
    struct node *node = fetcher->node;
    launch_report(fetcher->context, LAUNCH_PROGRESS, "Fetching the transaction");
    for (struct backoff backoff = {0};;) {
        const struct json *data = node_query(
            node, error,
            "transaction(id:\"0x%s\"){isScript status{__typename ...on SqueezedOutStatus{reason} "
            "...on SuccessStatus{blockHeight} ...on FailureStatus{blockHeight}}}",
            fetcher->id);
        if (!data)
            return false;
        const struct json *transaction = json_get(data, "transaction");
        const struct json *status = json_get(transaction, "status");
        bool is_known = !json_is_absent(transaction);
        if (is_known && !json_is_true(json_get(transaction, "isScript")))
            return error_fail(error,
                              "0x%s is not a script transaction, so it ran no script to replay",
                              fetcher->id);
        if (json_get(status, "blockHeight"))
            return graphql_u64(status, "blockHeight", height_ret, error);
        const char *reason = is_known || backoff.tries > 0 ? json_string(json_get(status, "reason"))
                                                           : ask_why_dropped(fetcher);
        if (reason)
            return error_fail(error,
                              "%s squeezed the transaction out of its pool, so it never ran (it "
                              "says: %s). " AS_UNSENT,
                              node_name(node), node_quote(node, reason));
        if (is_known && !node_wait(node, &backoff))
            return error_fail(error, "the transaction 0x%s is not in a block yet: try again later",
                              fetcher->id);
        if (!is_known && !waits_again(node, &backoff))
            return error_fail(error,
                              "%s does not know the transaction 0x%s. It was not sent to this "
                              "chain, or was squeezed out of the pool, which leaves no record, or "
                              "was lost in a regenesis. " AS_UNSENT,
                              node_name(node), fetcher->id);
    }
}

static bool fail_behind(const struct node *node, uint64_t height, GError **error)
{
    return error_fail(error,
                      "%s lags behind, and does not have block %" PRIu64 " yet: try again later",
                      node_name(node), height);
}

static const struct json *fetch_listing(struct fetcher *fetcher, uint64_t height, GError **error)
{
    launch_report(fetcher->context, LAUNCH_PROGRESS, "Fetching block %" PRIu64, height);
    g_autofree char *selection = block_reply_selection();
    struct backoff backoff = {0};
    do {
        const struct json *data = node_query(
            fetcher->node, error, "block(height:\"%" PRIu64 "\"){%s}", height, selection);
        const struct json *block = json_get(data, "block");
        if (!data || (!json_is_absent(block) &&
                      !block_reply_read_context(block, &fetcher->replay->block, error)))
            return NULL;
        if (block_reply_has(block, &fetcher->replay->id))
            return block;
    } while (node_wait(fetcher->node, &backoff));
    fail_behind(fetcher->node, height, error);
    return NULL;
}

static bool has_reached(struct node *node, uint64_t height)
{
    uint64_t latest = 0;
    return world_ask_height(node, &latest, NULL) && latest >= height;
}

// Why a node that has a block cannot run it again, by the words of its error. The first match
// holds.
static const struct {
    const char *pattern;
    const char *cause;
} causes[] = {
    {"historical-execution", "it runs without --historical-execution. Start it again with that "
                             "option: the history that it has kept on disk will do. A node in "
                             "memory keeps none, and needs --db-type rocks-db from its start"},
    {"histor", "it has pruned the state of that time. Use an archive node, or one whose "
               "--state-rewind-duration reaches back that far"},
    {"Not supported version", "it was built without the WebAssembly executor that runs the blocks "
                              "of other releases. Use an official build of fuel-core"},
    {NOT_FOUND, "the block is from before the chain's last regenesis, which kept the block but not "
                "its state. Use a node that still runs on the database from before the regenesis"},
};

static bool explain_refusal(struct node *node, uint64_t height, const GError *failure,
                            GError **error)
{
    const char *cause = NULL;
    for (size_t i = 0; !cause && i < G_N_ELEMENTS(causes); i++)
        cause = node_refused_with(node, causes[i].pattern) ? causes[i].cause : NULL;
    const char *words = node_refusal(node);
    if (!cause)
        return error_fail(error, "%s", failure->message);
    if (node_refused_with(node, NOT_FOUND) && !has_reached(node, height))
        return fail_behind(node, height, error);
    return error_fail(error, "%s cannot run block %" PRIu64 " again: %s (it says: %s)",
                      node_name(node), height, cause, words);
}

static bool fetch_reads(struct fetcher *fetcher, uint64_t height, GError **error)
{
    struct node *node = fetcher->node;
    launch_report(fetcher->context, LAUNCH_PROGRESS, "Fetching the state that the block read");
    g_autofree char *selection =
        g_strdup_printf("storageReadReplay(height:\"%" PRIu64 "\"){" READS_SELECTION "}", height);
    for (struct backoff backoff = {0};;) {
        g_autoptr(GError) failure = NULL;
        g_autoptr(reads) found = NULL;
        const struct json *data = node_query_reads(node, selection, &found, &failure);
        if (data)
            return world_take_reads(node, json_get(data, "storageReadReplay"), found,
                                    fetcher->replay, error);
        if (!node_refused_with(node, NOT_FOUND) || !waits_again(node, &backoff))
            return explain_refusal(node, height, failure, error);
    }
}

static bool gather(struct fetcher *fetcher, GError **error)
{
    struct replay *replay = fetcher->replay;
    uint64_t height = 0, version = 0;
    if (!world_greet(fetcher->node, false, fetcher->context, &fetcher->facts, error) ||
        !fetch_height(fetcher, &height, error))
        return false;
    node_require_height(fetcher->node, height);
    const struct json *block = fetch_listing(fetcher, height, error);
    const struct json *header = json_get(block, "header");
    if (!block || !graphql_b256(block, "id", &replay->block_id, error) ||
        !graphql_u64(header, "consensusParametersVersion", &version, error) ||
        !block_reply_select(block, replay, error) || !fetch_reads(fetcher, height, error))
        return false;
    replay->listing = replay_json_text(block);
    replay->checked_predicates = fetcher->facts.checks_coins;
    return world_fetch_parameters(fetcher->node, &fetcher->facts, version, header, replay, error);
}

struct replay *fetch_executed(struct node *node, const struct b256 *id,
                              const struct launch_context *context, GError **error)
{
    g_autoptr(replay) fetched = replay_create();
    g_autofree char *digits = text_hex(id, sizeof *id);
    fetched->id = *id;
    struct fetcher fetcher = {node, context, fetched, .id = digits};
    return gather(&fetcher, error) ? g_steal_pointer(&fetched) : NULL;
}

enum standing fetch_standing(struct node *node, const struct replay *replay, GError **error)
{
    const struct json *data = node_query(
        node, error,
        "transaction(id:\"%s\"){status{__typename ...on SuccessStatus{block{id header{time}}} "
        "...on FailureStatus{block{id header{time}}}}}",
        B256_TEXT(&replay->id));
    const struct json *transaction = json_get(data, "transaction");
    if (json_is_absent(transaction)) {
        if (data)
            error_set(error, ERROR_FAILED, "%s does not know the transaction", node_name(node));
        return STANDING_UNKNOWN;
    }
    const struct json *block = json_get(json_get(transaction, "status"), "block");
    struct block_header found = {0};
    bool is_same = graphql_b256(block, "id", &found.id, NULL) &&
                   graphql_u64(json_get(block, "header"), "time", &found.time, NULL) &&
                   found.time == replay->block.time &&
                   (b256_equal(&found.id, &replay->block_id) ||
                    b256_equal(&replay->block_id, &(struct b256){0}));
    return is_same ? STANDING_SAME : STANDING_OTHER;
}
