// forc compiles a contract dependency with the profile of the root, but writes no source map for
// it, and has no option that defines a profile. So we write a package that has the dependency's
// sources and the root's profile.
#pragma once

#include "host/build/package.h"

// `profile` is the definition. Writes the package in a new folder below `folder`, and returns that.
char *stand_in_write(const struct package *package, const char *profile, const char *folder,
                     GError **error);
