// Where packages and workspaces lie: in the folders that hold a Forc.toml.
#pragma once

#include <stdbool.h>

#define MANIFEST_NAME "Forc.toml"

// The caller frees the paths that these return.

char *manifest_path(const char *folder);
bool manifest_is_in(const char *folder);

// The nearest folder with a file of that name, or with a manifest, from `path` itself upwards; or
// NULL.
char *folder_find_upwards(const char *path, const char *name);
char *manifest_find(const char *path);

// The name that the folder's manifest gives its package, or NULL.
char *manifest_package_name(const char *folder);

// Whether the path stands for a project, as a folder, a source file or a manifest does.
bool manifest_names_project(const char *path);
