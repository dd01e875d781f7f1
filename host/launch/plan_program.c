#include "host/launch/plan_program.h"

#include <stdlib.h>

#include "common/bytes.h"
#include "common/text.h"
#include "host/launch/test_rules.h"
#include "host/launch/what_if.h"
#include "host/model/conventions.h"
#include "host/value/encoding.h"

static GBytes *code_of(const struct model *model)
{
    return g_bytes_new_static(model->bytecode, model->bytecode_size);
}

static struct tx *create_transaction(const struct stage *stage, GBytes *script, GBytes *data)
{
    return tx_create_for_test(script, data, (const struct b256 *)stage->contracts->data,
                              stage->contracts->len, &stage->chain);
}

// Takes the transaction.
static struct launch_inputs *make_inputs(const struct stage *stage, struct tx *tx)
{
    struct launch_inputs *inputs = stage_inputs(stage, tx, stage->planner->arena);
    inputs->hint = trial_hint(stage, NULL);
    tx_destroy(tx);
    return inputs;
}

static GBytes *with_jump(GBytes *original, uint64_t at, uint32_t entry)
{
    size_t size = tx_bytes_size(original);
    uint8_t *bytes = g_memdup2(tx_bytes_data(original), size);
    struct instruction jump = {.opcode = OP_JI, .imm = entry / INSTRUCTION_SIZE};
    store_be32(bytes + at, instruction_encode(jump));
    return g_bytes_new_take(bytes, size);
}

GBytes *plan_transaction_bytes(const struct launch_run *run)
{
    // A test that starts where the jump would be needs none.
    if (!run->jump || run->jump == run->entry)
        return g_bytes_ref(run->inputs->tx);
    return with_jump(run->inputs->tx, run->inputs->script_offset + run->jump, run->entry);
}

// A script that comes to the test by itself, as it must in a node's dry run.
static GBytes *script_of_test(const struct launch_run *test)
{
    const struct model *model = test->model;
    g_autoptr(GBytes) code = code_of(model);
    // Where no jump is written, forc test leaves the program as its first function begins a frame.
    struct instruction first_frame = {OP_MOVE, model->conventions->registers->locals, .b = REG_SP};
    uint32_t at = test->jump;
    while (!test->jump && at < test->entry &&
           load_be32(model->bytecode + at) != instruction_encode(first_frame))
        at += INSTRUCTION_SIZE;
    return at == test->entry ? g_steal_pointer(&code) : with_jump(code, at, test->entry);
}

bool plan_draft(struct planner *planner, struct launch_run *run, GError **error)
{
    const char *given = planner->request->sender;
    struct b256 sender = trial_usual_sender();
    if (given && !what_if_read_sender(planner, given, &sender, error))
        return false;
    g_autoptr(stage) drafted = stage_of_run(planner, run, NULL, error);
    g_autoptr(tx) plain =
        drafted ? tx_decode(tx_bytes_data(run->inputs->tx), tx_bytes_size(run->inputs->tx), error)
                : NULL;
    if (!plain)
        return false;
    g_autoptr(GBytes) script =
        run->kind == LAUNCH_RUN_TEST ? script_of_test(run) : g_bytes_ref(plain->script);
    struct draft draft = trial_draft(drafted, script, plain->script_data, &sender);
    g_autoptr(tx) transaction = draft.tx;
    GArray *met = NULL; // so that their objects are known from the start
    struct launch_inputs *inputs = trial_complete(drafted, &draft, &met, NULL, error);
    if (!inputs)
        return false;
    g_bytes_unref(transaction->script);
    transaction->script = g_bytes_ref(plain->script);
    stage_replace_transaction(inputs, transaction, planner->arena);
    run->inputs = inputs;
    return true;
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

void plan_tests(struct planner *planner, const struct model *model, struct stage *stage,
                const struct b256 *contract)
{
    const uint8_t *kept_id =
        contract ? arena_copy(planner->arena, contract, sizeof *contract) : NULL;
    const struct model *const *contracts = stage_models(stage);
    stage_suit_compiler(stage, test_rules_vm(model));
    if (!stage->inputs.chain && model->test_count > 0)
        doubt_gas(planner, model);
    g_autoptr(GBytes) code = code_of(model);
    struct launch_inputs *inputs = make_inputs(stage, create_transaction(stage, code, NULL));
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

static GBytes *encode_main_arguments(const struct planner *planner, const struct model *model,
                                     const char *const *arguments, GError **error)
{
    size_t count = arguments ? g_strv_length((char **)arguments) : 0;
    if (!model->abi && count == 0)
        return g_bytes_new(NULL, 0);
    if (!model->abi)
        return error_null(error, "arguments need the ABI, and the object was made without --abi");
    const struct abi *parsed = identify_own_abi(model, error);
    if (!parsed) {
        g_prefix_error(error, "the ABI of %s: ", model->name);
        return NULL;
    }
    const struct abi_function *entry = abi_find_function(parsed, "main");
    if (!entry)
        return error_null(error, "%s has no main function", model->name);
    return encode_arguments(entry, arguments, count, planner->names, error);
}

// The test transaction's one coin comes to belong to the predicate.
static struct tx *create_predicate_transaction(const struct stage *stage, GBytes *code,
                                               GBytes *data)
{
    g_autoptr(GBytes) script = g_bytes_new(NULL, 0);
    struct tx *tx = tx_create_for_test(script, NULL, NULL, 0, &stage->chain);
    struct tx_input *coin = tx_input(tx, 0);
    coin->owner = predicate_owner(code);
    coin->predicate = g_bytes_ref(code);
    coin->predicate_data = g_bytes_ref(data);
    tx->script_gas_limit = 0;
    return tx;
}

bool plan_main(struct planner *planner, const struct model *model, struct stage *stage,
               GError **error)
{
    g_autoptr(GBytes) data =
        encode_main_arguments(planner, model, planner->request->arguments, error);
    if (!data)
        return false;
    g_autoptr(GBytes) code = code_of(model);
    stage_suit_compiler(stage, vm_release_latest());
    bool is_predicate = model->kind == PROGRAM_PREDICATE;
    if (is_predicate)
        stage->block.gas_price = 0; // its one coin could not pay a node's
    struct launch_inputs *inputs =
        make_inputs(stage, is_predicate ? create_predicate_transaction(stage, code, data)
                                        : create_transaction(stage, code, data));
    inputs->estimate_predicates = is_predicate;
    struct launch_run run = {
        .kind = is_predicate ? LAUNCH_RUN_PREDICATE : LAUNCH_RUN_SCRIPT,
        .name = model->name,
        .package = model->name,
        .model = model,
        .contracts = stage_models(stage),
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
