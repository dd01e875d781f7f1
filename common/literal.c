#include "common/literal.h"

#include <string.h>

#include "common/text.h"

static unsigned base_of(const char *number)
{
    if (g_str_has_prefix(number, "0x"))
        return 16;
    if (g_str_has_prefix(number, "0o"))
        return 8;
    return g_str_has_prefix(number, "0b") ? 2 : 10;
}

// Returns false on overflow.
static bool push_digit(uint8_t *bytes, size_t size, unsigned base, unsigned digit)
{
    unsigned carry = digit;
    for (size_t i = size; i-- > 0;) {
        carry += bytes[i] * base;
        bytes[i] = (uint8_t)carry;
        carry >>= 8;
    }
    return carry == 0;
}

const char *literal_read_integer(const char *text, uint8_t *bytes_ret, size_t size)
{
    unsigned base = base_of(text);
    const char *at = base == 10 ? text : text + 2;
    bool has_digits = false;
    memset(bytes_ret, 0, size);
    for (; *at == '_' || (unsigned)g_ascii_xdigit_value(*at) < base; at++) {
        if (*at != '_' && !push_digit(bytes_ret, size, base, (unsigned)g_ascii_xdigit_value(*at)))
            return NULL;
        has_digits |= *at != '_';
    }
    return has_digits ? at : text;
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
    uint8_t rest[LITERAL_MAX_INTEGER_SIZE];
    memcpy(rest, bytes, size);
    char digits[3 * LITERAL_MAX_INTEGER_SIZE];
    size_t first_digit = sizeof digits;
    size_t first_byte = 0;
    do {
        unsigned remainder = 0;
        for (size_t i = first_byte; i < size; i++) {
            remainder = remainder << 8 | rest[i];
            rest[i] = (uint8_t)(remainder / 10);
            remainder %= 10;
        }
        digits[--first_digit] = (char)('0' + remainder);
        while (first_byte < size && rest[first_byte] == 0)
            first_byte++;
    } while (first_byte < size);
    g_string_append_len(out, digits + first_digit, (gssize)(sizeof digits - first_digit));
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
