// Hit rules, and where breakpoints come to lie.
#include "host/engine/scope.h"
#include "host/engine/trigger.h"
#include "tests/unit/sample_model.h"
#include "tests/unit/unit.h"

// An x for each of the first ten hits that stops.
static void assert_stops(const char *text, const char *expected)
{
    struct hit_rule rule;
    REQUIRE(hit_rule_parse(text, &rule, NULL));
    char stops[] = "..........";
    for (uint64_t hits = 0, skip; (skip = hit_rule_skip(&rule, hits)) < strlen(stops) - hits;
         hits++) {
        hits += skip;
        stops[hits] = 'x';
    }
    assert_string_equal(stops, expected);
}

TEST(hit_rules_pick_their_hits)
{
    assert_stops(NULL, "xxxxxxxxxx");
    assert_stops("3", "..x.......");
    assert_stops(" == 3 ", "..x.......");
    assert_stops(">3", "...xxxxxxx");
    assert_stops(">= 3", "..xxxxxxxx");
    assert_stops("%3", "..x..x..x.");
}

TEST(bad_hit_rules_are_refused)
{
    static const char *const texts[] = {
        "%0", "<3", "=>3", ">", "three", "3 4", ">18446744073709551615"};
    struct hit_rule rule;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(hit_rule_parse(texts[i], &rule, NULL));
}

TEST(a_file_is_named_by_whole_components)
{
    struct model_file file = {.path = "/work/my orders/src/money.sw",
                              .short_path = "shop/money.sw"};
    assert_true(location_names_file(&file, "money.sw"));
    assert_true(location_names_file(&file, "./src/money.sw"));
    assert_true(location_names_file(&file, "my orders/src/money.sw"));
    assert_true(location_names_file(&file, file.path));
    assert_true(location_names_file(&file, file.short_path));
    assert_false(location_names_file(&file, "ney.sw"));
    assert_false(location_names_file(&file, "orders/src/money.sw"));
    assert_false(location_names_file(&file, "/src/money.sw"));
    assert_false(location_names_file(&file, ""));
}

static bool has_site_in(const GArray *sites, uint32_t scope)
{
    for (size_t i = 0; i < sites->len; i++) {
        if (g_array_index(sites, struct site, i).scope == scope)
            return true;
    }
    return false;
}

static void assert_line_is_armed(const struct model *model, struct model_position position,
                                 uint32_t scope)
{
    struct break_location location = {
        .kind = BREAK_AT_LINE, .name = model->files[position.file].path, .line = position.line};
    struct resolution resolution;
    REQUIRE(location_resolve(&model, 1, &location, &resolution, NULL));
    g_autoptr(GArray) sites = resolution.sites;
    assert_int_equal(resolution.line, position.line);
    assert_true(has_site_in(sites, scope));
    for (size_t i = 0; i < sites->len; i++) {
        const struct site *site = &g_array_index(sites, struct site, i);
        assert_non_null(model_position_in(model, model_row_at(model, site->offset), site->scope));
    }
}

TEST(a_line_is_armed_in_every_copy_that_has_code_on_it)
{
    size_t checked = 0;
    for (uint32_t seed = 0; seed < 30; seed++) {
        g_autoptr(model) model = sample_model_finish(sample_model_random(seed));
        for (uint32_t i = 0; i < model->row_count; i += 7) {
            const struct model_row *row = &model->rows[i];
            FOR_EACH_SCOPE (scope, model, row) {
                struct model_position position = *model_position_in(model, row, scope);
                if (row->kind != ROW_CODE || position.file == MODEL_NONE || position.line == 0)
                    continue;
                assert_line_is_armed(model, position, scope);
                checked++;
            }
        }
    }
    assert_true(checked > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hit_rules_pick_their_hits),
        cmocka_unit_test(bad_hit_rules_are_refused),
        cmocka_unit_test(a_file_is_named_by_whole_components),
        cmocka_unit_test(a_line_is_armed_in_every_copy_that_has_code_on_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
