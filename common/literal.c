#include "common/literal.h"

#include <string.h>

#include "common/text.h"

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
