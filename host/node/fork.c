#include "host/node/fork.h"

#include <inttypes.h>

#include "common/text.h"
#include "common/tx/state_merge.h"
#include "host/node/block_reply.h"
#include "host/node/graphql.h"
#include "host/node/world.h"

#define BLOCK_SELECTION "{" BLOCK_REPLY_CONTEXT "}"
#define NO_HISTORY "histor"

// A transfer with no output would end the dry run before the rest of its reads.
enum { SPARE_OUTPUTS = 8 };

// The reply lists the code twice for each call, so after many it is quicker to ask for single
// slots.
enum { MAX_EARLIER_SCRIPTS = 8 };

static const struct json *fetch_latest(struct node *node, GError **error)
{
    const struct json *data = node_query(node, error, "chain{latestBlock" BLOCK_SELECTION "}");
    const struct json *block = block_reply_latest(data);
    return block || !data ? block : error_null(error, "the node's reply has no latest block");
}

// The question about a slot shows at once whether the node has the state of that time.
static const struct json *fetch_past(struct node *node, uint64_t height, GError **error)
{
    const struct json *data = node_query(
        node, error, "block(height:\"%" PRIu64 "\")" BLOCK_SELECTION " chain{latestBlock{height}}",
        height);
    uint64_t latest = 0;
    if (!data || !graphql_u64(block_reply_latest(data), "height", &latest, error))
        return NULL;
    if (json_is_absent(json_get(data, "block")))
        return error_null(error, "%s has no block %" PRIu64 ": its latest is %" PRIu64,
                          node_name(node), height, latest);
    g_autoptr(GError) failure = NULL;
    if (node_query(node, &failure,
                   "contractSlotValues(contractId:\"0x%064d\" blockHeight:\"%" PRIu64
                   "\" storageSlots:[]){key}",
                   0, height))
        return json_get(data, "block");
    if (!node_refused_with(node, NO_HISTORY))
        return error_null(error, "%s", failure->message);
    return error_null(error, "%s cannot tell the state after block %" PRIu64 ": it %s",
                      node_name(node), height,
                      node_refused_with(node, "historical-execution")
                          ? "runs without --historical-execution. Leave out --block for its latest"
                          : "no longer has it. Use an archive node, or a later block");
}

struct replay *fork_open(struct node *node, const uint64_t *height,
                         const struct launch_context *context, GError **error)
{
    struct node_facts facts;
    if (!world_greet(node, true, context, &facts, error))
        return NULL;
    const struct json *block =
        height ? fetch_past(node, *height, error) : fetch_latest(node, error);
    g_autoptr(replay) world = replay_create();
    if (!block || !world_follow_block(node, &facts, block, world, &(uint64_t){0}, error))
        return NULL;
    world->block.height++;
    world->block.coinbase = (struct b256){0}; // as in the node's own dry runs
    world->block.history = g_array_new(false, false, sizeof(struct block_header));
    world->state = chain_state_create();
    chain_state_make_partial(world->state);
    return g_steal_pointer(&world);
}

// The made-up coins of one transaction must not be those of another.
static void append_transaction(GString *out, struct tx *tx, guint number)
{
    for (guint i = 0; i < tx->inputs->len; i++)
        tx_input(tx, i)->utxo_output_index = number & UINT16_MAX;
    g_autoptr(GBytes) bytes = tx_encode(tx, NULL);
    g_string_append(out, "\"0x");
    text_append_hex(out, tx_bytes_data(bytes), tx_bytes_size(bytes));
    g_string_append(out, "\" ");
}

// A node takes no more gas in one dry run than in one block, so the earlier scripts get only what
// they need, and the last gets the rest of what one transaction may have.
static char *list_transactions(const struct fork_hint *hint, const struct chain_config *chain)
{
    g_autoptr(GPtrArray) earlier = g_ptr_array_new();
    for (const struct fork_hint *it = hint->earlier; it; it = it->earlier)
        g_ptr_array_add(earlier, (void *)it);
    GString *list = g_string_new(NULL);
    uint64_t used = 0;
    for (guint i = earlier->len; i-- > 0;) {
        const struct fork_hint *it = earlier->pdata[i];
        g_autoptr(tx) copy = tx_copy(it->tx);
        copy->script_gas_limit = it->gas;
        // A deployment pays for its bytes twice more: for their hash, and for the room they take.
        used += tx_max_gas(copy, chain) * (copy->kind == TX_CREATE ? 3 : 1);
        append_transaction(list, copy, i + 1);
    }
    g_autoptr(tx) last = tx_copy(hint->tx);
    for (int i = 0; i < SPARE_OUTPUTS && last->outputs->len < chain->max_outputs; i++)
        g_array_append_val(last->outputs, ((struct tx_output){.kind = OUTPUT_VARIABLE}));
    last->script_gas_limit = 0;
    used += tx_max_gas(last, chain);
    last->script_gas_limit = chain->max_gas_per_tx - MIN(used, chain->max_gas_per_tx);
    append_transaction(list, last, 0);
    return g_string_free(list, false);
}

static struct reads *dry_run(struct node *node, const char *transactions, const uint64_t *height,
                             GError **error)
{
    g_autofree char *pin = height ? g_strdup_printf(" blockHeight:\"%" PRIu64 "\"", *height) : NULL;
    g_autofree char *selection =
        g_strdup_printf("dryRunRecordStorageReads(txs:[%s] utxoValidation:false gasPrice:\"0\"%s)"
                        "{storageReads{" READS_SELECTION "}}",
                        transactions, pin ?: "");
    struct reads *reads = NULL;
    return node_query_reads(node, selection, &reads, error) ? reads : NULL;
}

bool fork_has_contract(struct node *node, const struct replay *world, const struct b256 *id,
                       bool *ret, GError **error)
{
    struct chain_config chain;
    if (!replay_read_chain(world, &chain, error))
        return false;
    g_autoptr(GBytes) script = g_bytes_new(NULL, 0);
    g_autoptr(tx) probe = tx_create_for_test(script, NULL, id, 1, &chain);
    g_autofree char *transactions = list_transactions(&(struct fork_hint){.tx = probe}, &chain);
    g_autoptr(GError) failure = NULL;
    g_autoptr(reads) found = dry_run(node, transactions, &world->block.height, &failure);
    if (!found && !node_refused_with(node, "ContractDoesNotExist"))
        return error_fail(error, "%s", failure->message);
    *ret = found != NULL;
    return true;
}

static bool is_too_long(const struct fork_hint *hint)
{
    unsigned scripts = 0;
    for (hint = hint->earlier; hint && scripts <= MAX_EARLIER_SCRIPTS; hint = hint->earlier)
        scripts += hint->tx->kind == TX_SCRIPT;
    return scripts > MAX_EARLIER_SCRIPTS;
}

bool fork_prefetch(struct node *node, struct replay *world, const struct fork_hint *hint,
                   enum fork_history *history, GError **error)
{
    bool has_history = *history == FORK_HISTORY_NEEDED || *history == FORK_HISTORY_KEPT;
    if (!hint->tx || (has_history && is_too_long(hint)))
        return true;
    struct chain_config chain;
    if (!replay_read_chain(world, &chain, error))
        return false;
    g_autofree char *transactions = list_transactions(hint, &chain);
    g_autoptr(reads) found = NULL;
    if (*history != FORK_HISTORY_LACKING) {
        found = dry_run(node, transactions, &world->block.height, error);
        if (!found && (*history == FORK_HISTORY_NEEDED || !node_refused_with(node, NO_HISTORY)))
            return false;
        if (found && *history == FORK_HISTORY_WANTED)
            *history = FORK_HISTORY_KEPT;
    }
    if (!found) {
        g_clear_error(error);
        *history = FORK_HISTORY_LACKING;
        found = dry_run(node, transactions, NULL, error);
    }
    return found && (chain_state_merge(world->state, found->state) ||
                     error_fail(error,
                                "the chain's state has changed since block %" PRIu64
                                ", and the node keeps no history: start again",
                                world->block.height - 1));
}
