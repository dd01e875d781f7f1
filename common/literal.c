#include "common/literal.h"

#include <gmp.h>
#include <string.h>

#include "common/bytes.h"
#include "common/text.h"

const char *literal_read_integer(const char *text, uint8_t *bytes_ret, size_t size)
{
    unsigned base = (unsigned)text_number_base(text);
    const char *at = base == 10 ? text : text + 2;
    g_autoptr(GString) digits = g_string_new(NULL);
    for (; *at == '_' || (unsigned)g_ascii_xdigit_value(*at) < base; at++) {
        if (*at != '_')
            g_string_append_c(digits, *at);
    }
    memset(bytes_ret, 0, size);
    if (digits->len == 0)
        return text;
    mpz_t number;
    mpz_init_set_str(number, digits->str, (int)base);
    size_t needed = (mpz_sizeinbase(number, 2) + 7) / 8;
    if (needed <= size)
        mpz_export(bytes_ret + size - needed, NULL, 1, 1, 0, 0, number);
    mpz_clear(number);
    return needed <= size ? at : NULL;
}

// The rest of `\x41`.
static bool read_byte_escape(const char **at, GString *bytes, GError **error)
{
    const char *digits = *at;
    if (!g_ascii_isxdigit(digits[0]) || !g_ascii_isxdigit(digits[1]))
        return error_fail(error, "expected two hexadecimal digits");
    g_string_append_c(
        bytes, (char)(g_ascii_xdigit_value(digits[0]) << 4 | g_ascii_xdigit_value(digits[1])));
    *at += 2;
    return true;
}

// The rest of `\u{1F600}`.
static bool read_unicode_escape(const char **at, GString *bytes, GError **error)
{
    if (**at != '{')
        return error_fail(error, "expected `{`");
    char *end = NULL;
    uint64_t character = g_ascii_strtoull(++*at, &end, 16);
    if (!g_ascii_isxdigit(**at) || character > UINT32_MAX ||
        !g_unichar_validate((gunichar)character))
        return error_fail(error, "the escape is not a character");
    g_string_append_unichar(bytes, (gunichar)character);
    *at = end + (*end == '}');
    return *end == '}' || error_fail(error, "expected `}`");
}

static bool read_escape(const char **at, GString *bytes, GError **error)
{
    static const char letters[] = "nrt0\"'\\", meanings[] = "\n\r\t\0\"'\\";
    char letter = **at;
    const char *simple = letter ? strchr(letters, letter) : NULL;
    if (!simple && letter != 'x' && letter != 'u')
        return error_fail(error, "unknown escape");
    ++*at;
    if (simple) {
        g_string_append_c(bytes, meanings[simple - letters]);
        return true;
    }
    return letter == 'x' ? read_byte_escape(at, bytes, error)
                         : read_unicode_escape(at, bytes, error);
}

bool literal_read_string(const char **at, GString *bytes, GError **error)
{
    for (;;) {
        size_t plain = strcspn(*at, "\"\\");
        g_string_append_len(bytes, *at, (gssize)plain);
        *at += plain;
        if (!**at)
            return error_fail(error, "the string has no closing quote");
        if (*(*at)++ == '"')
            return true;
        if (!read_escape(at, bytes, error))
            return false;
    }
}

void literal_append_decimal(GString *out, const uint8_t *bytes, size_t size)
{
    char digits[3 * LITERAL_MAX_INTEGER_SIZE];
    // Most numbers fit a word, and GMP would allocate for each.
    if (size <= sizeof(uint64_t)) {
        uint64_t word = cursor_be(&(struct cursor){.data = bytes, .size = size}, size);
        char *end = digits + sizeof digits, *start = end;
        do
            *--start = (char)('0' + word % 10);
        while (word /= 10);
        g_string_append_len(out, start, end - start);
        return;
    }
    mpz_t number;
    mpz_init(number);
    mpz_import(number, size, 1, 1, 0, 0, bytes);
    g_string_append(out, mpz_get_str(digits, 10, number));
    mpz_clear(number);
}

void literal_append_string(GString *out, const char *text, size_t size)
{
    static const char special[] = {'"', '\\', '\n', '\r', '\t', '\0'};
    static const char letters[] = {'"', '\\', 'n', 'r', 't', '0'};
    g_string_append_c(out, '"');
    size_t start = 0;
    for (size_t i = 0; i < size; i++) {
        const char *found = memchr(special, text[i], sizeof special);
        if (found) {
            text_append_visible(out, text + start, (gssize)(i - start));
            g_string_append_printf(out, "\\%c", letters[found - special]);
            start = i + 1;
        }
    }
    text_append_visible(out, text + start, (gssize)(size - start));
    g_string_append_c(out, '"');
}

char *literal_bare_names(const char *path)
{
    GString *bare = g_string_new(path);
    g_string_replace(bare, "r#", "", 0);
    return g_string_free(bare, false);
}
