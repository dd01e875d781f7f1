#include "host/node/block_reply.h"

#include <inttypes.h>

#include "common/tx/tx.h"
#include "host/node/graphql.h"
#include "host/node/receipts.h"

char *block_reply_selection(void)
{
    g_autofree char *receipt = receipts_selection();
    return g_strdup_printf("id " BLOCK_REPLY_HEADER " transactions{id rawPayload " BLOCK_REPLY_MINT
                           " status{__typename ...on SuccessStatus{totalFee receipts{%s}} "
                           "...on FailureStatus{totalFee receipts{%s}}}}",
                           receipt, receipt);
}

// A block's last transaction pays its fees to the coinbase. The first block has none.
bool block_reply_read_context(const struct json *block, struct block_context *context,
                              GError **error)
{
    const struct json *header = json_get(block, "header");
    const struct json *transactions = json_get(block, "transactions");
    uint64_t count = 0;
    if (!graphql_u64(header, "height", &context->height, error) ||
        !graphql_u64(header, "time", &context->time, error) ||
        !graphql_u64(header, "transactionsCount", &count, error))
        return false;
    if (!transactions || transactions->type != JSON_ARRAY || json_count(transactions) != count)
        return error_fail(error,
                          "the node sent a paged or partial reply: not all %" PRIu64
                          " transactions of block %" PRIu64,
                          count, context->height);
    const struct json *mint = json_at(transactions, count - 1);
    return !json_is_true(json_get(mint, "isMint")) ||
           (graphql_u64(mint, "mintGasPrice", &context->gas_price, error) &&
            graphql_b256(json_get(mint, "inputContract"), "contractId", &context->coinbase, error));
}

static const struct json *receipts_of(const struct json *transaction)
{
    return json_get(json_get(transaction, "status"), "receipts");
}

static const struct json *find(const struct json *block, const struct b256 *id)
{
    JSON_FOR_EACH (transaction, json_get(block, "transactions")) {
        struct b256 listed;
        if (graphql_b256(transaction, "id", &listed, NULL) && b256_equal(&listed, id))
            return receipts_of(transaction) ? transaction : NULL;
    }
    return NULL;
}

bool block_reply_has(const struct json *block, const struct b256 *id)
{
    return find(block, id) != NULL;
}

// The API does not say which transactions were forced in from layer 1. But gas is never free at a
// price above 0, so they are those whose whole fee is their tip.
static bool paid_no_gas(const struct json *transaction, GBytes *bytes)
{
    uint64_t fee = 0;
    g_autoptr(tx) decoded = tx_decode(tx_bytes_data(bytes), tx_bytes_size(bytes), NULL);
    return decoded && decoded->kind == TX_SCRIPT &&
           graphql_u64(json_get(transaction, "status"), "totalFee", &fee, NULL) &&
           fee == decoded->policies[POLICY_TIP];
}

static void add_earlier(struct replay *replay, const struct json *transaction, GBytes *bytes)
{
    const char *status = json_string(json_get(json_get(transaction, "status"), "__typename"));
    if (!receipts_of(transaction))
        g_clear_pointer(&replay->failed, g_array_unref);
    else if (replay->failed && g_strcmp0(status, "FailureStatus") == 0)
        g_array_append_val(replay->failed, replay->earlier->len);
    g_ptr_array_add(replay->earlier, bytes);
}

bool block_reply_select(const struct json *block, struct replay *replay, GError **error)
{
    const struct json *wanted = find(block, &replay->id);
    replay->failed = g_array_new(false, false, sizeof(guint));
    JSON_FOR_EACH (transaction, wanted ? json_get(block, "transactions") : NULL) {
        GBytes *bytes = graphql_bytes(transaction, "rawPayload", error);
        if (!bytes)
            return false;
        if (replay->block.gas_price > 0 && paid_no_gas(transaction, bytes))
            replay->forced = replay->earlier->len + 1;
        if (transaction == wanted) {
            replay->tx = bytes;
            replay->receipts = replay_json_text(receipts_of(transaction));
            return true;
        }
        add_earlier(replay, transaction, bytes);
    }
    return error_fail(error,
                      "block %" PRIu64 " does not hold the transaction, though the node says so",
                      replay->block.height);
}
