// A line table from the source map alone.
#pragma once

#include "host/forc/files/map.h"

// Fills the rows of a model that has its bytecode and `row_count`. Fails if the map is evidently
// that of another program.
bool plain_fill_model(const struct source_map *map, struct model *model, GError **error);
