#include "common/lines.h"

#include <string.h>

#include "common/search.h"

struct lines lines_find(struct arena *arena, const char *text, uint32_t size)
{
    const char *end = text + size;
    uint32_t count = 1;
    for (const char *at = text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        count++;
    uint32_t *starts = ARENA_NEW(arena, uint32_t, count), *next = starts + 1;
    for (const char *at = text; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        *next++ = (uint32_t)(at + 1 - text);
    return (struct lines){starts, count, size};
}

uint32_t lines_number_at(const struct lines *lines, uint32_t offset)
{
    return first_above(lines->starts, lines->count, sizeof *lines->starts, 0, offset);
}
