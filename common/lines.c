#include "common/lines.h"

#include <string.h>

#include "common/search.h"

struct lines lines_find(struct arena *arena, const char *text, uint32_t size)
{
    GArray *starts = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t start = 0;;) {
        g_array_append_val(starts, start);
        const char *feed = memchr(text + start, '\n', size - start);
        if (!feed)
            break;
        start = (uint32_t)(feed + 1 - text);
    }
    uint32_t count = starts->len;
    return (struct lines){arena_adopt_array(arena, starts), count, size};
}

uint32_t lines_number_at(const struct lines *lines, uint32_t offset)
{
    return first_above(lines->starts, lines->count, sizeof *lines->starts, 0, offset);
}
