#include "common/bytes.h"
#include "common/literal.h"
#include "tests/unit/unit.h"

TEST(integers_are_read_up_to_their_suffix)
{
    static const char *const spellings[] = {"1_000u64", "0x3E8_u64", "0o1750u64",
                                            "0b11_1110_1000u64"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        uint8_t bytes[8];
        assert_string_equal(literal_read_integer(spellings[i], bytes, sizeof bytes), "u64");
        assert_int_equal(load_be64(bytes), 1000);
    }
    uint8_t byte;
    assert_string_equal(literal_read_integer("255", &byte, 1), "");
    assert_null(literal_read_integer("256", &byte, 1));
    assert_string_equal(literal_read_integer("0x_", &byte, 1), "0x_");
}

TEST(any_bytes_written_as_a_string_are_read_again)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        char bytes[12];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)g_rand_int(random);
        g_autoptr(GString) written = g_string_new(NULL);
        g_autoptr(GString) again = g_string_new(NULL);
        literal_append_string(written, bytes, sizeof bytes);
        const char *at = written->str + 1;
        assert_true(literal_read_string(&at, again, NULL));
        assert_string_equal(at, "");
        assert_int_equal(again->len, sizeof bytes);
        assert_memory_equal(again->str, bytes, sizeof bytes);
    }
}

TEST(a_bad_string_is_refused)
{
    static const char *const bad[] = {"a",       "a\\",     "\\q\"",    "\\x4\"",
                                      "\\u41\"", "\\u{}\"", "\\u{41\"", "\\u{d800}\""};
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        const char *at = bad[i];
        assert_false(literal_read_string(&at, bytes, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_read_up_to_their_suffix),
        cmocka_unit_test(any_bytes_written_as_a_string_are_read_again),
        cmocka_unit_test(a_bad_string_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
