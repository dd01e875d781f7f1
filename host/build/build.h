// Runs the user's forc and converts its output, keeping the objects until an input changes.
#pragma once

#include "common/tx/tx.h"
#include "host/model/model.h"
#include "host/system/context.h"

struct build_request {
    const char *path;    // a folder or file within a package or workspace; NULL is "."
    const char *package; // one member of a workspace, or NULL
    bool release;
    const char *profile; // the name of a build profile, in place of `release`; or NULL
    bool tests; // a contract then gives two products: its tests, and the code that they call
    // What is built from its package is then compiled whether it has changed or not. May be NULL.
    struct forc_hold *hold;
};

struct build_dependency {
    const char *package;
    const char *directory;
    struct b256 salt;
};

// One compiled program.
struct build_product {
    struct arena *arena;
    const char *package;
    const char *directory;
    enum program_kind kind;
    bool has_tests;     // built with --tests
    bool is_dependency; // built only because a wanted package calls it
    bool rebuilt;       // false if it came from the cache
    // The path of its debug object, which is in the store too. NULL for a library with no code.
    const char *object;
    const char *notice; // why that has only lines, or NULL
    bool hides_tests;   // it has only lines, and they do not tell where its tests start
    GArray *slots;      // struct tx_storage_slot: a contract's initial storage
    GArray *calls;     // struct build_dependency: the contracts that it depends on, directly or not
    GPtrArray *inputs; // the paths of the files that it was built from; some may not exist
};

struct build {
    char *root;         // the folder of the package or workspace
    GPtrArray *members; // struct package: the wanted ones
    // struct build_product: the wanted ones first, in the order of the members. After build_start,
    // one that has not been awaited may be NULL.
    GPtrArray *products;
};

// Safe to run from many threads and processes at once. When forc fails, its diagnostics go to
// `report` as LAUNCH_COMPILER, and the error is one line that has the first of them and its
// `file:line:column`. The context must outlive the build.
struct build *build_project(const struct build_request *request,
                            const struct launch_context *context, GError **error);

// The same in steps. This returns once forc has run, and the conversions go on behind it.
struct build *build_start(const struct build_request *request, const struct launch_context *context,
                          GError **error);
// Waits for the products of the package in `directory`, and of the contracts that it calls.
bool build_await(struct build *build, const char *directory, GError **error);

// Lets the conversions end first, unless the work is cancelled.
void build_destroy(struct build *build);
AUTOPTR(build, build_destroy)

// NULL if the build has no such product.
const struct build_product *build_find(const struct build *build, const char *directory,
                                       bool has_tests);
