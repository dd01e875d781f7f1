// Packages and workspaces, as their Forc.toml files describe them.
#pragma once

#include "common/arena.h"
#include "common/tx/b256.h"
#include "host/build/toml.h"
#include "host/forc/files/manifest.h"
#include "host/model/model.h"

#define LOCK_NAME "Forc.lock"

struct package {
    char *name;
    char *directory;        // without symbolic links, as forc has it
    char *entry;            // the path of its first source file
    enum program_kind kind; // unknown if that file does not say, which forc will report
    GArray *manifest;       // struct toml_entry
};

struct package *package_load(const char *directory, GError **error);
void package_destroy(struct package *package);
AUTOPTR(package, package_destroy)

// The nearest folder that holds a manifest, from the absolute `path` upwards.
char *package_find_root(const char *path, GError **error);

// The workspace of which the package in `directory` is a member, or else that folder itself.
char *package_find_workspace(const char *directory);

// The manifest that holds the package's patches: its workspace's, or else its own. May be NULL.
GArray *package_read_workspace(const struct package *package);

// The folders of the members of the workspace in `root`, as it names them, or else `root` alone.
GPtrArray *package_member_directories(const char *root, GError **error);

// Whether an entry of a manifest gives the folder of a dependency or of a patch.
bool package_entry_is_path(const struct toml_entry *entry);

// The package in `root`, or the members of the workspace there, as an array of struct package.
// With `only`, just the one of that name.
GPtrArray *package_load_members(const char *root, const char *only, GError **error);

struct package_dependency {
    const char *name;      // of its package
    const char *directory; // without symbolic links; NULL unless the manifest gives one that exists
    bool is_contract;
};

// Those that its manifest names, as an array of struct package_dependency.
GArray *package_dependencies(struct arena *arena, const struct package *package);

// Whether a source file has a line that starts a test.
bool package_file_has_tests(const char *path);

// Sets `*salt` if the package gives one for its contract dependency on the package `name`.
bool package_read_salt(const struct package *package, const char *name, struct b256 *salt,
                       GError **error);
