#include "host/launch/node/fetch.h"

#include <inttypes.h>

#include "common/json_writer.h"
#include "common/text.h"
#include "common/tx/block.h"
#include "common/tx/chain.h"
#include "host/launch/node/parameters.h"
#include "host/launch/node/reads.h"
#include "host/launch/node/receipts.h"

// The release of fuel-core whose VM is the one that fuel-sim follows.
#define SUPPORTED_SERIES "0.48"
enum { SUPPORTED_MINOR = 48 };

// A node refuses a query with more than ten root fields.
enum { BLOCKS_PER_QUERY = 10 };

#define HEADER_SELECTION "header{height time consensusParametersVersion transactionsCount}"
#define MINT_SELECTION "isMint mintGasPrice inputContract{contractId}"

struct fetcher {
    struct node *node;
    const struct launch_context *context;
    struct replay *replay;
    struct block_context block;
    struct chain_config chain;
};

static bool check_version(struct fetcher *fetcher, GError **error)
{
    struct node *node = fetcher->node;
    launch_report(fetcher->context, LAUNCH_PROGRESS, "Connecting to %s", node_name(node));
    const struct json *data = node_query(node, error, "nodeInfo{nodeVersion}");
    if (!data)
        return false;
    const char *version = json_string(json_get(json_get(data, "nodeInfo"), "nodeVersion"));
    if (!version)
        return error_fail(error, "%s does not say its version, as fuel-core would",
                          node_name(node));
    char *rest = NULL;
    bool is_past_zero = g_ascii_strtoull(version, &rest, 10) > 0;
    uint64_t minor = is_past_zero ? UINT64_MAX : g_ascii_strtoull(rest + (*rest == '.'), NULL, 10);
    if (minor < SUPPORTED_MINOR)
        return error_fail(
            error, "%s is fuel-core %s, an unsupported version: replay needs " SUPPORTED_SERIES,
            node_name(node), node_quote(node, version));
    if (minor > SUPPORTED_MINOR)
        launch_report(fetcher->context, LAUNCH_NOTE,
                      "%s is fuel-core %s, newer than the supported version " SUPPORTED_SERIES
                      ": its VM may differ",
                      node_name(node), node_quote(node, version));
    return true;
}

static bool fetch_parameters(struct fetcher *fetcher, const struct json *header, GError **error)
{
    uint64_t version = 0;
    if (!graphql_u64(header, "consensusParametersVersion", &version, error))
        return false;
    launch_report(fetcher->context, LAUNCH_PROGRESS, "Fetching the consensus parameters");
    g_autofree char *selection = parameters_selection();
    const struct json *data = node_query(
        fetcher->node, error, "consensusParameters(version:%" PRIu64 "){%s}", version, selection);
    GBytes *chain =
        data ? parameters_to_chain_config(json_get(data, "consensusParameters"), error) : NULL;
    fetcher->replay->chain = chain;
    if (!chain)
        return false;
    if (!chain_config_parse(&fetcher->chain, (const char *)tx_bytes_data(chain),
                            tx_bytes_size(chain), error))
        return error_prefix(error, "the node's consensus parameters: ");
    if (fetcher->chain.gas[GAS_STORAGE_WRITE].undefined)
        launch_report(fetcher->context, LAUNCH_NOTE,
                      "the block's gas table is older than the VM of fuel-core " SUPPORTED_SERIES
                      ", which cannot run storage instructions under it");
    return true;
}

// A block's last transaction pays its fees to the coinbase. The first block has none.
static bool read_block(struct fetcher *fetcher, const struct json *block, GError **error)
{
    const struct json *header = json_get(block, "header");
    const struct json *transactions = json_get(block, "transactions");
    uint64_t count = 0;
    if (!graphql_u64(header, "height", &fetcher->block.height, error) ||
        !graphql_u64(header, "time", &fetcher->block.time, error) ||
        !graphql_u64(header, "transactionsCount", &count, error))
        return false;
    if (!transactions || transactions->type != JSON_ARRAY || json_count(transactions) != count)
        return error_fail(error,
                          "%s sent a paged or partial reply: not all %" PRIu64
                          " transactions of block %" PRIu64,
                          node_name(fetcher->node), count, fetcher->block.height);
    const struct json *mint = json_at(transactions, count - 1);
    return !json_is_true(json_get(mint, "isMint")) ||
           (graphql_u64(mint, "mintGasPrice", &fetcher->block.gas_price, error) &&
            graphql_b256(json_get(mint, "inputContract"), "contractId", &fetcher->block.coinbase,
                         error));
}

static bool fetch_old_blocks(struct fetcher *fetcher, const uint64_t *heights, size_t count,
                             struct json_writer *writer, GError **error)
{
    g_autoptr(GString) selection = g_string_new(NULL);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(selection, " b%zu:block(height:\"%" PRIu64 "\"){id header{time}}", i,
                               heights[i]);
    const struct json *data = node_query(fetcher->node, error, "%s", selection->str);
    for (size_t i = 0; data && i < count; i++) {
        g_autofree char *alias = g_strdup_printf("b%zu", i);
        const struct json *block = json_get(data, alias);
        struct block_header header = {0};
        if (!graphql_u64(json_get(block, "header"), "time", &header.time, error) ||
            (heights[i] != 0 &&
             !graphql_b256(block, "id", &header.id, error))) // BHSH of 0 is zeros
            return false;
        json_begin_object(writer, NULL);
        json_put_u64(writer, "height", heights[i]);
        json_put_hex(writer, "id", header.id.bytes, sizeof header.id.bytes);
        json_put_u64(writer, "time", header.time);
        json_end_object(writer);
    }
    return data != NULL;
}

static bool write_block(struct fetcher *fetcher, const GArray *heights, GError **error)
{
    if (heights->len > FETCH_MAX_OLD_BLOCKS)
        return error_fail(error, "the block reads the headers of %u others, past the limit of %d",
                          heights->len, FETCH_MAX_OLD_BLOCKS);
    const struct block_context *block = &fetcher->block;
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_writer) writer = json_writer_create(text);
    json_begin_object(writer, NULL);
    json_put_u64(writer, "height", block->height);
    json_put_u64(writer, "time", block->time);
    json_put_hex(writer, "coinbase", block->coinbase.bytes, sizeof block->coinbase.bytes);
    json_put_u64(writer, "gas_price", block->gas_price);
    json_begin_array(writer, "history");
    for (guint i = 0; i < heights->len; i += BLOCKS_PER_QUERY)
        if (!fetch_old_blocks(fetcher, &g_array_index(heights, uint64_t, i),
                              MIN(heights->len - i, BLOCKS_PER_QUERY), writer, error))
            return false;
    json_end_array(writer);
    json_end_object(writer);
    fetcher->replay->height = block->height;
    fetcher->replay->block = g_bytes_new(text->str, text->len);
    return true;
}

static bool take_results(struct fetcher *fetcher, const struct json *reads,
                         const struct json *receipts, GError **error)
{
    if (!receipts || receipts->type != JSON_ARRAY)
        return error_fail(error, "the node's reply has no receipts");
    fetcher->replay->receipts = replay_json_text(receipts);
    g_autoptr(GArray) heights = g_array_new(false, false, sizeof(uint64_t));
    fetcher->replay->state = reads_to_state(reads, heights, error);
    return fetcher->replay->state && write_block(fetcher, heights, error);
}

// Returns its status, which has the block's height and the receipts.
static const struct json *fetch_status(struct fetcher *fetcher, const char *id, GError **error)
{
    struct node *node = fetcher->node;
    launch_report(fetcher->context, LAUNCH_PROGRESS, "Fetching the transaction");
    g_autofree char *receipt = receipts_selection();
    const struct json *data = node_query(
        node, error,
        "transaction(id:\"0x%s\"){isScript status{__typename ...on SqueezedOutStatus{reason} "
        "...on SuccessStatus{blockHeight receipts{%s}} ...on FailureStatus{blockHeight "
        "receipts{%s}}}}",
        id, receipt, receipt);
    if (!data)
        return NULL;
    const struct json *transaction = json_get(data, "transaction");
    const struct json *status = json_get(transaction, "status");
    const char *reason = json_string(json_get(status, "reason"));
    if (json_is_absent(transaction))
        return error_null(error, "%s does not know the transaction 0x%s", node_name(node), id);
    if (!json_is_true(json_get(transaction, "isScript")))
        return error_null(error, "0x%s is not a script transaction, so it ran no script to replay",
                          id);
    if (reason)
        return error_null(error, "%s dropped the transaction without running it: %s",
                          node_name(node), node_quote(node, reason));
    if (!json_get(status, "blockHeight"))
        return error_null(error, "the transaction 0x%s is not in a block yet", id);
    return status;
}

// Keeps the replay's transaction, and those before it.
static bool split_transactions(struct fetcher *fetcher, const struct json *transactions,
                               GError **error)
{
    struct replay *replay = fetcher->replay;
    JSON_FOR_EACH (transaction, transactions) {
        struct b256 id;
        GBytes *bytes = graphql_b256(transaction, "id", &id, error)
                            ? graphql_bytes(transaction, "rawPayload", error)
                            : NULL;
        if (!bytes)
            return false;
        if (b256_equal(&id, &replay->id)) {
            replay->tx = bytes;
            return true;
        }
        g_ptr_array_add(replay->earlier, bytes);
    }
    return error_fail(error,
                      "block %" PRIu64 " does not hold the transaction, though the node says so",
                      fetcher->block.height);
}

static const struct json *fetch_block_reads(struct fetcher *fetcher, GError **error)
{
    struct node *node = fetcher->node;
    uint64_t height = fetcher->block.height;
    launch_report(fetcher->context, LAUNCH_PROGRESS, "Fetching the state that the block read");
    g_autoptr(GError) failure = NULL;
    const struct json *data = node_query(
        node, &failure, "storageReadReplay(height:\"%" PRIu64 "\"){" READS_SELECTION "}", height);
    if (data)
        return data;
    if (g_regex_match_simple("histor", node_refusal(node), G_REGEX_CASELESS, 0))
        return error_null(error,
                          "%s has no history for block %" PRIu64
                          ": replay needs a node that ran with "
                          "--historical-execution (it says: %s)",
                          node_name(node), height, node_refusal(node));
    g_propagate_error(error, g_steal_pointer(&failure));
    return NULL;
}

static bool gather_executed(struct fetcher *fetcher, GError **error)
{
    g_autofree char *id = text_hex(fetcher->replay->id.bytes, sizeof(struct b256));
    const struct json *status =
        check_version(fetcher, error) ? fetch_status(fetcher, id, error) : NULL;
    uint64_t height = 0;
    if (!status || !graphql_u64(status, "blockHeight", &height, error))
        return false;

    launch_report(fetcher->context, LAUNCH_PROGRESS, "Fetching block %" PRIu64, height);
    const struct json *data = node_query(fetcher->node, error,
                                         "block(height:\"%" PRIu64 "\"){" HEADER_SELECTION
                                         " transactions{id rawPayload " MINT_SELECTION "}}",
                                         height);
    const struct json *block = json_get(data, "block");
    if (!data || !read_block(fetcher, block, error) ||
        !split_transactions(fetcher, json_get(block, "transactions"), error) ||
        !fetch_parameters(fetcher, json_get(block, "header"), error))
        return false;
    data = fetch_block_reads(fetcher, error);
    return data && take_results(fetcher, json_get(data, "storageReadReplay"),
                                json_get(status, "receipts"), error);
}

struct replay *fetch_executed(struct node *node, const struct b256 *id,
                              const struct launch_context *context, GError **error)
{
    g_autoptr(replay) fetched = replay_create();
    fetched->id = *id;
    struct fetcher fetcher = {.node = node, .context = context, .replay = fetched};
    return gather_executed(&fetcher, error) ? g_steal_pointer(&fetched) : NULL;
}

// Coins and signatures go unchecked, so that the transaction need not be funded or signed yet.
static const struct json *query_dry_run(struct fetcher *fetcher, GError **error)
{
    GBytes *tx = fetcher->replay->tx;
    g_autofree char *payload = text_hex(tx_bytes_data(tx), tx_bytes_size(tx));
    g_autofree char *receipt = receipts_selection();
    return node_query(
        fetcher->node, error,
        "dryRunRecordStorageReads(txs:[\"0x%s\"] utxoValidation:false gasPrice:\"%" PRIu64 "\")"
        "{txStatuses{receipts{%s}} storageReads{" READS_SELECTION "}}",
        payload, fetcher->block.gas_price, receipt);
}

// A node makes a dry run in the block after its latest, at the time of the latest, and with no
// coinbase.
static bool gather_dry_run(struct fetcher *fetcher, const struct tx *tx, GError **error)
{
    if (!check_version(fetcher, error))
        return false;
    launch_report(fetcher->context, LAUNCH_PROGRESS, "Fetching the latest block");
    const struct json *data =
        node_query(fetcher->node, error,
                   "chain{latestBlock{" HEADER_SELECTION " transactions{" MINT_SELECTION "}}}");
    const struct json *block = json_get(json_get(data, "chain"), "latestBlock");
    if (!data || !read_block(fetcher, block, error) ||
        !fetch_parameters(fetcher, json_get(block, "header"), error))
        return false;
    fetcher->block.height++;
    fetcher->block.coinbase = (struct b256){0};
    fetcher->replay->id = tx_id(tx, fetcher->chain.chain_id);

    launch_report(fetcher->context, LAUNCH_PROGRESS, "Fetching the state that a dry run reads");
    g_autoptr(GError) failure = NULL;
    data = query_dry_run(fetcher, &failure);
    if (!data && fetcher->block.gas_price > 0 &&
        strstr(node_refusal(fetcher->node), "InsufficientMaxFee")) {
        launch_report(fetcher->context, LAUNCH_NOTE,
                      "the transaction's max fee does not cover the gas price of %" PRIu64
                      ", so it runs at a price of 0",
                      fetcher->block.gas_price);
        fetcher->block.gas_price = 0;
        g_clear_error(&failure);
        data = query_dry_run(fetcher, &failure);
    }
    if (!data) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    const struct json *result = json_get(data, "dryRunRecordStorageReads");
    return take_results(fetcher, json_get(result, "storageReads"),
                        json_get(json_at(json_get(result, "txStatuses"), 0), "receipts"), error);
}

struct replay *fetch_dry_run(struct node *node, const struct tx *tx,
                             const struct launch_context *context, GError **error)
{
    g_autoptr(replay) fetched = replay_create();
    fetched->is_dry_run = true;
    fetched->tx = tx_encode(tx, NULL);
    struct fetcher fetcher = {.node = node, .context = context, .replay = fetched};
    return gather_dry_run(&fetcher, tx, error) ? g_steal_pointer(&fetched) : NULL;
}
