// The choice among the stored objects of one code, which different packages may compile to.
#pragma once

#include "host/model/model.h"

// How the package that a model was built from lies to the user's directory. Greater is nearer.
enum nearness {
    NEAR_NOT,
    NEAR_BESIDE, // below that directory, or in the same workspace
    NEAR_AROUND,
};

enum nearness nearness_of(const struct model *model, const char *directory);

// Puts the likeliest of the models first.
void nearest_sort(GPtrArray *models, const char *directory);

// For sorted models: a note that says which was taken if that may be the wrong one, or NULL.
char *nearest_explain(const GPtrArray *models, const char *directory);
