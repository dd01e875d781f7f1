#include "common/opcode.h"

#include <glib.h>

#include "common/panic.h"
#include "tests/unit/unit.h"

static void assert_text(uint32_t word, const char *expected)
{
    char text[INSTRUCTION_TEXT_SIZE];
    instruction_format(word, text);
    assert_string_equal(text, expected);
}

TEST(instructions_print_with_their_own_operands)
{
    assert_text(0x1aec5000, "move $r59 $sp");
    assert_text(0x5d406049, "lw $r16 $fp 73");
    assert_text(0x910000b8, "cfei 184");
    assert_text(0x47000000, "noop");
    assert_text(0x2d41048a, "call $r16 $r16 $r18 $cgas");
    assert_text(0x47000001, ".word 0x47000001");
    assert_text(0x00000000, ".word 0x00000000");
}

TEST(there_are_127_opcodes)
{
    unsigned count = 0;
    for (unsigned opcode = 0; opcode <= UINT8_MAX; opcode++)
        count += opcode_info((uint8_t)opcode) != NULL;
    assert_int_equal(count, 127);
}

TEST(what_decodes_encodes_to_the_same_word)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned decoded = 0;
    for (unsigned i = 0; i < 100000; i++) {
        uint32_t word = g_rand_int(random) & UINT32_MAX << 6 * (i % 5);
        struct instruction instruction;
        if (instruction_decode(word, &instruction)) {
            assert_int_equal(instruction_encode(instruction), word);
            decoded++;
        }
    }
    assert_in_range(decoded, 30000, 50000);
}

// -1 if it cannot be known.
static int64_t target_from_100(struct instruction jump)
{
    uint64_t target;
    return instruction_jump_target(jump, 100, &target) ? (int64_t)target : -1;
}

TEST(jump_targets_are_known_unless_a_register_decides)
{
    assert_int_equal(target_from_100((struct instruction){OP_JI, .imm = 3}), 12);
    assert_int_equal(target_from_100((struct instruction){OP_JNZF, .a = 16, .imm = 2}), 112);
    assert_int_equal(target_from_100((struct instruction){OP_JMPB, .imm = 24}), 0);
    assert_int_equal(target_from_100((struct instruction){OP_JAL, 62, REG_PC, .imm = 5}), 120);
    assert_int_equal(target_from_100((struct instruction){OP_JMPB, .imm = 25}), -1);
    assert_int_equal(target_from_100((struct instruction){OP_JMPF, .a = 16}), -1);
    assert_int_equal(target_from_100((struct instruction){OP_JAL, .b = 62}), -1);
    assert_int_equal(target_from_100((struct instruction){OP_ADD, .a = 16}), -1);
}

TEST(names_lead_back_to_their_numbers)
{
    for (unsigned number = 0; number < REG_COUNT; number++)
        assert_int_equal(register_from_name(register_name(number)), number);
    assert_int_equal(register_from_name("$err"), REG_ERROR);
    assert_int_equal(register_from_name("r5"), REG_SP);
    assert_int_equal(register_from_name("r64"), -1);
    assert_int_equal(register_from_name("r"), -1);

    enum panic_reason reason;
    assert_true(panic_reason_from_name("StorageOutOfBounds", &reason));
    assert_int_equal(reason, 0x42);
    assert_false(panic_reason_from_name("Tired", &reason));
    assert_string_equal(panic_reason_name(0xfe), "UnknownPanicReason");
    assert_string_equal(panic_reason_name(PANIC_NOT_RECORDED), "StateNotRecorded");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_print_with_their_own_operands),
        cmocka_unit_test(there_are_127_opcodes),
        cmocka_unit_test(what_decodes_encodes_to_the_same_word),
        cmocka_unit_test(jump_targets_are_known_unless_a_register_decides),
        cmocka_unit_test(names_lead_back_to_their_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
