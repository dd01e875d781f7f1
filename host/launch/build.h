/* Runs the user's forc and converts its output, keeping the objects until an input changes. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "host/abi/abi.h"
#include "host/launch/context.h"

struct build_request {
    const char *path;    /* a folder or file within a package or workspace; NULL is "." */
    const char *package; /* one member of a workspace, or NULL */
    bool release;
    bool tests; /* a contract then gives two products: its tests, and the code that they call */
};

/* One compiled program. */
struct build_product {
    char *package;
    char *directory;
    enum abi_program_kind kind;
    bool has_tests;     /* built with --tests */
    bool is_dependency; /* built only because a wanted package calls it */
    bool rebuilt;       /* false if it came from the cache */
    char *object;       /* the path of its debug object, which is in the store too */
    char *slots;        /* the path of a contract's storage slots, or NULL */
    GPtrArray *calls;   /* struct build_dependency: its contract dependencies, direct or not */
    GPtrArray *inputs;  /* the paths of the files that it was built from */
};

struct build_dependency {
    char *package;
    char *directory;
    uint8_t salt[32];
};

struct build {
    char *root;          /* the folder of the package or workspace */
    GPtrArray *products; /* struct build_product: the wanted ones first, in the order of the members */
};

/*
 * Safe to run from many threads and processes at once. When forc fails, its diagnostics go to `report` as
 * LAUNCH_COMPILER, and the error is one line that ends with the first of them and its `file:line:column`.
 */
struct build *build_project(const struct build_request *request, const struct launch_context *context,
                            GError **error);
void build_free(struct build *build);
typedef struct build Build;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)
