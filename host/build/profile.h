// Build profiles. forc takes them from the project that it was asked to build, and compiles all the
// dependencies with them too.
#pragma once

#include "host/build/package.h"

#define PROFILE_DEBUG "debug"
#define PROFILE_RELEASE "release"

// The names of the profiles that hold in the package or workspace in `directory`, release first.
GStrv profile_names(const char *directory);

// The lines of TOML that define one of them: none for a built-in one that no manifest changes.
char *profile_definition(const char *directory, const char *name);
