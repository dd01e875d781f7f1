#include "host/abi/scanner.h"

#include <string.h>

#include "common/error.h"
#include "common/literal.h"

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
    while (literal_is_word_byte(*scanner->at))
        scanner->at++;
    return g_strndup(start, (size_t)(scanner->at - start));
}

bool abi_scan_integer(struct abi_scanner *scanner, const char *type_name, uint8_t *bytes,
                      size_t size)
{
    struct abi_scanner ahead = *scanner;
    g_autofree char *word = abi_scan_word(&ahead);
    abi_scan_peek(scanner);
    const char *suffix = literal_read_integer(word, bytes, size);
    if (!suffix)
        return error_fail(scanner->error, "the number is too large for a %s", type_name);
    if (suffix == word || (*suffix && !g_str_equal(suffix, type_name)))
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

bool abi_scan_string(struct abi_scanner *scanner, GString *bytes)
{
    if (!abi_scan_accept(scanner, "\""))
        return error_fail(scanner->error, "expected a string in double quotes");
    return literal_read_string(&scanner->at, bytes, scanner->error);
}
