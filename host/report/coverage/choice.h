// Which files coverage is reported for.
#pragma once

#include "host/model/model.h"

// The lists of patterns end with NULL.
struct coverage_choice {
    const char *const *roots; // the folders of the projects; none for transactions and objects
    bool library_depth;       // with the standard library and fetched dependencies
    const char *const *include;
    const char *const *exclude;
};

// `is_exercised` tells that a function of the file's package ran.
bool coverage_choice_has(const struct coverage_choice *choice, const struct model_file *file,
                         bool is_exercised);

// Whether a pattern names the file, a folder that holds it, or its package.
bool coverage_pattern_matches(const char *pattern, const char *const *roots,
                              const struct model_file *file);
