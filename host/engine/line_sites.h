// The instructions at which a breakpoint on a line lies.
#pragma once

#include "host/engine/location.h"

// Adds the sites of the location's line, or of the next that has code, in the files of that name
// and origin. Returns that line, or 0 if there is none.
uint32_t line_find_sites(const struct model *const *models, size_t model_count,
                         const struct break_location *location, enum file_origin origin,
                         GArray *sites);
