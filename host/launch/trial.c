#include "host/launch/trial.h"

#include "common/tx/b256_text.h"
#include "common/tx/fields.h"
#include "host/find/finder.h"
#include "host/launch/call_script.h"
#include "host/model/code.h"
#include "host/node/fork.h"

#define HOW_TO_GIVE_A_CHAIN "give its chain with --node URL, or with --state FILE"

enum { PROBE_ARGUMENT_SIZE = 1024 };

bool met_code_holds(const struct met_code *met, const char *method)
{
    return memmem(tx_bytes_data(met->bytes), tx_bytes_size(met->bytes), method, strlen(method));
}

bool met_code_is_same_program(const struct met_code *one, const struct met_code *other)
{
    uint8_t first[MODEL_HASH_SIZE], second[MODEL_HASH_SIZE];
    code_hash(tx_bytes_data(one->bytes), tx_bytes_size(one->bytes), first);
    code_hash(tx_bytes_data(other->bytes), tx_bytes_size(other->bytes), second);
    return memcmp(first, second, sizeof first) == 0;
}

struct b256 trial_usual_sender(void)
{
    struct chain_config chain;
    chain_config_init(&chain);
    g_autoptr(GBytes) script = g_bytes_new(NULL, 0);
    g_autoptr(tx) test = tx_create_for_test(script, NULL, NULL, 0, &chain);
    return tx_input(test, 0)->owner;
}

struct draft trial_draft(struct stage *stage, GBytes *script, GBytes *data,
                         const struct b256 *sender)
{
    struct draft draft = stage_begin_draft(stage, script, sender);
    draft.tx->script_data = data ? g_bytes_ref(data) : NULL;
    draft_complete(&draft);
    for (guint i = 0; i < stage->contracts->len; i++)
        draft_add_contract(&draft, &g_array_index(stage->contracts, struct b256, i));
    return draft;
}

static void know_code(struct planner *planner, GBytes *code, const struct model *model)
{
    g_hash_table_replace(planner->code_models, planner_keep(planner, g_bytes_ref(code)),
                         (void *)model);
}

// Sets the model, and the plan's own copy of the bytes.
static void identify(struct planner *planner, GBytes *bytes, struct met_code *met)
{
    void *kept = NULL, *known = NULL;
    if (g_hash_table_lookup_extended(planner->code_models, bytes, &kept, &known)) {
        met->bytes = kept;
        met->model = known;
        return;
    }
    g_autofree char *note = NULL;
    guint count = planner->models->len;
    met->bytes = bytes;
    met->model = identify_model(planner->models, finder_source(planner->plan.finder), bytes,
                                FUELDBG_CODE_CONTRACT, &note);
    if (planner->models->len > count)
        model_ref(met->model);
    if (note)
        launch_report(planner->context, LAUNCH_NOTE, "%s", note);
    know_code(planner, bytes, met->model);
}

void trial_replace_code(struct stage *stage, struct met_code *met, GBytes *code)
{
    know_code(stage->planner, code, met->model);
    met->bytes = code;
    chain_state_set_code(stage->state, &met->holder, code);
}

// Behind a proxy, the user may have given an ABI for either id.
static const struct abi *find_abi(struct planner *planner, const struct met_code *met)
{
    const struct given_abi *given = (const struct given_abi *)planner->abis->data;
    size_t count = planner->abis->len;
    const struct abi *abi =
        identify_own_abi(met->model, NULL) ?: identify_abi(given, count, &met->holder, NULL, NULL);
    return abi ?: identify_abi(given, count, &met->contract, NULL, NULL);
}

static GBytes *read_code(const struct launch_inputs *inputs, const struct json *entry,
                         GError **error)
{
    const struct json *stored = json_get(entry, "stored");
    if (!stored)
        return fields_read_bytes(entry, "bytes", error);
    struct state_key key;
    GBytes *code = NULL;
    if (!state_key_read_json(stored, &key, error) || !stage_read_inputs(inputs, &key, &code, error))
        return NULL;
    return code ?: error_null(error, "fuel-sim ran code that the state lacks");
}

static void add_met(struct planner *planner, GArray *all, struct met_code met, GBytes *bytes)
{
    identify(planner, bytes, &met);
    met.abi = find_abi(planner, &met);
    g_array_append_val(all, met);
}

static GArray *read_met(struct planner *planner, const struct launch_inputs *inputs,
                        const struct json *outcome, GError **error)
{
    GArray *all = arena_array(planner->arena, sizeof(struct met_code));
    JSON_FOR_EACH (entry, json_get(outcome, "code")) {
        struct met_code met;
        g_autoptr(GBytes) bytes = read_code(inputs, entry, error);
        if (!bytes || !fields_read_b256(entry, "contract_id", &met.contract, error) ||
            !fields_read_b256(entry, "holder", &met.holder, error))
            return NULL;
        add_met(planner, all, met, bytes);
    }
    return all;
}

static const struct json *try_inputs(const struct planner *planner, struct launch_inputs inputs,
                                     struct arena *arena, GError **error)
{
    inputs.lists_code = true;
    inputs.predicates = LAUNCH_PREDICATES_SKIP;
    return simulator_run(&inputs, planner->context, arena, error);
}

GArray *trial_meet(struct planner *planner, const struct launch_inputs *inputs, GError **error)
{
    g_autoptr(arena) scratch = arena_create();
    const struct json *outcome = try_inputs(planner, *inputs, scratch, error);
    return outcome ? read_met(planner, inputs, outcome, error) : NULL;
}

// The run itself will only say that some state was not recorded.
static void explain_lack(struct stage *stage, const struct json *outcome)
{
    struct state_key key;
    g_autoptr(GBytes) value = NULL;
    g_autoptr(GError) reason = NULL;
    if (stage->is_quiet || !json_get(outcome, "lacked") ||
        !state_key_read_json(json_get(outcome, "lacked"), &key, NULL) || key.kind == STATE_BLOCK ||
        stage_read(stage, &key, &value, &reason))
        return;
    static const char *const kinds[] = {[STATE_SLOT] = "a slot of contract",
                                        [STATE_BALANCE] = "a balance of contract",
                                        [STATE_CODE] = "the code of contract",
                                        [STATE_BLOB] = "the blob"};
    launch_report(stage->planner->context, LAUNCH_NOTE, "the run needs %s %s, but %s",
                  kinds[key.kind], B256_TEXT(&key.id), reason->message);
}

const struct fork_hint *trial_hint(const struct stage *stage, const struct tx *tx)
{
    struct arena *arena = stage->planner->arena;
    if (!stage->inputs.informant)
        return NULL;
    struct fork_hint hint = {.earlier = stage->past};
    hint.tx = tx ? arena_adopt(arena, tx_copy(tx), (GDestroyNotify)tx_destroy) : NULL;
    return arena_copy(arena, &hint, sizeof hint);
}

static bool is_missing(const struct stage *stage, const struct b256 *contract)
{
    return !stage->state->absent && !chain_state_code(stage->state, contract);
}

// An input for a contract that does not exist would keep the run from starting, and so from showing
// where it calls that.
static bool amend(struct stage *stage, const struct draft *draft, const struct json *outcome)
{
    struct tx *tx = draft->tx;
    if (!draft_amend(draft, outcome))
        return false;
    const struct tx_input *last = tx_input(tx, tx->inputs->len - 1);
    if (last->kind != INPUT_CONTRACT || !is_missing(stage, &last->contract_id))
        return true;
    if (!stage->is_quiet)
        launch_report(stage->planner->context, LAUNCH_NOTE,
                      "the run needs contract %s, which is not here: " HOW_TO_GIVE_A_CHAIN,
                      B256_TEXT(&last->contract_id));
    g_array_set_size(tx->inputs, tx->inputs->len - 1);
    g_array_set_size(tx->outputs, tx->outputs->len - 1);
    return false;
}

struct launch_inputs *trial_complete(struct stage *stage, const struct draft *draft,
                                     GArray **met_ret, const struct json **outcome_ret,
                                     GError **error)
{
    struct planner *planner = stage->planner;
    struct launch_inputs *inputs = stage_inputs(stage, draft->tx, planner->arena);
    for (int amendments = 0;; amendments++) {
        inputs->hint = trial_hint(stage, draft->tx);
        g_autoptr(arena) scratch = arena_create();
        const struct json *outcome = try_inputs(planner, *inputs, scratch, error);
        if (!outcome)
            return NULL;
        if (amendments == DRAFT_MAX_AMENDMENTS || !amend(stage, draft, outcome)) {
            explain_lack(stage, outcome);
            if (outcome_ret) {
                *outcome_ret = json_get(outcome, "lacked") ? NULL : outcome;
                arena_adopt(planner->arena, g_steal_pointer(&scratch),
                            (GDestroyNotify)arena_destroy);
            }
            *met_ret = read_met(planner, inputs, outcome, error);
            return *met_ret ? inputs : NULL;
        }
        stage_replace_transaction(inputs, draft->tx, planner->arena);
    }
}

struct launch_inputs *trial_fit(struct stage *stage, struct tx *tx,
                                const struct launch_inputs *unchanged, GError **error)
{
    struct planner *planner = stage->planner;
    g_autoptr(arena) scratch = arena_create();
    const struct json *before = try_inputs(planner, *unchanged, scratch, error);
    if (!before)
        return NULL;
    g_autoptr(tx) spare = tx_copy(tx);
    struct draft draft = {spare, &stage->chain, .gas_price = stage->block.gas_price};
    // A predicate may hold its transaction to the outputs that it has.
    bool may_amend = !tx_has_predicate(tx) && !draft_amend(&draft, before);
    draft.tx = tx;
    struct launch_inputs *inputs = stage_inputs(stage, tx, planner->arena);
    for (int amendments = 0;; amendments++) {
        const struct json *outcome = try_inputs(planner, *inputs, scratch, error);
        if (!outcome)
            return NULL;
        bool lacks_coins = json_get(outcome, "short_of"); // which are the sender's to give
        if (!may_amend || lacks_coins || amendments == DRAFT_MAX_AMENDMENTS ||
            !amend(stage, &draft, outcome)) {
            explain_lack(stage, outcome);
            return read_met(planner, inputs, outcome, error) ? inputs : NULL;
        }
        uint64_t *fee = &tx->policies[POLICY_MAX_FEE];
        *fee = MAX(*fee, tx_fee(tx, draft.chain, tx_max_gas(tx, draft.chain), draft.gas_price));
        stage_replace_transaction(inputs, tx, planner->arena);
    }
}

static void *refuse_contract(struct stage *stage, const struct b256 *contract, GError **error)
{
    g_autoptr(GBytes) code = NULL;
    if (!stage_read(stage, &(struct state_key){STATE_CODE, .id = *contract}, &code, error)) {
        g_prefix_error(error, "the code of %s is not known: ", B256_TEXT(contract));
        return NULL;
    }
    return error_null(error, "there is no contract %s %s", B256_TEXT(contract),
                      stage->inputs.informant ? "on that chain" : "here: " HOW_TO_GIVE_A_CHAIN);
}

static bool can_load_code(GBytes *code)
{
    const uint8_t *bytes = tx_bytes_data(code);
    size_t end = code_instructions_end(bytes, tx_bytes_size(code));
    for (size_t at = 0; at < end; at += INSTRUCTION_SIZE) {
        if (bytes[at] == OP_LDC)
            return true;
    }
    return false;
}

// A method that no contract has goes to a proxy's fallback, and does nothing behind it.
GArray *trial_probe(struct stage *stage, const struct b256 *contract, const char *method,
                    GError **error)
{
    if (is_missing(stage, contract))
        return refuse_contract(stage, contract, error);
    GBytes *own = chain_state_code(stage->state, contract);
    if (own && !can_load_code(own)) {
        GArray *alone = arena_array(stage->planner->arena, sizeof(struct met_code));
        add_met(stage->planner, alone, (struct met_code){*contract, .holder = *contract}, own);
        return alone;
    }
    g_autoptr(GBytes) zeros = g_bytes_new_take(g_malloc0(PROBE_ARGUMENT_SIZE), PROBE_ARGUMENT_SIZE);
    struct b256 sender = trial_usual_sender();
    struct draft draft = call_script_draft(stage, &sender, contract, method ?: "?", zeros, 0,
                                           &stage->chain.base_asset_id);
    g_autoptr(tx) probe = draft.tx;
    g_autoptr(arena) scratch = arena_create();
    struct launch_inputs *inputs = stage_inputs(stage, probe, scratch);
    inputs->any_contract = true;
    inputs->hint = trial_hint(stage, probe);
    GArray *met = trial_meet(stage->planner, inputs, error);
    for (guint i = met ? met->len : 0; i-- > 0;) {
        if (!b256_equal(&met_at(met, i)->contract, contract))
            g_array_remove_index(met, i);
    }
    if (!met || met->len > 0)
        return met;
    return refuse_contract(stage, contract, error);
}
