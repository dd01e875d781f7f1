#include "host/addr2line/query.h"

#include <stdlib.h>

#define BLANKS " \t\r\n"

enum { NO_DIGIT = 99 };

static inline unsigned digit_value(char character)
{
    unsigned decimal = (unsigned char)character - '0',
             letter = ((unsigned char)character | 0x20U) - 'a';
    return decimal < 10 ? decimal : letter < 6 ? letter + 10 : NO_DIGIT;
}

// Stops at the first character that is no digit, and returns it. NULL if the number is too large.
static inline const char *parse_digits(const char *text, unsigned base, uint64_t *value_ret)
{
    uint64_t value = 0;
    for (unsigned digit; (digit = digit_value(*text)) < base; text++) {
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return NULL;
    }
    *value_ret = value;
    return text;
}

bool query_parse_name(const struct fueldbg_lookup *lookup, const char *text, uint64_t *address_ret)
{
    struct fueldbg_text name = {text, strcspn(text, BLANKS "+")};
    if (fueldbg_lookup_name(lookup, name, address_ret) != FUELDBG_LOOKUP_OK)
        return false;
    const char *rest = text + name.length + strspn(text + name.length, BLANKS);
    *address_ret += *rest == '+' ? strtoull(rest + 1, NULL, 0) : 0;
    return true;
}

uint64_t query_guess_address(const char *line, unsigned base)
{
    uint64_t address = 0;
    bool has_prefix = line[0] == '0' && (line[1] | 0x20) == 'x';
    const char *end =
        has_prefix ? parse_digits(line + 2, 16, &address) : parse_digits(line, base, &address);
    return end ? address : UINT64_MAX;
}

uint64_t query_parse_gnu(const struct fueldbg_lookup *lookup, const char *line)
{
    while (*line == ' ' || *line == '\t')
        line++;
    uint64_t address = 0;
    unsigned first = digit_value(*line);
    // A word that starts with a to f is a name only with an offset.
    if (first == NO_DIGIT || (first >= 10 && strchr(line, '+')))
        return query_parse_name(lookup, line, &address) ? address : 0;
    return query_guess_address(line, 16);
}

static struct fueldbg_text take_word(const char **line, bool may_be_quoted)
{
    const char *start = *line;
    while (*start == ' ' || *start == '\t')
        start++;
    const char *closing =
        may_be_quoted && (*start == '"' || *start == '\'') ? strchr(start + 1, *start) : NULL;
    if (closing) {
        *line = closing + 1;
        return (struct fueldbg_text){start + 1, (size_t)(closing - start - 1)};
    }
    *line = start + strcspn(start, BLANKS);
    return (struct fueldbg_text){start, (size_t)(*line - start)};
}

struct fueldbg_text query_parse_llvm(const char *line, struct address_query *query)
{
    static const char *const prefixes[] = {
        [QUERY_CODE] = "CODE ", [QUERY_DATA] = "DATA ", [QUERY_FRAME] = "FRAME "};
    for (size_t kind = 0; kind < sizeof prefixes / sizeof *prefixes; kind++) {
        if (*line == *prefixes[kind] &&
            strncmp(line, prefixes[kind], strlen(prefixes[kind])) == 0) {
            query->kind = kind;
            line += strlen(prefixes[kind]);
            break;
        }
    }
    if (!query->object.data)
        query->object = take_word(&line, true);
    return take_word(&line, false);
}

bool query_parse_llvm_number(struct fueldbg_text word, uint64_t *value_ret)
{
    const char *digits = word.data, *end = word.data + word.length;
    unsigned base = 10;
    if (word.length >= 2 && digits[0] == '0') {
        char letter = (char)(digits[1] | 0x20);
        base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
        digits += base != 8 || digits[1] == 'o' ? 2 : 1;
    }
    return digits < end && parse_digits(digits, base, value_ret) == end;
}
