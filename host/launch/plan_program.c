#include "host/launch/plan_program.h"

#include <stdlib.h>

#include "common/bytes.h"
#include "common/text.h"
#include "host/abi/abi.h"
#include "host/launch/contract_id.h"
#include "host/launch/test_rules.h"

struct world *world_create(struct planner *planner, GError **error)
{
    g_autoptr(world) created = g_new0(struct world, 1);
    if (!planner_read_world(planner, &created->given, &created->chain, error))
        return NULL;
    GBytes *state = created->given.state;
    created->state =
        state ? chain_state_parse((const char *)tx_bytes_data(state), tx_bytes_size(state), error)
              : chain_state_create();
    if (!created->state) {
        g_prefix_error(error, "%s: ", planner->request->state);
        return NULL;
    }
    created->models = arena_pointer_array(planner->arena);
    created->contracts = chain_state_deployed(created->state);
    return g_steal_pointer(&created);
}

void world_destroy(struct world *world)
{
    if (!world)
        return;
    g_clear_pointer(&world->state, chain_state_destroy);
    g_clear_pointer(&world->contracts, g_array_unref);
    g_free(world);
}

static GBytes *code_of(const struct model *model)
{
    return g_bytes_new_static(model->bytecode, model->bytecode_size);
}

struct b256 world_deploy(struct world *world, const struct model *contract, const GArray *slots,
                         const struct b256 *salt)
{
    g_autoptr(GBytes) code = code_of(contract);
    struct b256 id = contract_id_of(code, slots, salt);
    g_ptr_array_add(world->models, (void *)contract);
    if (chain_state_code(world->state, &id))
        return id;
    chain_state_deploy(world->state, &id, code, slots);
    g_array_append_val(world->contracts, id);
    return id;
}

static const struct model *const *deployed_models(struct planner *planner,
                                                  const struct world *world)
{
    const struct model **models =
        ARENA_NEW(planner->arena, const struct model *, world->models->len + 1);
    for (guint i = 0; i < world->models->len; i++)
        models[i] = world->models->pdata[i];
    return models;
}

// A chain that the user gave keeps its prices.
static void choose_vm(struct world *world, const struct vm_release *release)
{
    if (world->given.chain)
        chain_config_suit_compiler(&world->chain, release);
    else
        chain_config_init_for(&world->chain, release);
}

static struct tx *create_transaction(const struct world *world, GBytes *script, GBytes *data)
{
    return tx_create_for_test(script, data, (const struct b256 *)world->contracts->data,
                              world->contracts->len, &world->chain);
}

// Takes the transaction.
static struct launch_inputs *make_inputs(struct planner *planner, const struct world *world,
                                         struct tx *tx)
{
    struct launch_inputs *inputs = ARENA_NEW(planner->arena, struct launch_inputs, 1);
    char *state = chain_state_to_json(world->state);
    struct tx_layout layout = {0};
    inputs->tx = planner_keep(planner, tx_encode(tx, &layout));
    inputs->script_offset = layout.script;
    tx_layout_clear(&layout);
    inputs->release = world->chain.release;
    inputs->state = planner_keep(planner, g_bytes_new_take(state, strlen(state)));
    inputs->chain = world->given.chain;
    tx_destroy(tx);
    return inputs;
}

GBytes *plan_transaction_bytes(const struct launch_run *run)
{
    // A test that starts where the jump would be needs none.
    if (!run->jump || run->jump == run->entry)
        return g_bytes_ref(run->inputs->tx);
    size_t size = tx_bytes_size(run->inputs->tx);
    uint8_t *bytes = g_memdup2(tx_bytes_data(run->inputs->tx), size);
    struct instruction jump = {.opcode = OP_JI, .imm = run->entry / INSTRUCTION_SIZE};
    store_be32(bytes + run->inputs->script_offset + run->jump, instruction_encode(jump));
    return g_bytes_new_take(bytes, size);
}

static struct model_position position_of_test(const struct model *model,
                                              const struct model_test *test)
{
    return test->scope == MODEL_NONE
               ? model_row_at(model, test->entry)->position
               : model->functions[model->scopes[test->scope].function].declaration;
}

static void doubt_gas(struct planner *planner, const struct model *model)
{
    g_autofree char *doubt = planner->has_doubted_gas ? NULL : test_rules_doubt(model);
    if (doubt)
        launch_report(planner->context, LAUNCH_NOTE, "%s", doubt);
    planner->has_doubted_gas |= doubt != NULL;
}

void plan_tests(struct planner *planner, const struct model *model, struct world *world,
                const struct b256 *contract)
{
    const uint8_t *kept_id =
        contract ? arena_copy(planner->arena, contract, sizeof *contract) : NULL;
    const struct model *const *contracts = deployed_models(planner, world);
    choose_vm(world, test_rules_vm(model));
    if (!world->given.chain && model->test_count > 0)
        doubt_gas(planner, model);
    g_autoptr(GBytes) code = code_of(model);
    struct launch_inputs *inputs =
        make_inputs(planner, world, create_transaction(world, code, NULL));
    for (uint32_t i = 0; i < model->test_count; i++) {
        const struct model_test *test = &model->tests[i];
        struct model_position position = position_of_test(model, test);
        struct launch_run run = {
            .kind = LAUNCH_RUN_TEST,
            .name = test->name,
            .package = model->name,
            .model = model,
            .file = position.file == MODEL_NONE ? "??" : model->files[position.file].path,
            .line = position.line,
            .contract = kept_id,
            .contracts = contracts,
            .entry = test->entry,
            .jump = identify_test_jump(model),
            .should_revert = test->expectation != TEST_RETURNS,
            .has_revert_code = test->expectation == TEST_REVERTS_WITH_CODE,
            .revert_code = test->revert_code,
            .inputs = inputs,
        };
        g_array_append_val(planner->runs, run);
    }
}

static GBytes *encode_arguments(const struct model *model, const char *const *arguments,
                                GError **error)
{
    size_t count = arguments ? g_strv_length((char **)arguments) : 0;
    if (!model->abi && count == 0)
        return g_bytes_new(NULL, 0);
    if (!model->abi)
        return error_null(error, "arguments need the ABI, and the object was made without --abi");
    g_autoptr(abi) parsed = abi_parse(model->abi, strlen(model->abi), error);
    if (!parsed) {
        g_prefix_error(error, "the ABI of %s: ", model->name);
        return NULL;
    }
    const struct abi_function *entry = abi_find_function(parsed, "main");
    if (!entry)
        return error_null(error, "%s has no main function", model->name);
    return abi_encode_arguments(entry, arguments, count, error);
}

// The test transaction's one coin comes to belong to the predicate.
static struct tx *create_predicate_transaction(const struct world *world, GBytes *code,
                                               GBytes *data)
{
    g_autoptr(GBytes) script = g_bytes_new(NULL, 0);
    struct tx *tx = tx_create_for_test(script, NULL, NULL, 0, &world->chain);
    struct tx_input *coin = tx_input(tx, 0);
    coin->owner = predicate_owner(code);
    coin->predicate = g_bytes_ref(code);
    coin->predicate_data = g_bytes_ref(data);
    tx->script_gas_limit = 0;
    return tx;
}

bool plan_main(struct planner *planner, const struct model *model, struct world *world,
               GError **error)
{
    g_autoptr(GBytes) data = encode_arguments(model, planner->request->arguments, error);
    if (!data)
        return false;
    g_autoptr(GBytes) code = code_of(model);
    choose_vm(world, vm_release_latest());
    bool is_predicate = model->kind == PROGRAM_PREDICATE;
    struct launch_inputs *inputs =
        make_inputs(planner, world,
                    is_predicate ? create_predicate_transaction(world, code, data)
                                 : create_transaction(world, code, data));
    inputs->estimate_predicates = is_predicate;
    struct launch_run run = {
        .kind = is_predicate ? LAUNCH_RUN_PREDICATE : LAUNCH_RUN_SCRIPT,
        .name = model->name,
        .package = model->name,
        .model = model,
        .contracts = deployed_models(planner, world),
        .inputs = inputs,
    };
    g_array_append_val(planner->runs, run);
    return true;
}

static bool is_named(const struct launch_run *run, const char *name)
{
    g_autofree char *qualified = g_strconcat(run->package, "::", run->name, NULL);
    return g_str_equal(run->name, name) || g_str_equal(qualified, name);
}

static bool is_in_file(const struct launch_run *run, const char *file)
{
    g_autofree char *real = realpath(run->file, NULL);
    g_autofree char *wanted = realpath(file, NULL);
    return real && g_strcmp0(real, wanted) == 0;
}

static bool refuse_name(const GArray *runs, const char *name, GError **error)
{
    const char *nearest = NULL;
    const char *containing = NULL;
    for (guint i = 0; i < runs->len; i++) {
        const char *candidate = g_array_index(runs, struct launch_run, i).name;
        text_keep_nearest(name, candidate, &nearest);
        if (!containing && strstr(candidate, name))
            containing = candidate;
    }
    if (nearest || containing)
        return error_fail(error, "there is no test named %s; did you mean %s?", name,
                          nearest ? nearest : containing);
    return error_fail(error, "there is no test named %s", name);
}

bool plan_select_tests(struct planner *planner, const char *file, GError **error)
{
    const struct launch_request *request = planner->request;
    GArray *runs = planner->runs;
    struct launch_run *all = (struct launch_run *)runs->data;
    bool file_has_tests = false;
    for (guint i = 0; file && !request->test && !file_has_tests && i < runs->len; i++)
        file_has_tests = is_in_file(&all[i], file);

    guint kept = 0;
    for (guint i = 0; i < runs->len; i++)
        if ((!request->test || is_named(&all[i], request->test)) &&
            (!request->filter || strstr(all[i].name, request->filter)) &&
            (!file_has_tests || is_in_file(&all[i], file)))
            all[kept++] = all[i];
    if (request->test && kept == 0)
        return refuse_name(runs, request->test, error);
    planner->plan.filtered_count = runs->len - kept;
    g_array_set_size(runs, kept);
    return true;
}
