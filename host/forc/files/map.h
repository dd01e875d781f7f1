// forc's source map, in both of its forms: byte offsets up to 0.51, lines and columns since.
// Also the line table of its debug_symbols.obj.
#pragma once

#include "host/forc/files/sources.h"

struct map_span {
    const struct source *source; // NULL where the map says nothing
    uint32_t start, end;
};

static inline bool map_span_equal(const struct map_span *left, const struct map_span *right)
{
    return left->source == right->source && left->start == right->start && left->end == right->end;
}

struct source_map {
    struct map_span *spans; // one for each instruction
    uint32_t strays;        // entries past the last instruction
    bool has_ends;          // false for DWARF, whose spans are empty
    bool is_absent;         // forc wrote none, so an instruction without a span tells nothing
};

// Loads the files that the map names, and fails if a span does not fit its file.
bool source_map_parse(struct sources *sources, const char *data, size_t size,
                      uint32_t instruction_count, struct source_map *map_ret, GError **error);
