#include "host/dap/columns.h"
#include "host/dap/framing.h"
#include "tests/unit/unit.h"

static void assert_refused(const char *input, const char *reason)
{
    g_autoptr(GError) error = NULL;
    struct dap_frame frame;
    REQUIRE(!dap_frame_parse(input, strlen(input), &frame, &error));
    assert_contains(error->message, reason);
}

TEST(a_message_is_found_only_once_it_is_whole)
{
    static const char input[] = "content-length:  2 \r\nContent-Type: json\r\n\r\n{}Content";
    size_t whole = strlen(input) - strlen("Content");
    for (size_t size = 0; size <= strlen(input); size++) {
        struct dap_frame frame;
        assert_true(dap_frame_parse(input, size, &frame, NULL));
        assert_int_equal(frame.size, size < whole ? 0 : whole);
        assert_ptr_equal(frame.body, size < whole ? NULL : input + whole - 2);
    }
}

TEST(a_bad_header_is_refused_with_its_fault)
{
    assert_refused("Length: 2\r\n\r\n{}", "no Content-Length");
    assert_refused("Content-Length: -1\r\n\r\n", "not a number of bytes");
    assert_refused("Content-Length:\r\n\r\n", "not a number of bytes");
    assert_refused("Content-Length: 4194305\r\n\r\n", "over the limit");
    assert_refused("Content-Length: 99999999999999999999999\r\n\r\n", "over the limit");
    g_autofree char *endless = g_strnfill(DAP_HEADER_LIMIT, 'x');
    assert_refused(endless, "header is over the limit");
}

TEST(columns_count_utf16_units)
{
    static const char line[] = "aé燃🦀z\nnext";
    static const size_t bytes[] = {0, 1, 3, 6, 10, 11}, units[] = {0, 1, 2, 3, 5, 6};
    for (size_t i = 0; i < G_N_ELEMENTS(bytes); i++) {
        assert_int_equal(dap_units_in(line, bytes[i]), units[i]);
        assert_int_equal(dap_bytes_in(line, strlen(line), units[i]), bytes[i]);
    }
    assert_int_equal(dap_bytes_in(line, strlen(line), 4), 6);
    assert_int_equal(dap_bytes_in(line, strlen(line), 99), 11);
    assert_int_equal(dap_units_in("\xff\xf0\x9f", 3), 3);
}

TEST(columns_agree_with_a_conversion_to_utf16)
{
    static const gint32 ends[] = {0x80, 0x800, 0xd800, 0x110000};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 500; i++) {
        gint32 kind = g_rand_int_range(random, 0, G_N_ELEMENTS(ends));
        gint32 character = g_rand_int_range(random, kind == 3 ? 0xe000 : ' ', ends[kind]);
        g_string_append_unichar(text, (gunichar)character);
        glong units = 0;
        g_free(g_utf8_to_utf16(text->str, -1, NULL, &units, NULL));
        assert_int_equal(dap_units_in(text->str, text->len), units);
        assert_int_equal(dap_bytes_in(text->str, text->len, (size_t)units), text->len);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_is_found_only_once_it_is_whole),
        cmocka_unit_test(a_bad_header_is_refused_with_its_fault),
        cmocka_unit_test(columns_count_utf16_units),
        cmocka_unit_test(columns_agree_with_a_conversion_to_utf16),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
