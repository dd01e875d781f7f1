// The run of a transaction: from a file, from a node, or from a saved replay.
#include "common/text.h"
#include "common/tx/chain.h"
#include "common/tx/tx_json.h"
#include "host/launch/node/fetch.h"
#include "host/launch/node/receipts.h"
#include "host/launch/planner.h"
#include "host/launch/replay_file.h"
#include "host/object/object.h"

// A transaction that has not been sent may not know its predicates' gas yet.
static bool lacks_predicate_gas(const struct tx *tx)
{
    for (guint i = 0; i < tx->inputs->len; i++) {
        const struct tx_input *input = tx_input(tx, i);
        if (tx_bytes_size(input->predicate) > 0 && input->predicate_gas_used == 0)
            return true;
    }
    return false;
}

static bool check_is_script(const struct tx *tx, GError **error)
{
    return tx->kind == TX_SCRIPT ||
           error_fail(error, "it is not a script transaction, so it runs no script");
}

static const struct launch_run *add_run(struct planner *planner, enum launch_run_kind kind,
                                        const struct b256 *id, const struct launch_inputs *inputs)
{
    g_autofree char *digits = text_hex(id->bytes, sizeof id->bytes);
    struct launch_run run = {
        .kind = kind,
        .name = arena_printf(planner->arena, "0x%s", digits),
        .inputs = arena_copy(planner->arena, inputs, sizeof *inputs),
    };
    g_array_append_val(planner->runs, run);
    return &g_array_index(planner->runs, struct launch_run, planner->runs->len - 1);
}

static const struct json *parse_json(struct arena *arena, GBytes *text, GError **error)
{
    return json_parse(arena, (const char *)tx_bytes_data(text), tx_bytes_size(text), error);
}

static GArray *read_our_receipts(const struct json *outcome, GError **error)
{
    g_autoptr(GArray) receipts = receipt_array_create();
    JSON_FOR_EACH (item, json_get(outcome, "receipts")) {
        struct receipt receipt;
        if (!receipt_from_json(item, &receipt, error))
            return NULL;
        g_array_append_val(receipts, receipt);
    }
    return g_steal_pointer(&receipts);
}

static char *describe_refusal(const struct json *outcome)
{
    JSON_FOR_EACH (predicate, json_get(outcome, "predicates")) {
        uint64_t input = 0;
        json_u64(json_get(predicate, "input"), &input);
        const char *reason = json_string(json_get(predicate, "error"));
        if (reason)
            return g_strdup_printf(
                "the predicate of input %u fails here (%s), and the node ran the script",
                (unsigned)input, reason);
    }
    return NULL;
}

// Runs it once with no debugger, so that every front end hears of a difference before it starts.
static bool compare_with_node(struct planner *planner, const struct launch_run *run,
                              struct replay *replay, GError **error)
{
    g_autoptr(arena) scratch = arena_create();
    const struct json *listed = parse_json(scratch, replay->receipts, error);
    g_autoptr(GArray) nodes = listed ? receipts_from_graphql(listed, error) : NULL;
    const struct json *outcome =
        nodes ? simulator_run(run, planner->context, scratch, error) : NULL;
    g_autoptr(GArray) ours = outcome ? read_our_receipts(outcome, error) : NULL;
    if (!ours)
        return false;
    replay->receipt_count = nodes->len;
    replay->difference = describe_refusal(outcome);
    if (!replay->difference)
        replay->difference = receipts_compare(ours, nodes);
    if (replay->difference)
        launch_report(planner->context, LAUNCH_NOTE, "the receipts differ from the node's: %s",
                      replay->difference);
    return true;
}

// What the user gives for a contract comes before what a saved replay has for it.
static bool add_saved_sources(struct planner *planner, const struct replay *replay, GError **error)
{
    for (guint i = 0; i < replay->objects->len; i++) {
        struct model *model =
            object_decode(replay->objects->pdata[i], "an object of the replay", error);
        if (!model)
            return false;
        planner_keep_model(planner, model);
    }
    for (guint i = 0; i < replay->abis->len; i++)
        if (!planner_add_abi(planner, g_array_index(replay->abis, struct given_abi, i), error))
            return false;
    return true;
}

// NULL if there are none.
static GBytes *list_in_hex(const GPtrArray *transactions)
{
    if (transactions->len == 0)
        return NULL;
    GString *lines = g_string_new(NULL);
    for (guint i = 0; i < transactions->len; i++) {
        GBytes *bytes = transactions->pdata[i];
        text_append_hex(lines, tx_bytes_data(bytes), tx_bytes_size(bytes));
        g_string_append_c(lines, '\n');
    }
    return g_string_free_to_bytes(lines);
}

// Takes the replay, which may be NULL after an error.
static bool plan_replay(struct planner *planner, struct replay *replay, GError **error)
{
    if (!replay)
        return false;
    planner->plan.replay = arena_adopt(planner->arena, replay, (GDestroyNotify)replay_destroy);
    g_autoptr(tx) decoded = tx_decode(tx_bytes_data(replay->tx), tx_bytes_size(replay->tx), error);
    if (!decoded || !check_is_script(decoded, error))
        return error_prefix(error, "the replay's transaction: ");
    struct launch_inputs inputs = {
        .tx = replay->tx,
        .state = replay->state,
        .chain = replay->chain,
        .block = replay->block,
        .earlier = planner_keep(planner, list_in_hex(replay->earlier)),
        .estimate_predicates = replay->is_dry_run && lacks_predicate_gas(decoded),
    };
    return add_saved_sources(planner, replay, error) &&
           compare_with_node(planner, add_run(planner, LAUNCH_RUN_REPLAY, &replay->id, &inputs),
                             replay, error);
}

static bool check_replay_options(const struct launch_request *request, GError **error)
{
    return (!request->state && !request->chain) ||
           error_usage(error,
                       "a replay brings its own state and chain: leave out --state and --chain");
}

static struct node *connect_to(struct planner *planner, const char *url, GError **error)
{
    if (!check_replay_options(planner->request, error))
        return NULL;
    return node_create(url, planner->request->node_timeout, planner->context, error);
}

static bool check_request(const struct launch_request *request, GError **error)
{
    if (request->goal == LAUNCH_TESTS || request->test || request->filter)
        return error_fail(error, "%s is not a package or a debug object, so it has no tests",
                          request->program);
    return !(request->arguments && request->arguments[0]) ||
           error_usage(error, "a transaction holds its own arguments; an ABI is given with --abi");
}

bool plan_transaction_id(struct planner *planner, const struct b256 *id, GError **error)
{
    if (!check_request(planner->request, error))
        return false;
    const char *url = planner->request->node ? planner->request->node
                                             : launch_getenv(planner->context, "FUEL_NODE_URL");
    if (!url)
        return error_usage(error, "a transaction id needs --node URL");
    g_autoptr(node) source = connect_to(planner, url, error);
    return source &&
           plan_replay(planner, fetch_executed(source, id, planner->context, error), error);
}

static bool plan_local(struct planner *planner, const struct tx *tx, GError **error)
{
    struct launch_inputs inputs = {
        .tx = planner_keep(planner, tx_encode(tx, NULL)),
        .estimate_predicates = lacks_predicate_gas(tx),
    };
    struct chain_config chain;
    if (!planner_read_world(planner, &inputs, &chain, error))
        return false;
    struct b256 id = tx_id(tx, chain.chain_id);
    add_run(planner, LAUNCH_RUN_TRANSACTION, &id, &inputs);
    return true;
}

bool plan_transaction_file(struct planner *planner, const char *path, GError **error)
{
    const struct launch_request *request = planner->request;
    GBytes *content = planner_read(planner, path, error);
    if (!content || !check_request(request, error))
        return false;

    const struct json *document = parse_json(planner->arena, content, NULL);
    if (replay_is_file(document))
        return check_replay_options(request, error) &&
               (plan_replay(planner, replay_from_file(document, error), error) ||
                error_prefix(error, "%s: ", path));

    g_autoptr(tx) parsed = tx_parse(tx_bytes_data(content), tx_bytes_size(content), error);
    if (!parsed)
        return error_prefix(error,
                            "%s is not a debug object, a saved replay or a transaction: ", path);
    if (!check_is_script(parsed, error))
        return error_prefix(error, "%s: ", path);
    if (!request->node)
        return plan_local(planner, parsed, error);
    g_autoptr(node) source = connect_to(planner, request->node, error);
    return source &&
           plan_replay(planner, fetch_dry_run(source, parsed, planner->context, error), error);
}
