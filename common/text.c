#include "common/text.h"

#include <nettle/base16.h>
#include <string.h>

enum { LONGEST_SUGGESTION = 63 };

void text_append_hex(GString *out, const void *bytes, size_t size)
{
    size_t start = out->len;
    g_string_set_size(out, start + BASE16_ENCODE_LENGTH(size));
    base16_encode_update(out->str + start, size, bytes);
}

char *text_hex(const void *bytes, size_t size)
{
    GString *out = g_string_sized_new(BASE16_ENCODE_LENGTH(size));
    text_append_hex(out, bytes, size);
    return g_string_free(out, false);
}

GByteArray *text_parse_hex(const char *text, size_t length)
{
    size_t prefix = length >= 2 && g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
    size_t size = BASE16_DECODE_LENGTH(length);
    g_autofree uint8_t *bytes = g_malloc(size + 1);
    struct base16_decode_ctx decoder;
    base16_decode_init(&decoder);
    if (!base16_decode_update(&decoder, &size, bytes, length - prefix, text + prefix) ||
        !base16_decode_final(&decoder))
        return NULL;
    return g_byte_array_new_take(g_steal_pointer(&bytes), size);
}

bool text_parse_hex_exact(const char *text, void *bytes_ret, size_t size)
{
    g_autoptr(GByteArray) bytes = text_parse_hex(text, strlen(text));
    if (!bytes || bytes->len != size)
        return false;
    memcpy(bytes_ret, bytes->data, size);
    return true;
}

int text_number_base(const char *number)
{
    switch (number[0] == '0' ? g_ascii_tolower(number[1]) : 0) {
    case 'x':
        return 16;
    case 'o':
        return 8;
    case 'b':
        return 2;
    default:
        return 10;
    }
}

bool text_parse_u64(const char *text, uint64_t *value_ret)
{
    int base = text_number_base(text);
    const char *digits = base == 10 ? text : text + 2;
    if (!g_ascii_isxdigit(*digits))
        return false;
    uint64_t value = 0;
    for (; *digits; digits++) {
        if (*digits == '_')
            continue;
        int digit = g_ascii_xdigit_value(*digits);
        if (digit < 0 || digit >= base || !g_uint64_checked_mul(&value, value, base) ||
            !g_uint64_checked_add(&value, value, digit))
            return false;
    }
    *value_ret = value;
    return true;
}

size_t text_byte_order_mark(const char *text, size_t size)
{
    static const char mark[] = "\xef\xbb\xbf";
    return size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

bool text_is_utf16(const char *text, size_t size)
{
    return size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0);
}

bool text_is_obeyed(gunichar character)
{
    bool reorders = (character >= 0x202a && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    return reorders || (g_unichar_iscntrl(character) && character != '\t' && character != '\n');
}

static void append_escaped(GString *out, const char *text, gssize length, const char *line_feed)
{
    const char *end = text + (length < 0 ? strlen(text) : (size_t)length);
    while (text < end) {
        const char *plain = text;
        while (text < end && g_ascii_isprint(*text))
            text++;
        g_string_append_len(out, plain, text - plain);
        if (text == end)
            break;
        gunichar character = g_utf8_get_char_validated(text, end - text);
        if (!g_unichar_validate(character) || (character < 0x80 && text_is_obeyed(character))) {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
            continue;
        }
        if (character == '\n')
            g_string_append(out, line_feed);
        else if (text_is_obeyed(character))
            g_string_append_printf(out, "\\u{%x}", character);
        else
            g_string_append_unichar(out, character);
        text = g_utf8_next_char(text);
    }
}

void text_append_visible(GString *out, const char *text, gssize length)
{
    append_escaped(out, text, length, "\n");
}

void text_append_one_line(GString *out, const char *text, gssize length)
{
    append_escaped(out, text, length, "\\n");
}

char *text_one_line(const char *text)
{
    GString *out = g_string_new(NULL);
    text_append_one_line(out, text, -1);
    return g_string_free(out, false);
}

// The edits between two words, a swap of neighbours counting as one and case as none.
static size_t distance(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_SUGGESTION || columns > LONGEST_SUGGESTION)
        return SIZE_MAX;
    uint8_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {0};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            bool differs = g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]);
            best = MIN(best, cost[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

void text_keep_nearest(const char *word, const char *candidate, const char **nearest)
{
    size_t edits = distance(word, candidate);
    if (edits <= MAX(1, strlen(word) / 3) && (!*nearest || edits < distance(word, *nearest)))
        *nearest = candidate;
}

int text_compare_elements(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}
