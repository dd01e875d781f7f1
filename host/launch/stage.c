#include "host/launch/stage.h"

#include <inttypes.h>

#include "common/text.h"
#include "common/tx/fields.h"
#include "common/tx/state_merge.h"
#include "common/tx/state_pack.h"
#include "host/launch/contract_id.h"
#include "host/node/informant.h"

// In a hint, an earlier script gets twice the gas that it used here, and this much more.
enum { HINT_SPARE_GAS = 100000 };

void stage_destroy(struct stage *stage)
{
    if (!stage)
        return;
    chain_state_destroy(stage->state);
    block_context_clear(&stage->block);
    g_clear_pointer(&stage->contracts, g_array_unref);
    g_free(stage);
}

static bool read_chain(struct stage *stage, GError **error)
{
    const struct vm_release *release = stage->inputs.release;
    GBytes *text = stage->inputs.chain;
    chain_config_init_for(&stage->chain, release ?: vm_release_latest());
    return !text || (chain_config_parse(&stage->chain, (const char *)tx_bytes_data(text),
                                        tx_bytes_size(text), error) &&
                     (!release || chain_config_set_release(&stage->chain, release, error)));
}

static bool read_block(struct stage *stage, GError **error)
{
    block_context_init(&stage->block, stage->state->last_block_height + 1);
    if (!stage->inputs.block)
        return true;
    g_autoptr(arena) scratch = arena_create();
    const struct json *block = replay_parse_text(scratch, stage->inputs.block, error);
    return block && block_context_read_json(&stage->block, block, error);
}

static struct stage *open_inputs(struct planner *planner, const struct launch_inputs *inputs,
                                 GError **error)
{
    g_autoptr(stage) opened = g_new0(struct stage, 1);
    *opened = (struct stage){planner, *inputs, .models = arena_pointer_array(planner->arena)};
    opened->state = state_from_packs(inputs->state);
    if (!read_chain(opened, error) || !read_block(opened, error))
        return NULL;
    opened->contracts = chain_state_deployed(opened->state);
    id_names_add(planner->names, ID_ASSET, &opened->chain.base_asset_id, BASE_ASSET_NAME);
    return g_steal_pointer(&opened);
}

// The packages of a workspace share one fork, and so each answer of the node.
static bool open_fork(struct planner *planner, GError **error)
{
    const struct launch_request *request = planner->request;
    uint64_t height = 0;
    if (request->state || request->chain)
        return error_usage(error, "a node brings its own state and chain: leave out --state and "
                                  "--chain");
    if (request->block && (!text_parse_u64(request->block, &height) || height >= UINT32_MAX))
        return error_usage(error, "--block takes the height of a block, not '%s'", request->block);
    g_autoptr(node) source = planner_connect(planner, planner->node, error);
    struct replay *world =
        source ? fork_open(source, request->block ? &height : NULL, planner->context, error) : NULL;
    if (!world)
        return false;
    arena_adopt(planner->arena, world, (GDestroyNotify)replay_destroy);
    struct informant *informant = informant_create(world, planner->node, planner->context);
    arena_adopt(planner->arena, informant, (GDestroyNotify)informant_destroy);
    informant_take_hints(informant, request->block ? FORK_HISTORY_NEEDED : FORK_HISTORY_WANTED,
                         request->node_timeout);
    planner->fork = plan_replay_inputs(planner->arena, world);
    planner->fork.informant = informant;
    planner->fork.any_size = true; // a debug build is larger than any that is deployed
    launch_report(planner->context, LAUNCH_NOTE,
                  "this runs on the state after block %" PRIu64 " of %s, and nothing is sent",
                  world->block.height - 1, node_name(source));
    return true;
}

struct stage *stage_create(struct planner *planner, GError **error)
{
    if (planner->node)
        return planner->fork.informant || open_fork(planner, error)
                   ? open_inputs(planner, &planner->fork, error)
                   : NULL;
    struct launch_inputs inputs = {0};
    struct chain_config chain;
    return planner_read_world(planner, &inputs, &chain, error)
               ? open_inputs(planner, &inputs, error)
               : NULL;
}

static bool apply_outcome(struct chain_state *state, const struct json *outcome, GError **error)
{
    struct b256 contract, key;
    JSON_FOR_EACH (slot, json_get(outcome, "storage")) {
        bool is_set = !json_is_absent(json_get(slot, "value"));
        g_autoptr(GBytes) value = NULL;
        if (!fields_read_b256(slot, "contract_id", &contract, error) ||
            !fields_read_b256(slot, "key", &key, error) ||
            (is_set && !(value = fields_read_bytes(slot, "value", error))))
            return false;
        chain_state_set_slot(state, &contract, &key, value);
    }
    JSON_FOR_EACH (balance, json_get(outcome, "balances")) {
        uint64_t amount = 0;
        if (!fields_read_b256(balance, "contract_id", &contract, error) ||
            !fields_read_b256(balance, "asset_id", &key, error))
            return false;
        bool exists = json_u64(json_get(balance, "amount"), &amount);
        chain_state_set_balance(state, &contract, &key, exists ? &amount : NULL);
    }
    return true;
}

static void add_to_past(struct stage *stage, const struct tx *tx, uint64_t gas)
{
    struct fork_hint hint = {stage->past, tx, gas};
    stage->past = arena_copy(stage->planner->arena, &hint, sizeof hint);
}

// What held for one transaction does not hold for the next.
static void forget_transaction(struct stage *stage, const struct json *outcome)
{
    const struct launch_inputs old = stage->inputs;
    bool has_changed =
        json_count(json_get(outcome, "storage")) + json_count(json_get(outcome, "balances")) > 0;
    const struct json *receipts = json_get(outcome, "receipts");
    const struct json *result = json_at(receipts, json_count(receipts) - 1);
    uint64_t gas = 0;
    json_u64(json_get(json_get(result, "ScriptResult"), "gas_used"), &gas);
    if (old.hint && old.hint->tx && has_changed)
        add_to_past(stage, old.hint->tx, 2 * gas + HINT_SPARE_GAS);
    stage->inputs = (struct launch_inputs){.given_state = old.given_state,
                                           .chain = old.chain,
                                           .block = old.block,
                                           .release = old.release,
                                           .informant = old.informant,
                                           .gas = old.gas,
                                           .any_size = old.any_size};
}

struct stage *stage_of_run(struct planner *planner, const struct launch_run *run,
                           const struct json *outcome, GError **error)
{
    g_autoptr(stage) opened = open_inputs(planner, run->inputs, error);
    if (!opened || !apply_outcome(opened->state, outcome, error))
        return NULL;
    for (const struct model *const *model = run->contracts; model && *model; model++)
        g_ptr_array_add(opened->models, (void *)*model);
    opened->past = run->inputs->hint ? run->inputs->hint->earlier : NULL;
    if (outcome)
        forget_transaction(opened, outcome);
    return g_steal_pointer(&opened);
}

struct stage *stage_copy(const struct stage *stage, GError **error)
{
    g_autoptr(arena) scratch = arena_create();
    struct stage *copy = open_inputs(stage->planner, stage_inputs(stage, NULL, scratch), error);
    if (!copy)
        return NULL;
    copy->inputs = stage->inputs;
    copy->past = stage->past;
    g_ptr_array_extend(copy->models, stage->models, NULL, NULL);
    return copy;
}

struct draft stage_begin_draft(struct stage *stage, GBytes *script, const struct b256 *sender)
{
    struct draft draft = {tx_create(TX_SCRIPT), &stage->chain, stage->block.gas_price, *sender};
    draft.tx->script = g_bytes_ref(script);
    return draft;
}

struct b256 stage_hash_changes(const struct json *outcome)
{
    g_autoptr(GBytes) storage = replay_json_text(json_get(outcome, "storage"));
    g_autoptr(GBytes) balances = replay_json_text(json_get(outcome, "balances"));
    return b256_sha256_pair(tx_bytes_data(storage), tx_bytes_size(storage), tx_bytes_data(balances),
                            tx_bytes_size(balances));
}

// A chain that the user gave keeps its prices.
void stage_suit_compiler(struct stage *stage, const struct vm_release *release)
{
    if (stage->inputs.informant)
        return;
    if (stage->inputs.chain)
        chain_config_suit_compiler(&stage->chain, release);
    else
        chain_config_init_for(&stage->chain, release);
}

static bool read_entry(const struct chain_state *state, struct informant *informant,
                       const struct state_key *key, GBytes **value_ret, GError **error)
{
    if (chain_state_knows(state, key)) {
        *value_ret = chain_state_entry(state, key);
        return true;
    }
    return informant ? informant_tell(informant, key, value_ret, error)
                     : error_fail(error, "the state does not have it");
}

bool stage_read(struct stage *stage, const struct state_key *key, GBytes **value_ret,
                GError **error)
{
    return read_entry(stage->state, stage->inputs.informant, key, value_ret, error);
}

bool stage_read_inputs(const struct launch_inputs *inputs, const struct state_key *key,
                       GBytes **value_ret, GError **error)
{
    g_autoptr(chain_state) state = state_from_packs(inputs->state);
    return read_entry(state, inputs->informant, key, value_ret, error);
}

// So that a dry run of what follows can call the contract too.
static void hint_at_deployment(struct stage *stage, const struct b256 *id, GBytes *code,
                               const GArray *slots, const struct b256 *salt)
{
    struct tx *tx = tx_create(TX_CREATE);
    arena_adopt(stage->planner->arena, tx, (GDestroyNotify)tx_destroy);
    tx->salt = *salt;
    g_array_append_vals(tx->storage_slots, slots->data, slots->len);
    g_array_sort(tx->storage_slots, b256_compare);
    g_ptr_array_add(tx->witnesses, g_bytes_ref(code));
    struct tx_output created = {
        .kind = OUTPUT_CONTRACT_CREATED, .contract_id = *id, .state_root = state_root_of(slots)};
    g_array_append_val(tx->outputs, created);
    draft_complete(&(struct draft){tx, .chain = &stage->chain});
    add_to_past(stage, tx, 0);
}

bool stage_deploy(struct stage *stage, const struct model *contract, const GArray *slots,
                  const struct b256 *salt, struct b256 *id_ret, GError **error)
{
    g_autoptr(GBytes) code = g_bytes_new_static(contract->bytecode, contract->bytecode_size);
    struct state_key key = {STATE_CODE, .id = contract_id_of(code, slots, salt)};
    g_autoptr(GBytes) deployed = NULL;
    if ((stage->inputs.informant || chain_state_knows(stage->state, &key)) &&
        !stage_read(stage, &key, &deployed, error))
        return false;
    *id_ret = key.id;
    g_ptr_array_add(stage->models, (void *)contract);
    id_names_add(stage->planner->names, ID_CONTRACT, &key.id, contract->name);
    if (deployed)
        return true;
    chain_state_deploy(stage->state, &key.id, code, slots);
    g_array_append_val(stage->contracts, key.id);
    // The node would refuse the whole dry run for a contract that is too large.
    if (stage->inputs.informant && contract->bytecode_size <= stage->chain.contract_max_size)
        hint_at_deployment(stage, &key.id, code, slots, salt);
    return true;
}

static GBytes *keep(struct arena *arena, GBytes *bytes)
{
    return arena_adopt(arena, bytes, (GDestroyNotify)g_bytes_unref);
}

void stage_replace_transaction(struct launch_inputs *inputs, const struct tx *tx,
                               struct arena *arena)
{
    struct tx_layout layout = {0};
    inputs->tx = keep(arena, tx_encode(tx, &layout));
    inputs->script_offset = layout.script;
    tx_layout_clear(&layout);
}

void stage_write_world(struct launch_inputs *inputs, GPtrArray *packs,
                       const struct block_context *block, struct arena *arena)
{
    inputs->state = arena_adopt(arena, packs, (GDestroyNotify)g_ptr_array_unref);
    GString *block_text = g_string_new(NULL);
    struct json_writer *writer = json_writer_create(block_text);
    block_context_write_json(writer, NULL, block);
    json_writer_destroy(writer);
    inputs->block = keep(arena, g_string_free_to_bytes(block_text));
}

struct launch_inputs *stage_inputs(const struct stage *stage, const struct tx *tx,
                                   struct arena *arena)
{
    struct launch_inputs *inputs = arena_copy(arena, &stage->inputs, sizeof *inputs);
    stage_write_world(inputs, state_pack_changes(stage->state), &stage->block, arena);
    inputs->release = stage->chain.release;
    if (tx)
        stage_replace_transaction(inputs, tx, arena);
    return inputs;
}

const struct model *const *stage_models(const struct stage *stage)
{
    const struct model **models =
        ARENA_NEW(stage->planner->arena, const struct model *, stage->models->len + 1);
    for (guint i = 0; i < stage->models->len; i++)
        models[i] = stage->models->pdata[i];
    return models;
}
