// How often each route of each source function was taken, over all its copies in all programs.
#pragma once

#include "host/forc/files/sources.h"
#include "host/report/coverage/routes.h"
#include "host/report/report.h"

struct count {
    uint64_t known;
    bool may_be_more; // some copy leaves it open
};

struct counted_function {
    const struct routes *routes;
    struct count *counts; // by edge
};

struct census {
    struct arena *arena;
    struct sources *sources; // the report's files, under the same indexes
    GHashTable *functions;   // from a struct sway_function to its struct counted_function
    GHashTable *compiled;    // the functions that have instructions in some program
};

struct census *census_take(struct arena *arena, const struct report *report);

// Any function of the sources has one, with counts of 0 if it never ran.
struct counted_function *census_function(const struct census *census,
                                         const struct sway_function *function);
