// A product's folder in the cache. It holds the debug object, and a stamp that says what the object
// was made from.
#pragma once

#include <time.h>

#include "host/build/build.h"
#include "host/build/forc_run.h"

// Where and how a package is to be built.
struct product_site {
    const struct package *package;
    bool tests;
    const char *profile;   // the definition of the build profile, if not the package's own; or NULL
    const char *root_lock; // the lock file of the project that it is a dependency of, or NULL
    const char *folder;
    const char *recipe; // from recipe_make
};

// NULL if there is none, or if it is out of date.
struct build_product *product_load(const struct product_site *site);

// Converts what a successful run left in `outputs`, and replaces the folder's object and stamp.
// The caller holds the folder's lock.
struct build_product *product_make(const struct product_site *site, const struct forc_run *run,
                                   const char *outputs, const struct timespec *started,
                                   GError **error);

void product_destroy(struct build_product *product);
