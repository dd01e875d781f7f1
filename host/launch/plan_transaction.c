// The run of a transaction: from a file, from a node, from the cache or from a saved replay.
#include "common/tx/b256_text.h"
#include "host/launch/draft.h"
#include "host/launch/planner.h"
#include "host/launch/replay_file.h"
#include "host/launch/what_if.h"
#include "host/node/block_cache.h"
#include "host/node/dry_run.h"
#include "host/node/fetch.h"

enum { STANDING_TIMEOUT_SECONDS = 3 }; // for a node that only has to confirm what is at hand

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

static bool check_replay_options(const struct launch_request *request, GError **error)
{
    return (!request->state && !request->chain) ||
           error_usage(error,
                       "a replay brings its own state and chain: leave out --state and --chain");
}

static bool check_request(const struct launch_request *request, GError **error)
{
    if (request->goal == LAUNCH_TESTS || request->test || request->filter)
        return error_fail(error, "%s is not a package or a debug object, so it has no tests",
                          request->program);
    if (request->block)
        return error_usage(error, "--block is for a call, a script or tests; --height changes "
                                  "the height that a transaction sees");
    return !(request->arguments && request->arguments[0]) ||
           error_usage(error, "a transaction holds its own arguments; an ABI is given with --abi");
}

// A test chain that is begun anew gives the same ids to transactions that meet another state. So
// a node that is at hand is asked whether it has this one in this block.
static bool ask_standing(const struct planner *planner, const char *url,
                         const struct replay *replay, enum standing *ret, GError **error)
{
    struct node_options options = {url, .timeout_seconds = STANDING_TIMEOUT_SECONDS};
    g_autoptr(node) source = node_create(&options, planner->context, error);
    if (!source)
        return false;
    g_autoptr(GError) doubt = NULL;
    *ret = fetch_standing(source, replay, &doubt);
    if (doubt)
        launch_report(planner->context, LAUNCH_NOTE, "going on without the node, as %s",
                      doubt->message);
    return true;
}

bool plan_transaction_id(struct planner *planner, const struct b256 *id, GError **error)
{
    const struct launch_context *context = planner->context;
    if (!check_request(planner->request, error) || !check_replay_options(planner->request, error))
        return false;
    const char *url = planner->request->node ?: launch_getenv(context, "FUEL_NODE_URL");
    g_autofree char *cache = block_cache_folder(context);
    g_autoptr(replay) found = block_cache_find(cache, id);
    enum standing standing = STANDING_UNKNOWN;
    if (found && url && !ask_standing(planner, url, found, &standing, error))
        return false;
    if (found && standing != STANDING_OTHER) {
        launch_report(context, LAUNCH_PROGRESS, "Taking block %" G_GUINT64_FORMAT " from the cache",
                      found->block.height);
        return plan_replay(planner, g_steal_pointer(&found), standing == STANDING_SAME ? url : NULL,
                           error);
    }
    if (!url)
        return error_usage(error, "a transaction id needs --node URL");
    g_autoptr(node) source = planner_connect(planner, url, error);
    struct replay *fetched = source ? fetch_executed(source, id, context, error) : NULL;
    if (!fetched)
        return false;
    block_cache_keep(cache, fetched);
    return plan_replay(planner, fetched, url, error);
}

static bool plan_saved(struct planner *planner, const struct json *document, GError **error)
{
    g_autoptr(replay) saved = replay_from_file(document, error);
    if (!saved)
        return false;
    // Nothing shows that a node has the state on which a dry run was once made.
    const char *url = saved->is_dry_run ? NULL : planner->request->node;
    enum standing standing = STANDING_UNKNOWN;
    if (url && !ask_standing(planner, url, saved, &standing, error))
        return false;
    if (standing == STANDING_OTHER)
        launch_report(planner->context, LAUNCH_NOTE,
                      "going on without the node, which has the transaction in another block");
    return plan_replay(planner, g_steal_pointer(&saved), standing == STANDING_SAME ? url : NULL,
                       error);
}

static bool begin_draft(const struct planner *planner, struct draft *draft, GError **error)
{
    const char *given = planner->request->sender;
    if (given && !what_if_read_sender(planner, given, &draft->sender, error))
        return false;
    bool is_named = given || draft_find_sender(draft->tx, &draft->sender);
    launch_report(planner->context, LAUNCH_NOTE,
                  "the transaction is not yet funded, so it gets gas and made-up coins of %s%s",
                  B256_TEXT(&draft->sender),
                  is_named ? "" : "; it names no sender, and --from ADDRESS gives one");
    draft_complete(draft);
    return true;
}

// Tries the draft, and says whether it has gained something that it lacked. A run that cannot be
// made is left to fail when it is made for good.
static bool amend_draft(const struct planner *planner, const struct draft *draft,
                        struct launch_inputs inputs)
{
    g_autoptr(arena) scratch = arena_create();
    g_autoptr(GBytes) tx = tx_encode(draft->tx, NULL);
    inputs.tx = tx;
    inputs.predicates = LAUNCH_PREDICATES_SKIP;
    const struct json *outcome = simulator_run(&inputs, planner->context, scratch, NULL);
    return outcome && draft_amend(draft, outcome);
}

static bool plan_local(struct planner *planner, struct tx *tx, GError **error)
{
    struct launch_inputs inputs = {.estimate_predicates = lacks_predicate_gas(tx)};
    struct chain_config chain;
    struct draft draft = {tx, .chain = &chain};
    bool is_draft = draft_is_incomplete(tx);
    if (!planner_read_world(planner, &inputs, &chain, error) ||
        (is_draft && !begin_draft(planner, &draft, error)))
        return false;
    for (int i = 0; is_draft && i < DRAFT_MAX_AMENDMENTS; i++)
        is_draft = amend_draft(planner, &draft, inputs);
    inputs.tx = planner_keep(planner, tx_encode(tx, NULL));
    struct b256 id = tx_id(tx, chain.chain_id);
    planner_add_transaction(planner, LAUNCH_RUN_TRANSACTION, &id, &inputs);
    return true;
}

// An amended draft gets further, and reads state that the node has not yet told.
static bool fetch_draft(const struct planner *planner, struct dry_run *run, struct tx *tx,
                        GError **error)
{
    struct chain_config chain;
    struct draft draft = {tx, &chain, .gas_price = run->replay->block.gas_price};
    if (!replay_read_chain(run->replay, &chain, error) || !begin_draft(planner, &draft, error))
        return false;
    for (int i = 0; dry_run_fetch(run, tx, error); i++) {
        g_autoptr(arena) scratch = arena_create();
        if (i == DRAFT_MAX_AMENDMENTS ||
            !amend_draft(planner, &draft, plan_replay_inputs(scratch, run->replay)))
            return true;
    }
    return false;
}

static bool plan_unsent(struct planner *planner, struct tx *tx, GError **error)
{
    const char *url = planner->request->node;
    g_autoptr(node) source =
        check_replay_options(planner->request, error) ? planner_connect(planner, url, error) : NULL;
    g_autoptr(replay) fetched = replay_create();
    struct dry_run run = {source, planner->context, .replay = fetched};
    return source && dry_run_begin(&run, error) &&
           (draft_is_incomplete(tx) ? fetch_draft(planner, &run, tx, error)
                                    : dry_run_fetch(&run, tx, error)) &&
           plan_replay(planner, g_steal_pointer(&fetched), url, error);
}

bool plan_transaction_file(struct planner *planner, const char *path, GError **error)
{
    const struct launch_request *request = planner->request;
    GBytes *content = planner_read(planner, path, error);
    if (!content || !check_request(request, error))
        return false;

    const struct json *document = replay_parse_text(planner->arena, content, NULL);
    if (replay_is_file(document))
        return check_replay_options(request, error) &&
               (plan_saved(planner, document, error) || error_prefix(error, "%s: ", path));

    g_autoptr(tx) parsed = tx_parse(tx_bytes_data(content), tx_bytes_size(content), error);
    if (!parsed)
        return error_prefix(error,
                            "%s is not a debug object, a saved replay or a transaction: ", path);
    if (!planner_check_script(parsed, error))
        return error_prefix(error, "%s: ", path);
    planner->has_drafted = draft_is_incomplete(parsed);
    return request->node ? plan_unsent(planner, parsed, error) : plan_local(planner, parsed, error);
}
