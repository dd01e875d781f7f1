#include "host/model/call_site.h"
#include "host/model/tree.h"
#include "host/model/validate.h"
#include "tests/unit/sample_model.h"
#include "tests/unit/unit.h"

enum { RANDOM_MODELS = 60 };

TEST(lines_come_without_their_endings)
{
    g_autoptr(model) model = sample_model_small();
    size_t length = 0;
    const char *line = model_line_text(model, 0, 2, &length);
    assert_int_equal(length, strlen("fn twice(a: u64) -> u64 { add(a) }"));
    assert_memory_equal(line, "fn twice", 8);
    assert_int_equal(model_line_count(model, 0), 5);
    assert_null(model_line_text(model, 0, 0, &length));
    assert_null(model_line_text(model, 0, 6, &length));
    assert_null(model_line_text(model, MODEL_NONE, 1, &length));
}

TEST(each_frame_sees_a_row_at_its_own_call)
{
    g_autoptr(model) model = sample_model_finish(sample_model_small());
    const struct model_row *in_add = model_row_at(model, 12);
    assert_int_equal(model_position_in(model, in_add, SAMPLE_ADD)->line, 1);
    assert_int_equal(model_position_in(model, in_add, SAMPLE_FIRST_TWICE)->line, 2);
    assert_int_equal(model_position_in(model, in_add, SAMPLE_MAIN)->column, 5);
    assert_null(model_position_in(model, in_add, SAMPLE_SECOND_TWICE));
    assert_null(model_row_at(model, 32));
}

TEST(copies_on_one_line_have_discriminators_and_numbers)
{
    g_autoptr(model) model = sample_model_finish(sample_model_small());
    assert_int_equal(model->scopes[SAMPLE_FIRST_TWICE].discriminator, 0);
    assert_int_equal(model->scopes[SAMPLE_SECOND_TWICE].discriminator, 1);
    assert_int_equal(model_row_at(model, 16)->discriminator, 1);
    char label[INLINE_LABEL_SIZE];
    assert_string_equal(model_inline_label(model, SAMPLE_MAIN, label), "INLRT");
    assert_string_equal(model_inline_label(model, SAMPLE_ADD, label), "INL02");
    assert_string_equal(model_inline_label(model, SAMPLE_SECOND_TWICE, label), "INL03");
}

static void check_ranges(const struct model *model, uint32_t scope)
{
    const struct model_node *node = &model_tree(model)->nodes[scope];
    uint32_t range = 0, count = 0;
    for (uint32_t address = 0; model_row_at(model, address); address += MODEL_INSTRUCTION_SIZE) {
        range += range < node->range_count && address == node->ranges[range].high;
        bool listed = range < node->range_count && address >= node->ranges[range].low;
        assert_int_equal(listed,
                         model_scope_holds(model, scope, model_row_at(model, address)->scope));
        count += listed;
    }
    assert_int_equal(node->instruction_count, count);
    if (node->next_sibling != MODEL_NONE)
        assert_true(model->scopes[scope].low < model->scopes[node->next_sibling].low);
}

TEST(ranges_hold_exactly_a_scopes_instructions)
{
    for (uint32_t seed = 0; seed < RANDOM_MODELS; seed++) {
        g_autoptr(model) model = sample_model_finish(sample_model_random(seed));
        uint32_t with_code = 0;
        for (uint32_t scope = 0; scope < model->scope_count; scope++) {
            check_ranges(model, scope);
            with_code += model->scopes[scope].high > 0;
        }
        assert_int_equal(model_tree(model)->order_count, with_code);
    }
}

TEST(a_call_site_counts_lines_from_its_function)
{
    g_autoptr(model) model = sample_model_finish(sample_model_small());
    g_autoptr(GString) text = g_string_new(NULL);
    call_site_append(text, model, SAMPLE_ADD);
    assert_string_equal(text->str, "twice:0:27 @ main:1:5;");
    assert_int_equal(call_site_find(model, " twice:0:27@main:1:5 "), SAMPLE_ADD);
    assert_int_equal(call_site_find(model, "main:1:16;"), SAMPLE_SECOND_TWICE);
    assert_int_equal(call_site_find(model, "twice:0:27"), MODEL_NONE);
    assert_int_equal(call_site_find(model, ""), MODEL_NONE);
    assert_false(call_site_is_one("main.sw:4:5"));
    assert_false(call_site_is_one("Vec<T>::push"));
}

TEST(each_call_site_names_one_copy)
{
    for (uint32_t seed = 0; seed < RANDOM_MODELS; seed += 3) {
        g_autoptr(model) model = sample_model_finish(sample_model_random(seed));
        const struct model_tree *tree = model_tree(model);
        for (uint32_t i = 0; i < tree->order_count; i++) {
            if (tree->nodes[tree->order[i]].depth == 0)
                continue;
            g_autoptr(GString) text = g_string_new(NULL);
            call_site_append(text, model, tree->order[i]);
            assert_true(call_site_is_one(text->str));
            assert_int_equal(call_site_find(model, text->str), tree->order[i]);
        }
    }
}

static void assert_refused(struct model *model, const char *message)
{
    g_autoptr(GError) error = NULL;
    REQUIRE(!model_finish(model, &error));
    assert_contains(error->message, message);
    model_destroy(model);
}

#define ASSERT_FAULT(change, message)                                                              \
    do {                                                                                           \
        struct model *model = sample_model_small();                                                \
        model->change;                                                                             \
        assert_refused(model, message);                                                            \
    } while (0)

TEST(a_bad_reference_is_named)
{
    ASSERT_FAULT(rows[3].scope = 4, "instruction 0xc: there is no scope 4");
    ASSERT_FAULT(rows[3].position.file = 1, "there is no file 1");
    ASSERT_FAULT(rows[2].statement_scope = SAMPLE_ADD, "does not hold it");
    ASSERT_FAULT(scopes[1].parent = 3, "scope 1: its parent, 3, does not come before it");
    ASSERT_FAULT(scopes[1].function = 3, "there is no function 3");
    ASSERT_FAULT(tests[0].entry = 6, "0x6 is not the start of an instruction");
    ASSERT_FAULT(bytecode_size = 31, "8 instructions do not fit in 31 bytes");
}

TEST(a_position_outside_its_text_is_named)
{
    ASSERT_FAULT(rows[3].position.end = 999, "are not in /sample/src/main.sw");
    ASSERT_FAULT(rows[3].position.end = 36, "byte 36 of /sample/src/main.sw is inside a character");
    ASSERT_FAULT(rows[3].position.column = 37, "inside a character");
    ASSERT_FAULT(scopes[3].call.column = 60,
                 "a call of add: line 2 of /sample/src/main.sw has no column 60");
    ASSERT_FAULT(functions[2].declaration.line = 6,
                 "function main: /sample/src/main.sw has no line 6");
}

TEST(a_finished_model_that_changes_is_refused)
{
    g_autoptr(model) model = sample_model_finish(sample_model_small());
    g_autoptr(GError) extent = NULL, hash = NULL;
    model->scopes[SAMPLE_ADD].high += 4;
    REQUIRE(!model_validate(model, &extent));
    assert_contains(extent->message, "scope 3 (add) claims 0xc to 0x14");
    model->code_hash[0] ^= 1;
    REQUIRE(!model_validate(model, &hash));
    assert_contains(hash->message, "code hash");
}

TEST(limits_are_kept)
{
    model_destroy(sample_model_finish(sample_model_nested(MODEL_DEPTH_LIMIT)));
    assert_refused(sample_model_nested(MODEL_DEPTH_LIMIT + 1), "deeper than the limit of 1000");
    ASSERT_FAULT(row_count = MODEL_INSTRUCTION_LIMIT + 1, "more than the limit");

    struct model *seesaw = sample_model_nested(MODEL_DEPTH_LIMIT);
    seesaw->bytecode = NULL;
    seesaw->row_count = 2 * (MODEL_RANGE_LIMIT / MODEL_DEPTH_LIMIT + 1);
    seesaw->rows = ARENA_NEW(seesaw->arena, struct model_row, seesaw->row_count);
    for (uint32_t i = 1; i < seesaw->row_count; i += 2)
        seesaw->rows[i].scope = MODEL_DEPTH_LIMIT;
    assert_refused(seesaw, "more address ranges than the limit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_come_without_their_endings),
        cmocka_unit_test(each_frame_sees_a_row_at_its_own_call),
        cmocka_unit_test(copies_on_one_line_have_discriminators_and_numbers),
        cmocka_unit_test(ranges_hold_exactly_a_scopes_instructions),
        cmocka_unit_test(a_call_site_counts_lines_from_its_function),
        cmocka_unit_test(each_call_site_names_one_copy),
        cmocka_unit_test(a_bad_reference_is_named),
        cmocka_unit_test(a_position_outside_its_text_is_named),
        cmocka_unit_test(a_finished_model_that_changes_is_refused),
        cmocka_unit_test(limits_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
