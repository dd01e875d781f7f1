// `fueldbg show`: functions by size, and instructions under their source lines.
#pragma once

#include "host/model/model.h"

struct show_style {
    bool library_depth;
    bool colour;
};

void show_append_functions(GString *out, const struct model *model, struct show_style style);

// Shows each copy in `scopes`, an array of uint32_t.
void show_append_copies(GString *out, const struct model *model, const GArray *scopes,
                        struct show_style style);

// For a model that has no functions.
void show_append_everything(GString *out, const struct model *model, struct show_style style);
