// The files that make up a package. The compiler names only those of which something is used.
#pragma once

#include "host/forc/files/sources.h"

// The names in the file's `mod NAME;` lines.
GPtrArray *modules_declared_in(const struct source *source);

// Loads the package's entry file, and every module that it leads to.
void modules_load_package(struct sources *sources, const char *directory);

// Whether the package is the compiled one, or a loaded file belongs to it or names it in a path.
bool modules_use_package(const struct sources *sources, const char *name, const char *directory);

// A model with no code that has the files of the package in `directory`.
struct model *modules_read_package(const char *directory);

// Whether the file is of a dependency that forc has fetched, from git or a registry.
bool modules_is_fetched(const char *path);
