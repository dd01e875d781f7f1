// forc compiles a contract dependency with the profile and the lock file of the root, but writes no
// source map for it, and has no option that gives those to a build of the dependency alone. So we
// write a package that has the dependency's sources, and the root's profile and lock file.
#pragma once

#include "host/launch/build/package.h"

struct stand_in {
    const char *profile; // its definition in the root; NULL if no stand-in is needed
    const char *lock;    // the path of the root's lock file, or NULL if that decides nothing
};

// What `package` needs as a dependency of `workspace`, in which `profile` has that `definition`.
// The result borrows the definition, and is otherwise in the arena.
struct stand_in stand_in_choose(struct arena *arena, const struct package *package,
                                const char *workspace, const char *profile, const char *definition);

// Writes it in a new folder below `folder`, and returns that.
char *stand_in_write(const struct stand_in *stand_in, const struct package *package,
                     const char *folder, GError **error);
