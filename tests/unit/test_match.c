#include <string.h>

#include "host/forc/join/match.h"
#include "tests/unit/unit.h"

struct trial {
    GArray *observations, *expectations;
};

static struct trial new_trial(struct arena *arena)
{
    return (struct trial){
        arena_array(arena, sizeof(struct observation)),
        arena_array(arena, sizeof(struct expectation)),
    };
}

// An observation's `index` is the expectation that it should be matched with.
static void add_store(struct trial trial, uint64_t address, enum likelihood likelihood,
                      bool is_emitted)
{
    struct evidence store = {.role = ASM_STORE, .keys = {{KNOWN_FRAME_OFFSET, address}}};
    struct observation observation = {store, trial.expectations->len};
    struct expectation expectation = {.evidence = store, .likelihood = likelihood};
    g_array_append_val(trial.expectations, expectation);
    if (is_emitted)
        g_array_append_val(trial.observations, observation);
}

static void assert_recovered(struct trial trial, uint32_t unexplained)
{
    g_autofree uint32_t *matches = g_new(uint32_t, trial.observations->len + 1);
    assert_int_equal(match_evidence(trial.observations, trial.expectations, matches), unexplained);
    for (uint32_t i = 0; i < trial.observations->len; i++)
        assert_int_equal(matches[i],
                         g_array_index(trial.observations, struct observation, i).index);
}

TEST(keys_tell_which_instructions_were_deleted)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        g_autoptr(arena) arena = arena_create();
        struct trial trial = new_trial(arena);
        for (uint64_t i = 0; i < 500; i++) {
            enum likelihood likelihood =
                (enum likelihood)g_rand_int_range(random, UNLIKELY, LIKELY + 1);
            add_store(trial, i, likelihood,
                      g_rand_int_range(random, 0, 20) < 1 + 9 * (int)likelihood);
        }
        assert_recovered(trial, 0);
    }
}

TEST(of_equal_instructions_the_likelier_is_taken)
{
    g_autoptr(arena) arena = arena_create();
    struct trial trial = new_trial(arena);
    add_store(trial, 8, UNLIKELY, false);
    add_store(trial, 8, LIKELY, true);
    add_store(trial, 8, POSSIBLE, false);
    assert_recovered(trial, 0);
}

TEST(code_that_was_dropped_unforeseen_is_passed_over)
{
    g_autoptr(arena) arena = arena_create();
    struct trial trial = new_trial(arena);
    for (uint64_t i = 0; i < 900; i++)
        add_store(trial, i, LIKELY, i < 300 || i >= 600);
    assert_recovered(trial, 0);
}

TEST(an_instruction_from_nowhere_disturbs_no_other)
{
    g_autoptr(arena) arena = arena_create();
    struct trial trial = new_trial(arena);
    for (uint64_t i = 0; i < 10; i++)
        add_store(trial, i, LIKELY, true);
    struct observation stranger = {{.role = ASM_LOAD}, IR_NONE};
    g_array_insert_val(trial.observations, 5, stranger);
    assert_recovered(trial, 1);
}

TEST(a_block_argument_that_nothing_uses_takes_no_move_from_another)
{
    static const char text[] = "script {\n"
                               "    fn pick(c: bool, a: u64, b: u64) -> u64 {\n"
                               "        entry(c: bool, a: u64, b: u64):\n"
                               "        v0 = const unit ()\n"
                               "        cbr c, pass(v0), done(v0, a)\n"
                               "\n"
                               "        pass(v1: ()):\n"
                               "        v2 = const unit ()\n"
                               "        br done(v2, b)\n"
                               "\n"
                               "        done(v3: (), v4: u64):\n"
                               "        ret u64 v4\n"
                               "    }\n"
                               "}\n";
    g_autoptr(arena) arena = arena_create();
    struct join join = {.conventions = conventions_latest()};
    join.module = ir_module_parse(arena, TYPES_EMPTY_UNITS, text, strlen(text), 1, NULL);
    REQUIRE(join.module);
    join.flow = flow_predict(arena, join.module, BACK_END_PLAIN);
    struct trial trial = new_trial(arena);
    evidence_expect(&join, 0, trial.expectations);

    struct observation move = {.evidence.role = ASM_BLOCK_ARGUMENT};
    g_array_append_val(trial.observations, move);
    g_array_append_val(trial.observations, move);
    uint32_t matches[2];
    assert_int_equal(match_evidence(trial.observations, trial.expectations, matches), 0);
    // They pass `a` and `b`, of which no value is known, as that of a unit is.
    for (size_t i = 0; i < G_N_ELEMENTS(matches); i++)
        assert_int_equal(
            g_array_index(trial.expectations, struct expectation, matches[i]).evidence.keys[0].kind,
            KNOWN_NOTHING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_tell_which_instructions_were_deleted),
        cmocka_unit_test(of_equal_instructions_the_likelier_is_taken),
        cmocka_unit_test(code_that_was_dropped_unforeseen_is_passed_over),
        cmocka_unit_test(an_instruction_from_nowhere_disturbs_no_other),
        cmocka_unit_test(a_block_argument_that_nothing_uses_takes_no_move_from_another),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
