#include "host/node/dry_run.h"

#include <inttypes.h>

#include "common/text.h"
#include "host/node/block_reply.h"
#include "host/node/graphql.h"
#include "host/node/receipts.h"

bool dry_run_begin(struct dry_run *run, GError **error)
{
    run->replay->is_dry_run = true;
    if (!world_greet(run->node, true, run->context, &run->facts, error))
        return false;
    launch_report(run->context, LAUNCH_PROGRESS, "Fetching the state that a dry run reads");
    const struct json *data =
        node_query(run->node, error, "chain{latestBlock{" BLOCK_REPLY_CONTEXT "}}");
    return data && world_follow_block(run->node, &run->facts, block_reply_latest(data), run->replay,
                                      &run->parameters_version, error);
}

// Coins and signatures go unchecked, so that the transaction need not be funded or signed yet. The
// latest block is asked for in the same query, since a busy chain makes one each second.
static const struct json *query(struct dry_run *run, struct reads **reads_ret, GError **error)
{
    const struct replay *replay = run->replay;
    g_autofree char *payload = text_hex(tx_bytes_data(replay->tx), tx_bytes_size(replay->tx));
    g_autofree char *receipt = receipts_selection();
    g_autofree char *selection = g_strdup_printf(
        "chain{latestBlock{" BLOCK_REPLY_HEADER "}} dryRunRecordStorageReads(txs:[\"0x%s\"] "
        "utxoValidation:false gasPrice:\"%" PRIu64 "\"){txStatuses{receipts{%s}} "
        "storageReads{" READS_SELECTION "}}",
        payload, replay->block.gas_price, receipt);
    return node_query_reads(run->node, selection, reads_ret, error);
}

static const struct json *query_at_a_price_it_covers(struct dry_run *run, struct reads **reads_ret,
                                                     GError **error)
{
    struct block_context *block = &run->replay->block;
    g_autoptr(GError) failure = NULL;
    const struct json *data = query(run, reads_ret, &failure);
    if (data)
        return data;
    if (block->gas_price == 0 || !node_refused_with(run->node, "InsufficientMaxFee"))
        return error_null(error, "%s", failure->message);
    launch_report(run->context, LAUNCH_NOTE,
                  "the transaction's max fee does not cover the gas price of %" PRIu64
                  ", so it runs at a price of 0",
                  block->gas_price);
    block->gas_price = 0;
    return query(run, reads_ret, error);
}

// A dry run takes the newest parameters, which after an upgrade no block has used yet.
static bool follow_upgrade(struct dry_run *run, const struct reads *reads,
                           const struct json *header, GError **error)
{
    if (!reads->has_parameters_version || reads->parameters_version == run->parameters_version)
        return true;
    run->parameters_version = reads->parameters_version;
    return world_fetch_parameters(run->node, &run->facts, run->parameters_version, header,
                                  run->replay, error);
}

// A node makes a dry run in the block after its latest, at the time of the latest, and with no
// coinbase.
bool dry_run_fetch(struct dry_run *run, const struct tx *tx, GError **error)
{
    struct replay *replay = run->replay;
    g_bytes_unref(replay->tx);
    replay->tx = tx_encode(tx, NULL);
    g_autoptr(reads) found = NULL;
    const struct json *data = query_at_a_price_it_covers(run, &found, error);
    const struct json *header = json_get(block_reply_latest(data), "header");
    if (!data || !graphql_u64(header, "height", &replay->block.height, error) ||
        !graphql_u64(header, "time", &replay->block.time, error) ||
        !follow_upgrade(run, found, header, error))
        return false;
    replay->block.height++;
    replay->block.coinbase = (struct b256){0};

    const struct json *result = json_get(data, "dryRunRecordStorageReads");
    const struct json *receipts = json_get(json_at(json_get(result, "txStatuses"), 0), "receipts");
    if (!receipts)
        return error_fail(error, "the node's reply has no receipts");
    g_bytes_unref(replay->receipts);
    replay->receipts = replay_json_text(receipts);
    struct chain_config chain;
    if (!replay_read_chain(replay, &chain, error))
        return false;
    replay->id = tx_id(tx, chain.chain_id);
    return world_take_reads(run->node, json_get(result, "storageReads"), found, replay, error);
}
