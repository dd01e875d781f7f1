// What the score of frames cannot see: where steps stop, and where code with no metadata lands.
#include "host/forc/convert.h"
#include "host/model/code.h"
#include "tests/unit/unit.h"

static struct model *convert(const char *recording, bool has_listing)
{
    g_autoptr(arena) paths = arena_create();
    const char *folder = arena_printf(paths, "examples/recorded/%s", recording);
    struct forc_outputs outputs = {
        .bytecode = arena_printf(paths, "%s/program.bin", folder),
        .map = arena_printf(paths, "%s/map.json", folder),
        .listing = has_listing ? arena_printf(paths, "%s/listing.txt", folder) : NULL,
        .prefix_maps = (const char *[]){"/home/dev/sway=examples/sway", NULL},
    };
    g_autoptr(GError) error = NULL;
    struct model *model = forc_convert(&outputs, &error);
    assert_string_equal(error ? error->message : "", "");
    REQUIRE(model);
    return model;
}

static uint32_t first_copy(const struct model *model, const char *function)
{
    uint32_t scope = 0;
    while (scope < model->scope_count &&
           strcmp(model_function_of(model, scope)->name, function) != 0)
        scope++;
    REQUIRE(scope < model->scope_count);
    return scope;
}

// The lines at which a step stops in a function's first copy, each as often as it is marked.
static void assert_stops(const struct model *model, const char *function, const char *expected)
{
    uint32_t scope = first_copy(model, function);
    g_autoptr(GString) found = g_string_new(NULL);
    for (uint32_t line = 1; line <= model_function_of(model, scope)->last_line; line++) {
        for (const struct model_row *row = model->rows; row < model->rows + model->row_count;
             row++) {
            const struct model_position *position = model_position_in(model, row, scope);
            if ((row->flags & ROW_STATEMENT) && position && position->line == line &&
                model_scope_holds(model, row->statement_scope, scope))
                g_string_append_printf(found, "%u ", line);
        }
    }
    assert_string_equal(g_strchomp(found->str), expected);
}

static void append_stack(GString *out, const struct model *model, const struct model_row *row)
{
    for (uint32_t scope = row->scope; scope != MODEL_NONE; scope = model->scopes[scope].parent)
        g_string_append_printf(out, "%s%s:%u", scope == row->scope ? "" : " < ",
                               model_function_of(model, scope)->name,
                               model_position_in(model, row, scope)->line);
    g_string_append_c(out, '\n');
}

// The stacks of the calls of a function, one a line.
static char *callers_of(const struct model *model, const char *function)
{
    GString *found = g_string_new(NULL);
    for (uint32_t i = 0, target; i < model->row_count; i++)
        if (model_call_target(model, i * INSTRUCTION_SIZE, &target) &&
            g_str_equal(model_function_of(model, model_row_at(model, target)->scope)->name,
                        function))
            append_stack(found, model, &model->rows[i]);
    return g_string_free(found, false);
}

static void assert_called_from(const struct model *model, const char *function, const char *stack)
{
    g_autofree char *found = callers_of(model, function);
    assert_contains(found, stack);
}

TEST(each_statement_stops_once)
{
    g_autoptr(model) orders = convert("orders/debug", true);
    assert_stops(orders, "main", "30 31 32 33 34 35 36");
    assert_stops(orders, "sample_order", "21 22 23 24 25 26");
    assert_stops(orders, "shipping_cost", "76 77 78 79 80 82 83");
    assert_stops(orders, "smaller", "26");
    // A `for` stops at its iterator, and then at the end of each round.
    assert_stops(orders, "price_order", "87 88 89 90 90 91 92 94 95 96");
    // Line 46 only tests its pattern and yields a constant.
    assert_stops(orders, "saving", "45 47 48 49");
}

TEST(a_cast_that_is_evaluated_again_is_no_stop)
{
    g_autoptr(model) router = convert("router/tests", true);
    assert_stops(router, "transfers_between_accounts", "97 98 99 100 101");
}

TEST(calls_with_no_metadata_are_found_in_the_source)
{
    g_autoptr(model) orders = convert("orders/debug", true);
    assert_called_from(orders, "item",
                       "sample_order:22 < main:30\nsample_order:23 < main:30\n"
                       "sample_order:24 < main:30\nsample_order:25 < main:30\n");
    assert_called_from(orders, "net_price",
                       "price_order:91 < main:31\ntax_on:62 < price_order:92 < main:31\n");
    g_autoptr(model) vault = convert("vault/release", true);
    assert_called_from(vault, "StorageKey<T>::try_read",
                       "StorageKey<T>::read:37 < begin_operation:87\n");
    g_autoptr(model) tests = convert("vault/tests", true);
    assert_called_from(tests, "contract_call",
                       "panics_over_the_limit:185\npanics_over_the_limit:186\n");
}

TEST(statements_with_no_span_are_found_in_the_source)
{
    g_autoptr(model) traceless = convert("traceless/release", true);
    assert_stops(traceless, "assign", "33 34 36 37");
    assert_stops(traceless, "main", "42 43 44 47 50 52");
    assert_called_from(traceless, "pair", "main:42\nwidened:24 < main:42\nmain:50\nmain:52\n");
}

TEST(forc_0_71_gives_frames_too)
{
    g_autoptr(model) orders = convert("orders/forc-0.71", true);
    assert_called_from(orders, "net_price", "price_order:91 < main:31\n");
    assert_stops(orders, "saving", "45 47 48 49");
    // It lists no generated text.
    const struct model_function *entry = model_function_of(orders, first_copy(orders, "__entry"));
    assert_contains(orders->files[entry->declaration.file].text, "does not list its text");
}

TEST(a_caller_does_not_stop_in_each_round_of_an_inlined_loop)
{
    g_autoptr(model) awkward = convert("awkward/release", true);
    uint32_t callee = first_copy(awkward, "collatz_steps");
    const struct model_row *head = model_row_at(awkward, awkward->scopes[callee].low);
    assert_true(head->flags & ROW_STATEMENT);
    assert_int_equal(head->statement_scope, callee);
}

TEST(calls_that_the_compiler_inserts_have_frames)
{
    g_autoptr(model) router = convert("router/debug", true);
    const struct model_scope *inserted = &router->scopes[first_copy(router, "Option<T>::is_none")];
    assert_string_equal(model_function_of(router, inserted->parent)->name, "spread");
    assert_int_equal(inserted->call.line, 55);
}

TEST(a_log_stays_with_its_statement)
{
    g_autoptr(model) orders = convert("orders/debug", true);
    g_autoptr(GString) found = g_string_new(NULL);
    for (uint32_t i = 0; i < orders->row_count; i++)
        if (orders->bytecode[(size_t)i * INSTRUCTION_SIZE] == OP_LOGD)
            append_stack(found, orders, &orders->rows[i]);
    assert_string_equal(found->str,
                        "log:7 < main:32\nlog:7 < require:16 < price_order:87 < main:31\n");
}

static void check_row(const struct model *model, const struct model_row *row)
{
    const struct model_function *function = model_function_of(model, row->scope);
    assert_int_equal(row->position.file, function->declaration.file);
    assert_in_range(row->position.start, function->declaration.start,
                    function->declaration.end - 1);
    if (row->kind != ROW_CODE)
        assert_false(row->flags & ROW_STATEMENT);
}

TEST(no_position_is_a_declaration)
{
    static const char *const recordings[] = {"awkward/debug", "awkward/release", "crunch/release",
                                             "gate/tests", "vault/tests"};
    for (size_t i = 0; i < G_N_ELEMENTS(recordings); i++) {
        g_autoptr(model) converted = convert(recordings[i], true);
        for (const struct model_row *row = converted->rows;
             row < converted->rows + converted->row_count; row++) {
            assert_int_equal(row->scope == MODEL_NONE, row->kind == ROW_NO_MAP);
            if (row->scope != MODEL_NONE)
                check_row(converted, row);
        }
    }
}

TEST(a_function_has_a_prologue_and_an_epilogue)
{
    g_autoptr(model) orders = convert("orders/debug", true);
    const struct model_scope *scope = &orders->scopes[first_copy(orders, "share")];
    assert_string_equal(scope->linkage_name, "share_43");
    const struct model_row *row = model_row_at(orders, scope->low);
    for (; row->kind == ROW_PROLOGUE; row++)
        assert_int_equal(row->position.line, 18);
    assert_ptr_equal(row,
                     model_row_at(orders, scope->low) + 5); // with the copies of two parameters
    assert_true(row->flags & ROW_STATEMENT);
    row = model_row_at(orders, scope->high - INSTRUCTION_SIZE);
    assert_int_equal(row->kind, ROW_EPILOGUE);
    assert_int_equal(row->position.line, 20);
}

TEST(tests_have_their_expectations)
{
    g_autoptr(model) orders = convert("orders/tests", true);
    assert_int_equal(orders->kind, PROGRAM_SCRIPT);
    assert_string_equal(orders->name, "orders");
    REQUIRE(orders->test_count == 5);
    assert_int_equal(orders->tests[0].expectation, TEST_RETURNS);
    const struct model_test *last = &orders->tests[4];
    assert_string_equal(last->name, "rejects_an_empty_order");
    assert_int_equal(last->expectation, TEST_REVERTS_WITH_CODE);
    assert_int_equal(last->revert_code, 0xffffffffffff0000);
    assert_int_equal(last->entry, orders->scopes[last->scope].low);
}

TEST(files_know_their_packages)
{
    g_autoptr(model) vault = convert("vault/debug", true);
    g_autoptr(GString) found = g_string_new(NULL);
    for (uint32_t i = 0; i < vault->file_count; i++)
        g_string_append_printf(found, "[%s %d]", vault->files[i].short_path,
                               vault->files[i].origin);
    assert_contains(found->str, "[src/main.sw 0]");
    assert_contains(found->str, "[vault-abi/src/lib.sw 0]");
    assert_contains(found->str, "[lean-std/src/storage/storage_map.sw 1]");
    assert_contains(found->str, "[<generated>/0.sw 2]");
}

TEST(a_plain_line_table_never_stops_at_a_declaration)
{
    g_autoptr(model) orders = convert("orders/release", false);
    assert_false(orders->has_frames);
    uint32_t declarations = 0, stops = 0;
    for (const struct model_row *row = orders->rows; row < orders->rows + orders->row_count;
         row++) {
        bool is_field = row->position.line > 0 && row->position.line < 32 &&
                        g_str_has_suffix(orders->files[row->position.file].path, "pricing.sw");
        declarations += is_field;
        stops += (row->flags & ROW_STATEMENT) != 0;
        assert_false(is_field && (row->flags & ROW_STATEMENT));
    }
    assert_true(declarations > 0 && stops > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_statement_stops_once),
        cmocka_unit_test(a_cast_that_is_evaluated_again_is_no_stop),
        cmocka_unit_test(calls_with_no_metadata_are_found_in_the_source),
        cmocka_unit_test(statements_with_no_span_are_found_in_the_source),
        cmocka_unit_test(forc_0_71_gives_frames_too),
        cmocka_unit_test(a_caller_does_not_stop_in_each_round_of_an_inlined_loop),
        cmocka_unit_test(calls_that_the_compiler_inserts_have_frames),
        cmocka_unit_test(a_log_stays_with_its_statement),
        cmocka_unit_test(no_position_is_a_declaration),
        cmocka_unit_test(a_function_has_a_prologue_and_an_epilogue),
        cmocka_unit_test(tests_have_their_expectations),
        cmocka_unit_test(files_know_their_packages),
        cmocka_unit_test(a_plain_line_table_never_stops_at_a_declaration),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
