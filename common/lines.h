// Where the lines of a text start. Lines count from 1.
#pragma once

#include <stdint.h>

#include "common/arena.h"

struct lines {
    const uint32_t *starts;
    uint32_t count; // a final line feed starts one more, empty line
    uint32_t text_size;
};

struct lines lines_find(struct arena *arena, const char *text, uint32_t size);

// The line that holds the byte.
uint32_t lines_number_at(const struct lines *lines, uint32_t offset);

static inline uint32_t lines_start(const struct lines *lines, uint32_t line)
{
    return lines->starts[line - 1];
}

// The offset of the line's feed, or the end of the text.
static inline uint32_t lines_end(const struct lines *lines, uint32_t line)
{
    return line < lines->count ? lines->starts[line] - 1 : lines->text_size;
}
