// Builds the project around the user, to see whether some code is its own.
#pragma once

#include "host/model/model.h"
#include "host/system/context.h"

struct search {
    const struct launch_context *context;
    struct arena *arena; // owns the models and labels
    GHashTable
        *builds;       // `PROFILE DIRECTORY`, to its struct candidate; one that failed has no model
    GArray *tried;     // struct candidate: each search adds the builds that it compared in vain
    GError *failure;   // of the first build that failed
    bool looks_below;  // also at the projects in the folders below a directory
    GHashTable *below; // a directory, to an array of those packages; made when it is needed
};

// Tries each profile of those packages near `directory` that may be the code's. With `name`, only
// the package of that name. NULL if none matches.
const struct model *search_project(struct search *search, const char *directory, GBytes *code,
                                   enum program_kind kind, const char *name);
