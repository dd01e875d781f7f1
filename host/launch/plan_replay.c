// The run of a transaction for which a node gave receipts. It is tried once with no debugger, so
// that every front end hears of a difference before it starts.
#include <inttypes.h>

#include "common/text.h"
#include "common/tx/b256_text.h"
#include "common/tx/state_pack.h"
#include "common/tx/tx_json.h"
#include "host/launch/planner.h"
#include "host/launch/stage.h"
#include "host/node/block_cache.h"
#include "host/node/informant.h"
#include "host/node/receipts.h"
#include "host/object/object.h"

// A run under the rules of one release.
struct rerun {
    struct arena *arena;
    struct launch_inputs inputs;
    const struct json *outcome;
    const char *difference;
};

static void rerun_destroy(struct rerun *rerun)
{
    if (rerun)
        arena_destroy(rerun->arena);
}
AUTOPTR(rerun, rerun_destroy)

struct launch_inputs plan_replay_inputs(struct arena *arena, const struct replay *replay)
{
    struct launch_inputs inputs = {
        .tx = replay->tx, .chain = replay->chain, .release = replay->rules[0]};
    stage_write_world(&inputs, state_pack_whole(replay->state), &replay->block, arena);
    return inputs;
}

// One that failed on the node changed nothing there, and so is not run.
static GBytes *list_earlier(const struct replay *replay, uint64_t *forced_ret)
{
    GString *lines = g_string_new(NULL);
    const GArray *failed = replay->failed;
    for (guint i = 0, passed = 0; i < replay->earlier->len; i++) {
        if (failed && passed < failed->len && g_array_index(failed, guint, passed) == i) {
            passed++;
            continue;
        }
        GBytes *bytes = replay->earlier->pdata[i];
        text_append_hex(lines, tx_bytes_data(bytes), tx_bytes_size(bytes));
        g_string_append_c(lines, '\n');
        *forced_ret += i < replay->forced;
    }
    return g_string_free_to_bytes(lines);
}

// Every later run starts from the state that this leaves.
static bool apply_earlier(struct rerun *rerun, const struct replay *replay,
                          const struct launch_context *context, GError **error)
{
    struct launch_inputs inputs = rerun->inputs;
    inputs.forced = 0;
    g_autoptr(GBytes) earlier = inputs.earlier = list_earlier(replay, &inputs.forced);
    if (g_bytes_get_size(earlier) == 0)
        return true;
    g_autoptr(arena) scratch = arena_create();
    const struct json *result = simulator_apply(&inputs, context, scratch, error);
    const struct json *left = result ? json_need(result, "state", JSON_OBJECT, error) : NULL;
    g_autoptr(chain_state) state = left ? chain_state_from_json(left, error) : NULL;
    uint64_t failures = 0;
    if (!state || !json_need_u64(result, "failures", &failures, error))
        return false;
    rerun->inputs.state =
        arena_adopt(rerun->arena, state_pack_whole(state), (GDestroyNotify)g_ptr_array_unref);
    if (failures > 0 && replay->failed)
        rerun->difference = arena_printf(
            rerun->arena,
            "of the transactions before it that succeeded on the node, %" PRIu64 " failed here",
            failures);
    return true;
}

// A file of version 1 does not list what the node found unset. But the node recorded every read,
// so that is whatever its scripts read and the file lacks.
static bool recover_absent(struct rerun *rerun, const struct replay *replay,
                           const struct launch_context *context, GError **error)
{
    informant_assume_absent(rerun->inputs.informant, true);
    bool ok = apply_earlier(rerun, replay, context, error);
    struct launch_inputs script = rerun->inputs;
    script.predicates = LAUNCH_PREDICATES_SKIP;
    ok = ok && simulator_run(&script, context, rerun->arena, error);
    informant_assume_absent(rerun->inputs.informant, false);
    return ok;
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

struct predicate_verdict {
    uint64_t input, gas_used;
    const char *error;
};

static struct predicate_verdict read_verdict(const struct json *predicate)
{
    struct predicate_verdict verdict = {.error = json_string(json_get(predicate, "error"))};
    json_u64(json_get(predicate, "input"), &verdict.input);
    json_u64(json_get(predicate, "gas_used"), &verdict.gas_used);
    return verdict;
}

static bool compare(struct rerun *rerun, const struct replay *replay, const GArray *nodes,
                    GError **error)
{
    if (nodes->len == 0)
        return true;
    g_autoptr(GArray) ours = read_our_receipts(rerun->outcome, error);
    if (!ours)
        return false;
    JSON_FOR_EACH (predicate, json_get(rerun->outcome, "predicates")) {
        struct predicate_verdict verdict = read_verdict(predicate);
        if (verdict.error && replay->checked_predicates && !rerun->difference)
            rerun->difference = arena_printf(rerun->arena,
                                             "the predicate of input %" PRIu64
                                             " fails here (%s), and held on the node",
                                             verdict.input, verdict.error);
    }
    if (!rerun->difference)
        rerun->difference = arena_adopt(rerun->arena, receipts_compare(ours, nodes), g_free);
    return true;
}

struct experiment {
    const struct launch_context *context;
    struct replay *replay;
    struct launch_inputs inputs; // but for the release and the earlier transactions
    GArray *receipts;            // the node's
    bool is_version_1;
    bool needs_no_run; // there is nothing to find out
};

static struct rerun *try_release(const struct experiment *experiment,
                                 const struct vm_release *release, GError **error)
{
    struct arena *arena = arena_create();
    g_autoptr(rerun) tried = ARENA_NEW(arena, struct rerun, 1);
    *tried = (struct rerun){arena, .inputs = experiment->inputs};
    tried->inputs.release = release;
    if (experiment->needs_no_run)
        return g_steal_pointer(&tried);
    if (!(experiment->is_version_1 ? recover_absent : apply_earlier)(tried, experiment->replay,
                                                                     experiment->context, error))
        return NULL;
    tried->outcome = simulator_run(&tried->inputs, experiment->context, arena, error);
    return tried->outcome && compare(tried, experiment->replay, experiment->receipts, error)
               ? g_steal_pointer(&tried)
               : NULL;
}

// The less likely rules are taken only if they give the node's receipts and the likelier do not.
static struct rerun *find_rules(const struct experiment *experiment, GError **error)
{
    const struct vm_release *const *rules = experiment->replay->rules;
    g_autoptr(rerun) first = try_release(experiment, rules[0], error);
    g_autoptr(rerun) second =
        rules[1] && (!first || first->difference) ? try_release(experiment, rules[1], NULL) : NULL;
    if (!second || second->difference)
        return g_steal_pointer(&first);
    g_clear_error(error);
    return g_steal_pointer(&second);
}

// NULL if the predicate's own result is true.
static char *describe_rejection(const char *error)
{
    if (!error)
        return NULL;
    if (g_str_equal(error, panic_reason_name(PANIC_PREDICATE_RETURNED_NON_ONE)))
        return g_strdup("returned false");
    if (g_str_equal(error, panic_reason_name(PANIC_NOT_RECORDED)))
        return g_strdup("could not be run, as its blob is not recorded");
    return g_strdup_printf("failed with %s", error);
}

static void remark_on_predicate(struct replay *replay, const struct tx *tx,
                                struct predicate_verdict verdict)
{
    uint64_t declared =
        verdict.input < tx->inputs->len ? tx_input(tx, verdict.input)->predicate_gas_used : 0;
    g_autofree char *fault = describe_rejection(verdict.error);
    if (g_strcmp0(verdict.error, "InvalidOwner") == 0) {
        g_free(fault);
        fault = g_strdup("does not own its coin");
    } else {
        g_ptr_array_add(replay->rejections, g_strdup(fault));
    }
    if (!fault && declared != 0 && declared != verdict.gas_used)
        fault = g_strdup_printf("holds, but declares %" PRIu64 " gas and uses %" PRIu64, declared,
                                verdict.gas_used);
    if (!fault || replay->checked_predicates || replay->receipt_count == 0)
        return;
    bool is_known = g_strcmp0(verdict.error, panic_reason_name(PANIC_NOT_RECORDED)) != 0;
    g_string_append_printf(
        replay->remarks, "The predicate of input %" PRIu64 " %s.%s\n", verdict.input, fault,
        is_known ? " The node ran no predicates; one that does would refuse the transaction." : "");
}

static void remark_on_contracts(struct replay *replay, const GArray *missing)
{
    for (guint i = 0; i < missing->len; i++) {
        const struct b256 *id = &g_array_index(missing, struct b256, i);
        bool is_named = !b256_equal(id, &(struct b256){0});
        g_string_append_printf(replay->remarks,
                               "%s%s is not among the inputs. A dry run carries on; in a block, "
                               "the transaction would panic with ContractNotInInputs.\n",
                               is_named ? "Contract " : "A contract",
                               is_named ? B256_TEXT(id) : "");
    }
}

static bool try_out(struct planner *planner, struct replay *replay, const struct tx *tx,
                    struct informant *informant, GError **error)
{
    g_autoptr(arena) scratch = arena_create();
    const struct json *listed = replay_parse_text(scratch, replay->receipts, error);
    g_autoptr(GArray) nodes = listed ? receipts_from_graphql(listed, error) : NULL;
    if (!nodes)
        return false;
    g_autoptr(GArray) missing = receipts_take_missing_inputs(nodes);
    struct experiment experiment = {planner->context, replay, .receipts = nodes,
                                    .is_version_1 = !replay->state->absent,
                                    .needs_no_run = replay->is_trusted && !tx_has_predicate(tx)};
    chain_state_make_partial(replay->state);
    struct launch_inputs *inputs = &experiment.inputs;
    *inputs = plan_replay_inputs(scratch, replay);
    inputs->informant = informant;
    inputs->forced = replay->forced > replay->earlier->len;
    inputs->predicates = nodes->len ? LAUNCH_PREDICATES_ADVISE : LAUNCH_PREDICATES_DECIDE;
    inputs->estimate_predicates = !replay->checked_predicates;
    inputs->any_contract = missing->len > 0;
    inputs->ecal_error_pc = receipts_failed_ecal(nodes);

    g_autoptr(rerun) chosen = find_rules(&experiment, error);
    if (!chosen)
        return false;
    replay->release = chosen->inputs.release;
    replay->receipt_count = nodes->len;
    replay->difference = g_strdup(chosen->difference);
    if (replay->difference)
        launch_report(planner->context, LAUNCH_NOTE, "the receipts differ from the node's: %s",
                      replay->difference);
    JSON_FOR_EACH (predicate, json_get(chosen->outcome, "predicates"))
        remark_on_predicate(replay, tx, read_verdict(predicate));
    remark_on_contracts(replay, missing);
    arena_adopt(planner->arena, g_ptr_array_ref(chosen->inputs.state),
                (GDestroyNotify)g_ptr_array_unref);
    planner_keep(planner, g_bytes_ref(chosen->inputs.block));
    planner_add_transaction(planner, LAUNCH_RUN_REPLAY, &replay->id, &chosen->inputs);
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

struct holding {
    struct replay *replay;
    struct informant *informant;
    char *cache;
};

// What was fetched while debugging joins the block in the cache.
static void release_holding(void *pointer)
{
    struct holding *holding = pointer;
    if (holding->replay->listing && informant_has_learned(holding->informant))
        block_cache_keep(holding->cache, holding->replay);
    informant_destroy(holding->informant);
    replay_destroy(holding->replay);
    g_free(holding->cache);
    g_free(holding);
}

bool plan_replay(struct planner *planner, struct replay *replay, const char *url, GError **error)
{
    struct holding *holding = g_new(struct holding, 1);
    *holding = (struct holding){replay, informant_create(replay, url, planner->context),
                                block_cache_folder(planner->context)};
    arena_adopt(planner->arena, holding, release_holding);
    planner->plan.replay = replay;
    g_autoptr(tx) decoded = tx_decode(tx_bytes_data(replay->tx), tx_bytes_size(replay->tx), error);
    if (!decoded || !planner_check_script(decoded, error))
        return error_prefix(error, "the replay's transaction: ");
    return add_saved_sources(planner, replay, error) &&
           try_out(planner, replay, decoded, holding->informant, error);
}
