// The declarations of every package of a build, and what a name means in a module.
#pragma once

#include "host/forc/join/join.h"
#include "host/forc/syntax/items.h"

// Files beyond those that the compiler's output names. Past these, types show only their layout.
enum { DECLARATIONS_FILE_LIMIT = 8192, DECLARATIONS_SIZE_LIMIT = 128 << 20 };

struct declarations {
    struct arena *arena;
    GPtrArray *modules;
    GHashTable *by_name;  // the first struct item of a chain of namesakes
    GHashTable *renamed;  // from the new name of a `use ... as` to that import; NULL if they differ
    GHashTable *resolved; // remembers declarations_resolve
    GHashTable *unlisted; // the path of each module that is not among the sources
};

struct declarations *declarations_load(const struct join *join);

// The module's file, which joins the sources if it was not among them.
const struct source *declarations_source(struct declarations *declarations, struct sources *sources,
                                         struct module *module);

// For modules that are at hand. A module belongs to the declarations that it was last added to.
struct declarations *declarations_create(struct arena *arena);
void declarations_add(struct declarations *declarations, struct module *module, const char *path,
                      const char *package);

// The first of all items of this name, in and out of impls; `namesake` leads to the others.
struct item *declarations_named(const struct declarations *declarations, const char *name);

enum name_space { NAMES_OF_TYPES, NAMES_OF_VALUES };

// What a path means in a module. NULL if nothing does, or if that is not certain.
struct item *declarations_resolve(const struct declarations *declarations,
                                  const struct module *module, const struct syntax *path,
                                  enum name_space space);

// The method of this name that the compiled contract has, or NULL.
struct item *declarations_contract_method(const struct declarations *declarations,
                                          const char *name);

// The type of this name in the standard library, or NULL.
struct item *declarations_standard(const struct declarations *declarations, const char *name);
