#include "host/abi/scanner.h"

#include <string.h>

#include "common/error.h"

char abi_scan_peek(struct abi_scanner *scanner)
{
    while (g_ascii_isspace(*scanner->at))
        scanner->at++;
    return *scanner->at;
}

bool abi_scan_accept(struct abi_scanner *scanner, const char *punctuation)
{
    abi_scan_peek(scanner);
    size_t length = strlen(punctuation);
    if (strncmp(scanner->at, punctuation, length) != 0)
        return false;
    scanner->at += length;
    return true;
}

bool abi_scan_expect(struct abi_scanner *scanner, const char *punctuation)
{
    return abi_scan_accept(scanner, punctuation) ||
           error_fail(scanner->error, "expected `%s`", punctuation);
}

char *abi_scan_word(struct abi_scanner *scanner)
{
    abi_scan_peek(scanner);
    const char *start = scanner->at;
    while (g_ascii_isalnum(*scanner->at) || *scanner->at == '_' || (guchar)*scanner->at >= 0x80)
        scanner->at++;
    return g_strndup(start, (size_t)(scanner->at - start));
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

static unsigned base_of(const char *word)
{
    if (g_str_has_prefix(word, "0x"))
        return 16;
    if (g_str_has_prefix(word, "0o"))
        return 8;
    return g_str_has_prefix(word, "0b") ? 2 : 10;
}

bool abi_scan_integer(struct abi_scanner *scanner, const char *type_name, uint8_t *bytes,
                      size_t size)
{
    struct abi_scanner ahead = *scanner;
    g_autofree char *word = abi_scan_word(&ahead);
    abi_scan_peek(scanner);
    unsigned base = base_of(word);
    const char *c = base == 10 ? word : word + 2;
    size_t digit_count = 0;
    memset(bytes, 0, size);
    for (; *c == '_' || (unsigned)g_ascii_xdigit_value(*c) < base; c++) {
        if (*c != '_' && !push_digit(bytes, size, base, (unsigned)g_ascii_xdigit_value(*c)))
            return error_fail(scanner->error, "the number is too large for a %s", type_name);
        digit_count += *c != '_';
    }
    if (digit_count == 0 || (*c && !g_str_equal(c, type_name)))
        return error_fail(scanner->error, "expected a %s", type_name);
    *scanner = ahead;
    return true;
}

static bool scan_hex_byte(struct abi_scanner *scanner, GString *bytes)
{
    const char *at = scanner->at;
    if (!g_ascii_isxdigit(at[0]) || !g_ascii_isxdigit(at[1]))
        return error_fail(scanner->error, "expected two hexadecimal digits");
    g_string_append_c(bytes,
                      (char)(g_ascii_xdigit_value(at[0]) << 4 | g_ascii_xdigit_value(at[1])));
    scanner->at += 2;
    return true;
}

bool abi_scan_hex(struct abi_scanner *scanner, GString *bytes)
{
    if (!abi_scan_expect(scanner, "0x"))
        return false;
    while (g_ascii_isalnum(*scanner->at) || *scanner->at == '_')
        if (*scanner->at == '_')
            scanner->at++;
        else if (!scan_hex_byte(scanner, bytes))
            return false;
    return true;
}

// The rest of `\u{1F600}`.
static bool scan_unicode_escape(struct abi_scanner *scanner, GString *bytes)
{
    if (!abi_scan_expect(scanner, "{"))
        return false;
    g_autofree char *digits = abi_scan_word(scanner);
    guint64 character = 0;
    if (!g_ascii_string_to_unsigned(digits, 16, 0, G_MAXUINT32, &character, NULL) ||
        !g_unichar_validate((gunichar)character))
        return error_fail(scanner->error, "the escape is not a character");
    g_string_append_unichar(bytes, (gunichar)character);
    return abi_scan_expect(scanner, "}");
}

static bool scan_escape(struct abi_scanner *scanner, GString *bytes)
{
    static const char letters[] = "nrt0\"'\\";
    static const char meanings[] = "\n\r\t\0\"'\\";
    char c = *scanner->at;
    const char *letter = c ? strchr(letters, c) : NULL;
    if (!letter && c != 'x' && c != 'u')
        return error_fail(scanner->error, "unknown escape");
    scanner->at++;
    if (letter) {
        g_string_append_c(bytes, meanings[letter - letters]);
        return true;
    }
    return c == 'x' ? scan_hex_byte(scanner, bytes) : scan_unicode_escape(scanner, bytes);
}

bool abi_scan_string(struct abi_scanner *scanner, GString *bytes)
{
    if (!abi_scan_accept(scanner, "\""))
        return error_fail(scanner->error, "expected a string in double quotes");
    while (*scanner->at && *scanner->at != '"') {
        char c = *scanner->at++;
        if (c != '\\')
            g_string_append_c(bytes, c);
        else if (!scan_escape(scanner, bytes))
            return false;
    }
    return abi_scan_expect(scanner, "\"");
}
