// forc's source map, in both of its forms: byte offsets up to 0.51, lines and columns since.
#pragma once

#include "host/forc/source/sources.h"

struct map_span {
    const struct source *source; // NULL where the map says nothing
    uint32_t start, end;
};

struct source_map {
    struct map_span *spans; // one for each instruction
    uint32_t strays;        // entries past the last instruction
    bool has_offsets;       // the old form
};

// Loads the files that the map names, and fails if a span does not fit its file.
bool source_map_parse(struct sources *sources, const char *text, size_t size,
                      uint32_t instruction_count, struct source_map *map_ret, GError **error);
