#include "host/dap/columns.h"

#include <glib.h>

enum { LONGEST_CHARACTER = 4 };

static size_t character_size(const char *text, size_t size)
{
    gunichar character = g_utf8_get_char_validated(text, (gssize)MIN(size, LONGEST_CHARACTER));
    return g_unichar_validate(character) ? (size_t)(g_utf8_next_char(text) - text) : 1;
}

// Those beyond the basic plane are the ones of four bytes.
static size_t character_units(size_t bytes)
{
    return bytes == LONGEST_CHARACTER ? 2 : 1;
}

size_t dap_units_in(const char *text, size_t size)
{
    size_t units = 0;
    for (size_t offset = 0; offset < size;) {
        size_t bytes = character_size(text + offset, size - offset);
        units += character_units(bytes);
        offset += bytes;
    }
    return units;
}

size_t dap_bytes_in(const char *text, size_t size, size_t units)
{
    size_t offset = 0;
    while (offset < size && text[offset] != '\n') {
        size_t bytes = character_size(text + offset, size - offset);
        if (character_units(bytes) > units)
            break;
        units -= character_units(bytes);
        offset += bytes;
    }
    return offset;
}
