// A product's folder in the cache. It holds the debug object, and a stamp that says what the object
// was made from.
#pragma once

#include <time.h>

#include "host/build/build.h"
#include "host/build/forc_run.h"

// Where and how a package is to be built.
struct product_site {
    const struct forc_tool *tool;
    const struct package *package;
    bool tests;
    const char *profile;   // the definition of the build profile, if not the package's own; or NULL
    const char *root_lock; // the lock file of the project that it is a dependency of, or NULL
    const char *folder;
    const char *recipe; // from recipe_make
};

// NULL if there is none, or if it is out of date.
struct build_product *product_load(const struct product_site *site);

// The files among the materials.
#define MATERIAL_BYTECODE "program.bin"
#define MATERIAL_ABI "abi.json"
#define MATERIAL_MAP "map.json"
#define MATERIAL_LISTING "listing.txt"
#define MATERIAL_SLOTS "storage_slots.json"

// What a run of forc gave for one product.
struct product_materials {
    const char *outputs;           // the folder of the files
    const GPtrArray *dependencies; // struct package; see needs_of
    const char *stand_in;          // the copy of the package that forc was given, or NULL
    struct timespec started;
    const struct forc_hold *hold; // of that run, or NULL
    // The products of a run share these.
    struct source_texts *texts;
    struct input_memo *inputs;
    bool has_listing;
    // It is a contract as printed_code.h restores it, with no map. That serves its tests alone: a
    // plain build gets forc's own files.
    bool is_restored;
};

// Converts them, and replaces the folder's object and stamp. The caller holds the folder's lock.
// Reports nothing, and so may run on any thread.
struct build_product *product_make(const struct product_site *site,
                                   const struct product_materials *materials, GError **error);

void product_destroy(struct build_product *product);
