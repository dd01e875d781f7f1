// From a place in the source to the instructions where a breakpoint lies.
#pragma once

#include "host/engine/breakpoint.h"

// A statement with no code of its own is reached at the jump that chooses it.
enum site_side { SITE_ALWAYS, SITE_IF_TAKEN, SITE_IF_NOT_TAKEN };

struct site {
    const struct model *model; // NULL in code that has none
    uint32_t offset;
    uint32_t scope; // the frame that the breakpoint is in, or MODEL_NONE
    enum site_side side;
};

struct resolution {
    GArray *sites; // struct site, with those of one copy together; the caller frees it
    uint32_t line; // where a BREAK_AT_LINE came to lie, else 0
};

// If no model has the location, the error says why, and suggests the nearest name.
bool location_resolve(const struct model *const *models, size_t model_count,
                      const struct break_location *location, struct resolution *resolution_ret,
                      GError **error);

// Whether `name` is the file's path or its last components.
bool location_names_file(const struct model_file *file, const char *name);

// Whether `name` is the function's, with or without its type, generic arguments and module.
bool location_names_function(const struct model *model, const struct model_function *function,
                             const char *name);

// The first file that `name` names, the user's own before a library's.
const struct model_file *location_find_file(const struct model *const *models, size_t model_count,
                                            const char *name, GError **error);
