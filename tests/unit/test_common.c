#include <glib/gstdio.h>
#include <unistd.h>

#include "common/bytes.h"
#include "common/file.h"
#include "common/json_writer.h"
#include "common/text.h"
#include "tests/unit/unit.h"

static void assert_json_error(const char *text, const char *part)
{
    g_autoptr(arena) arena = arena_create();
    g_autoptr(GError) error = NULL;
    assert_null(json_parse(arena, text, strlen(text), &error));
    REQUIRE(error);
    assert_contains(error->message, part);
}

TEST(json_keeps_all_64_bits_and_skips_a_bom)
{
    g_autoptr(arena) arena = arena_create();
    const char *text = "\xef\xbb\xbf{\"a\":[18446744073709551615,18446744073709551616,-1,1.5]}\r\n";
    const struct json *numbers = json_get(json_parse(arena, text, strlen(text), NULL), "a");
    uint64_t value = 0;
    assert_true(json_u64(json_at(numbers, 0), &value));
    assert_true(value == UINT64_MAX);
    for (size_t i = 1; i <= 4; i++)
        assert_false(json_u64(json_at(numbers, i), &value));
}

TEST(json_errors_name_the_cause)
{
    assert_json_error("{\n  \"a\": tru }", "line 2");
    assert_json_error("", "premature EOF");
    assert_json_error("{} {}", "trailing garbage");
    assert_json_error("\xff\xfe{", "UTF-16");
    g_autofree char *deep = g_strnfill(100000, '[');
    assert_json_error(deep, "nests deeper than 100");
}

TEST(any_bytes_written_as_a_json_string_parse_again)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        char bytes[12] = {0};
        for (size_t i = 0; i + 1 < sizeof bytes; i++)
            bytes[i] = (char)g_rand_int_range(random, 1, round % 2 ? 128 : 256);
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(json_writer) writer = json_writer_create(text);
        json_put_string(writer, NULL, bytes);
        g_autoptr(arena) arena = arena_create();
        g_autofree char *valid = g_utf8_make_valid(bytes, -1);
        assert_string_equal(json_string(json_parse(arena, text->str, text->len, NULL)), valid);
    }
}

TEST(numbers_parse_in_each_base_and_never_wrap)
{
    uint64_t value = 0;
    assert_true(text_parse_u64("1_000", &value) && value == 1000);
    assert_true(text_parse_u64("0xFF", &value) && value == 255);
    assert_true(text_parse_u64("0b101", &value) && value == 5);
    assert_true(text_parse_u64("010", &value) && value == 10);
    const char *bad[] = {"", "0x", "-1", "1a", "_1", " 1", "0b2", "18446744073709551616"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(text_parse_u64(bad[i], &value));
}

TEST(hex_needs_whole_bytes)
{
    uint8_t bytes[2];
    assert_true(text_parse_hex_exact("0xAb01", bytes, 2));
    g_autofree char *text = text_hex(bytes, 2);
    assert_string_equal(text, "ab01");
    assert_false(text_parse_hex_exact("ab0", bytes, 2));
    assert_false(text_parse_hex_exact("ab", bytes, 2));
    assert_false(text_parse_hex_exact("abzz", bytes, 2));
}

TEST(control_characters_are_shown)
{
    static const char text[] = "a\x1b[2J\r\0\xc2\x9b\xff\t\u00e9\n";
    g_autoptr(GString) out = g_string_new(NULL);
    text_append_visible(out, text, sizeof text - 1);
    assert_string_equal(out->str, "a\\x1b[2J\\x0d\\x00\\u{9b}\\xff\t\u00e9\n");
    g_autofree char *name = text_one_line("a\n#0 b");
    assert_string_equal(name, "a\\n#0 b");
}

TEST(only_near_words_are_suggested)
{
    const char *words[] = {"break", "backtrace", "continue", "help"};
    const char *swapped = NULL, *unrelated = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        text_keep_nearest("braek", words[i], &swapped);
        text_keep_nearest("shell", words[i], &unrelated);
    }
    assert_string_equal(swapped, "break");
    assert_null(unrelated);
}

TEST(a_cursor_stays_failed)
{
    struct cursor cursor = {.data = (const uint8_t[]){1, 2, 3}, .size = 3};
    assert_int_equal(cursor_be(&cursor, 2), 0x102);
    assert_null(cursor_take(&cursor, UINT64_MAX));
    assert_int_equal(cursor_be(&cursor, 1), 0);
    assert_true(cursor.overrun);
    assert_int_equal(cursor.offset, 2);
}

TEST(an_endless_file_is_refused)
{
    g_autoptr(GError) error = NULL;
    size_t size = 0;
    assert_null(file_read("/dev/zero", 1 << 20, &size, &error));
    REQUIRE(error);
    assert_contains(error->message, "larger than the limit");
}

TEST(writing_follows_a_link_and_leaves_no_other_file)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *file = g_build_filename(folder, "file", NULL);
    g_autofree char *link = g_build_filename(folder, "link", NULL);
    assert_true(file_write(file, "old", 3, NULL));
    assert_int_equal(symlink(file, link), 0);
    assert_true(file_write(link, "new", 3, NULL));
    size_t size = 0;
    g_autofree char *text = file_read(file, 3, &size, NULL);
    assert_string_equal(text, "new");
    assert_int_equal(g_remove(link) | g_remove(file) | g_rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_keeps_all_64_bits_and_skips_a_bom),
        cmocka_unit_test(json_errors_name_the_cause),
        cmocka_unit_test(any_bytes_written_as_a_json_string_parse_again),
        cmocka_unit_test(numbers_parse_in_each_base_and_never_wrap),
        cmocka_unit_test(hex_needs_whole_bytes),
        cmocka_unit_test(control_characters_are_shown),
        cmocka_unit_test(only_near_words_are_suggested),
        cmocka_unit_test(a_cursor_stays_failed),
        cmocka_unit_test(an_endless_file_is_refused),
        cmocka_unit_test(writing_follows_a_link_and_leaves_no_other_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
