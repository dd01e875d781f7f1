// What is read from the bytecode itself: frame rules, call targets and the code hash.
#include "common/bytes.h"
#include "common/file.h"
#include "host/model/code.h"
#include "host/model/frame.h"
#include "tests/unit/sample_model.h"
#include "tests/unit/unit.h"

#define OP(name, ...) instruction_encode((struct instruction){.opcode = OP_##name, __VA_ARGS__})
#define MODEL_OF(words) sample_model_finish(sample_model_of_code(words, G_N_ELEMENTS(words)))
#define BIT(number) (UINT64_C(1) << (number))

// The registers that forc gives a fixed job.
enum { FORC_LOCALS = 59, FORC_SCRATCH, FORC_RETURN_VALUE, FORC_RETURN_ADDRESS, FORC_DATA_SECTION };

static struct frame_rule rule_at(const struct model *model, uint32_t index)
{
    struct frame_rule rule;
    REQUIRE(frame_rule_at(model, index * INSTRUCTION_SIZE, false, &rule));
    return rule;
}

static void assert_frame(struct frame_rule rule, unsigned base, uint32_t size, unsigned returns_by)
{
    assert_int_equal(rule.returns, FRAME_RETURNS);
    assert_int_equal(rule.base_register, base);
    assert_int_equal(rule.stack_size, size);
    assert_int_equal(rule.return_register, returns_by);
    assert_int_equal(rule.has_locals, base == FORC_LOCALS);
}

TEST(rules_follow_the_prologue_and_the_epilogue)
{
    const uint32_t words[] = {
        OP(PSHL, .imm = BIT(1)),
        OP(PSHH, .imm = BIT(52 - 40) | BIT(FORC_LOCALS - 40)),
        OP(MOVE, .a = FORC_LOCALS, .b = REG_SP),
        OP(CFEI, .imm = 64),
        OP(MOVE, .a = 52, .b = FORC_RETURN_ADDRESS),
        OP(JAL, .a = FORC_RETURN_ADDRESS, .b = REG_PC, .imm = 2),
        OP(CFSI, .imm = 64),
        OP(MOVE, .a = FORC_RETURN_ADDRESS, .b = 52),
        OP(POPH, .imm = BIT(52 - 40) | BIT(FORC_LOCALS - 40)),
        OP(POPL, .imm = BIT(1)),
        OP(JAL, .b = FORC_RETURN_ADDRESS),
    };
    g_autoptr(model) model = MODEL_OF(words);
    assert_frame(rule_at(model, 0), REG_SP, 0, FORC_RETURN_ADDRESS);
    assert_frame(rule_at(model, 2), REG_SP, 24, FORC_RETURN_ADDRESS);
    assert_frame(rule_at(model, 4), FORC_LOCALS, 24, FORC_RETURN_ADDRESS);
    assert_frame(rule_at(model, 6), FORC_LOCALS, 24, 52);
    assert_frame(rule_at(model, 9), REG_SP, 8, FORC_RETURN_ADDRESS);
    assert_frame(rule_at(model, 10), REG_SP, 0, FORC_RETURN_ADDRESS);
    struct frame_rule body = rule_at(model, 5);
    assert_int_equal(body.saved, BIT(17) | BIT(52) | BIT(FORC_LOCALS));
    assert_int_equal(frame_saved_offset(&body, FORC_LOCALS), 16);
    assert_false(frame_rule_at(model, sizeof words, false, &body));
}

TEST(a_function_with_no_prologue_returns_and_an_entry_does_not)
{
    const uint32_t tiny[] = {OP(MOVI, .a = FORC_RETURN_VALUE), OP(JAL, .b = FORC_RETURN_ADDRESS)};
    g_autoptr(model) called = MODEL_OF(tiny);
    assert_frame(rule_at(called, 1), REG_SP, 0, FORC_RETURN_ADDRESS);

    const uint32_t entry[] = {OP(MOVE, .a = FORC_LOCALS, .b = REG_SP), OP(RET, .a = REG_ONE)};
    g_autoptr(model) entered = MODEL_OF(entry);
    assert_int_equal(rule_at(entered, 1).returns, FRAME_OUTERMOST);
    assert_true(rule_at(entered, 1).has_locals);
}

TEST(the_return_address_is_lost_only_where_its_register_was_reused)
{
    const uint32_t words[] = {
        OP(PSHH, .imm = BIT(52 - 40)),
        OP(MOVE, .a = 52, .b = FORC_RETURN_ADDRESS),
        OP(JNZF, .a = 16, .imm = 3),
        OP(MOVI, .a = 52, .imm = 7),
        OP(NOOP, .imm = 0),
        OP(RVRT, .a = 52),
        OP(MOVE, .a = FORC_RETURN_ADDRESS, .b = 52),
        OP(POPH, .imm = BIT(52 - 40)),
        OP(JAL, .b = FORC_RETURN_ADDRESS),
    };
    g_autoptr(model) model = MODEL_OF(words);
    for (uint32_t i = 0; i < G_N_ELEMENTS(words); i++)
        assert_int_equal(rule_at(model, i).returns,
                         i == 4 || i == 5 ? FRAME_RETURN_LOST : FRAME_RETURNS);
}

TEST(calls_are_followed_forwards_and_backwards)
{
    const uint32_t through_scratch = OP(JAL, .a = FORC_RETURN_ADDRESS, .b = FORC_SCRATCH);
    const uint32_t words[] = {
        OP(JAL, .a = FORC_RETURN_ADDRESS, .b = REG_PC, .imm = 3),
        OP(SUBI, .a = FORC_SCRATCH, .b = REG_PC, .imm = 4),
        through_scratch,
        OP(MOVI, .a = FORC_SCRATCH, .imm = 8),
        OP(ADD, .a = FORC_SCRATCH, .b = REG_PC, .c = FORC_SCRATCH),
        through_scratch,
        OP(JAL, .b = FORC_RETURN_ADDRESS),
    };
    g_autoptr(model) model = MODEL_OF(words);
    const uint32_t none = 1, expected[] = {12, none, 0, none, none, 24, none};
    for (uint32_t i = 0; i < G_N_ELEMENTS(words); i++) {
        uint32_t target = none;
        assert_int_equal(model_call_target(model, i * INSTRUCTION_SIZE, &target),
                         expected[i] != none);
        assert_int_equal(target, expected[i]);
    }
}

TEST(a_far_jump_has_its_distance_in_the_scratch_register)
{
    const uint32_t words[] = {
        OP(MOVI, .a = FORC_SCRATCH, .imm = 3), OP(JNZF, .a = 16, .b = FORC_SCRATCH),
        OP(MOVI, .a = FORC_SCRATCH, .imm = 1), OP(JMPB, .a = FORC_SCRATCH, .imm = 1),
        OP(MOVI, .a = 17, .imm = 1),           OP(JMPF, .a = 17),
    };
    g_autoptr(model) model = MODEL_OF(words);
    uint64_t target;
    assert_true(model_jump_target(model, 1 * INSTRUCTION_SIZE, &target));
    assert_int_equal(target, 5 * INSTRUCTION_SIZE);
    assert_true(model_jump_target(model, 3 * INSTRUCTION_SIZE, &target));
    assert_int_equal(target, 0);
    assert_false(model_jump_target(model, 5 * INSTRUCTION_SIZE, &target));
}

TEST(a_jump_is_a_call_only_after_a_return_address_is_made)
{
    const uint32_t last_step = OP(ADDI, .a = FORC_RETURN_ADDRESS, .b = FORC_RETURN_ADDRESS);
    const uint32_t words[] = {
        last_step,
        OP(JMPF, .imm = 4),
        OP(JMPF, .imm = 3),
        last_step,
        OP(MOVI, .a = FORC_SCRATCH, .imm = 4),
        OP(JMPB, .a = FORC_SCRATCH),
        OP(JMP, .a = FORC_RETURN_ADDRESS),
    };
    g_autoptr(model) model = MODEL_OF(words);
    model->conventions = conventions_of_release(FORC_RELEASE(66, 4));
    const uint32_t none = 1, expected[] = {none, 24, none, none, none, 0, none};
    for (uint32_t i = 0; i < G_N_ELEMENTS(words); i++) {
        uint32_t target = none;
        model_call_target(model, i * INSTRUCTION_SIZE, &target);
        assert_int_equal(target, expected[i]);
    }
    assert_int_equal(rule_at(model, 0).returns, FRAME_RETURNS);
    assert_int_equal(call_of_return_address(model->conventions, 2, 1000), 1004);
}

static uint32_t period_chosen(struct forc_signs signs, const char *version)
{
    signs.release = forc_release_parse(version);
    return conventions_choose(&signs)->first_release;
}

TEST(a_release_picks_only_among_the_periods_that_fit)
{
    struct forc_signs signs = {.comments = COMMENTS_TAGGED,
                               .types = TYPES_FIRST,
                               .prelude_size = 32,
                               .calls = CALLS_BY_JUMP,
                               .operators = OPERATORS_IN_CORE};
    assert_int_equal(period_chosen(signs, NULL), FORC_RELEASE(66, 6));
    assert_int_equal(period_chosen(signs, "forc 0.66.3"), FORC_RELEASE(66, 3));
    assert_int_equal(period_chosen(signs, "0.66.10"), FORC_RELEASE(66, 6));
    assert_int_equal(period_chosen(signs, "0.72.1"), FORC_RELEASE(66, 6));
    assert_int_equal(period_chosen(signs, "0.66"), FORC_RELEASE(66, 6));
    signs.operators = OPERATORS_IN_STD;
    assert_int_equal(period_chosen(signs, NULL), FORC_RELEASE(68, 3));
    signs.back_end = BACK_END_PLAIN;
    assert_int_equal(period_chosen(signs, NULL), FORC_RELEASE(67, 0));
    signs.prelude_size = 40;
    assert_int_equal(period_chosen(signs, "1.0.0"), conventions_latest()->first_release);
}

static bool hashes_match(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size)
{
    uint8_t first[MODEL_HASH_SIZE], second[MODEL_HASH_SIZE];
    code_hash(a, a_size, first);
    code_hash(b, b_size, second);
    return memcmp(first, second, sizeof first) == 0;
}

TEST(the_code_hash_leaves_out_configurables_and_padding_alone)
{
    size_t size = 0;
    g_autofree uint8_t *code = (uint8_t *)file_read("examples/recorded/vault/debug/program.bin",
                                                    FILE_SIZE_LIMIT, &size, NULL);
    REQUIRE(code);
    size_t configurables = size - 16;
    assert_int_equal(code_hashed_size(code, CODE_PRELUDE_SIZE), configurables);
    g_autofree uint8_t *other = memcpy(g_malloc0(size + 8), code, size);
    other[configurables] ^= 1;
    assert_true(hashes_match(code, size, other, size + 8));
    assert_true(hashes_match(code, size, other, configurables));
    other[configurables - 1] ^= 1;
    assert_false(hashes_match(code, size, other, size));
}

TEST(the_code_hash_knows_the_old_prelude_and_none)
{
    size_t size = 0;
    g_autofree uint8_t *old = (uint8_t *)file_read("examples/recorded/tariff/debug/program.bin",
                                                   FILE_SIZE_LIMIT, &size, NULL);
    REQUIRE(old);
    assert_int_equal(code_hashed_size(old, size), 0x294);

    const uint8_t bare[8] = {OP_RET, 4}, other[8] = {OP_RET, 8};
    assert_true(hashes_match(bare, 4, bare, 8));
    assert_false(hashes_match(bare, 4, other, 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_follow_the_prologue_and_the_epilogue),
        cmocka_unit_test(a_function_with_no_prologue_returns_and_an_entry_does_not),
        cmocka_unit_test(the_return_address_is_lost_only_where_its_register_was_reused),
        cmocka_unit_test(calls_are_followed_forwards_and_backwards),
        cmocka_unit_test(a_far_jump_has_its_distance_in_the_scratch_register),
        cmocka_unit_test(a_jump_is_a_call_only_after_a_return_address_is_made),
        cmocka_unit_test(a_release_picks_only_among_the_periods_that_fit),
        cmocka_unit_test(the_code_hash_leaves_out_configurables_and_padding_alone),
        cmocka_unit_test(the_code_hash_knows_the_old_prelude_and_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
